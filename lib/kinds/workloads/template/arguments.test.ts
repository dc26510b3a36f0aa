import { expect, it } from 'vitest';
import { Field } from '@/lib/k8s/field';
import { id } from '@/lib/kinds/testing/fixture';
import { namedInArguments } from './arguments';

const env = [{ name: 'POD_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } }];

it.each([
  [['--configmap=other/a'], ['ConfigMap other/a']],
  [['--tcp-services-configmap', 'a'], ['ConfigMap a']],
  [['--default-ssl-certificate=$(POD_NAMESPACE)/a'], ['Secret a']],
  [['--dynamic-serving-ca-secret-name=a'], ['Secret a']],
  [['run --publish-service=other/a -v'], ['Service other/a']],
  [['--configmap=$(UNSET)/a'], []],
  [['--configmap=/etc/a'], []],
  [['--client-secret=hunter2', '--secret-namespace=a'], []],
])('%j names %j', (args, targets) => {
  const found = namedInArguments(new Field({ containers: [{ name: 'app', env, args }] }), 'shop');
  expect(found.map((target) => target.id)).toEqual(targets.map(id));
});
