import type { Field } from '@/lib/k8s/field';
import type { Labels } from '@/lib/k8s/selector';
import { NAME_LABEL } from '@/lib/kinds/selectors';
import { parseCalicoSelector, requiredBy } from './calico-selector';
import { allOf, type Endpoint, type Scope } from './scope';

const NAME = 'projectcalico.org/name';

export function calicoScopes(policy: Field): Scope[] {
  const spec = policy.get('spec');
  // Calico's API server shows each Kubernetes NetworkPolicy again under this prefix.
  const isMirror = policy.get('metadata', 'name').string?.startsWith('knp.default.') ?? false;
  const isForHosts = spec.get('doNotTrack').isTrue || spec.get('preDNAT').isTrue;
  if (isMirror || isForHosts) return [];
  const tests = [
    testOf(spec.get('selector'), podLabels),
    testOf(spec.get('namespaceSelector'), ({ namespace, namespaceLabels }) => {
      const labels = namespaceLabels();
      return labels && { ...labels, [NAME]: namespace, [NAME_LABEL]: namespace };
    }),
    testOf(spec.get('serviceAccountSelector'), ({ serviceAccount, serviceAccountLabels }) => {
      const labels = serviceAccountLabels();
      return labels && { ...labels, [NAME]: serviceAccount };
    }),
  ];
  const required = requiredBy(spec.get('selector').string ?? '').filter(
    ({ key }) => !key.startsWith('projectcalico.org/'),
  );
  const selects: Scope['selects'] = (endpoint) => allOf(tests.map((test) => test(endpoint)));
  return [{ field: spec.get('selector').path, directions: directionsOf(spec), required, selects }];
}

function podLabels({ labels, namespace, serviceAccount }: Endpoint): Labels {
  return {
    ...labels,
    'projectcalico.org/namespace': namespace,
    'projectcalico.org/serviceaccount': serviceAccount,
    'projectcalico.org/orchestrator': 'k8s',
  };
}

function testOf({ string: text }: Field, labelsOf: (endpoint: Endpoint) => Labels | undefined): Scope['selects'] {
  if (text === undefined) return () => true;
  const test = parseCalicoSelector(text);
  return (endpoint) => {
    const labels = labelsOf(endpoint);
    return labels && test?.(labels);
  };
}

/** Without `types`, it applies where it has rules, and to ingress if it has none. */
function directionsOf(spec: Field): Scope['directions'] {
  const types = spec.get('types').strings.map((type) => type.toLowerCase());
  const found = (['ingress', 'egress'] as const).filter((key) =>
    types.length > 0 ? types.includes(key) : spec.itemsAt(key).length > 0,
  );
  return found.length > 0 ? found : ['ingress'];
}
