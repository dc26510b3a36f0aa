import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { CONFIG_MAP, SECRET, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { KindDefinition } from '@/lib/kinds/definition';
import { named } from '@/lib/kinds/targets';

/** Published into every namespace and mounted by every pod. */
const ROOT_CERTIFICATES = new Set(['kube-root-ca.crt', 'openshift-service-ca.crt', 'istio-ca-root-cert']);

function keysOf(object: Field): string[] {
  return unique(['data', 'binaryData', 'stringData'].flatMap((section) => object.get(section).keys)).sort();
}

export const configMap: KindDefinition = {
  key: CONFIG_MAP,
  category: 'configuration',
  namespaced: true,
  shortNames: ['cm'],
  isHub: ({ name }) => ROOT_CERTIFICATES.has(name),
  describe: (object) => counted(keysOf(object).length, 'key'),
  facts: (object) => ({
    keys: keysOf(object),
    ...(object.get('binaryData').exists && { binaryKeys: object.get('binaryData').keys }),
  }),
};

export const secret: KindDefinition = {
  key: SECRET,
  category: 'configuration',
  namespaced: true,
  relationships: [
    {
      type: 'binds',
      to: [SERVICE_ACCOUNT],
      declaredBy: 'the `kubernetes.io/service-account.name` annotation of a token',
      declared: (object, { namespace }) =>
        object.get('type').string === 'kubernetes.io/service-account-token'
          ? named(
              object.get('metadata', 'annotations', 'kubernetes.io/service-account.name'),
              SERVICE_ACCOUNT,
              namespace,
              { note: 'token' },
            )
          : [],
    },
  ],
  describe: (object) => {
    const type = object.get('type').string?.replace('kubernetes.io/', '') ?? 'Opaque';
    return `${type} · ${counted(keysOf(object).length, 'key')}`;
  },
  facts: (object) => ({ keys: keysOf(object) }),
};
