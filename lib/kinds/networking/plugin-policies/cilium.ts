import type { Field } from '@/lib/k8s/field';
import { labelSelector, matches, type Selector } from '@/lib/k8s/selector';
import { NAME_LABEL } from '@/lib/kinds/selectors';
import { allOf, type Endpoint, type Scope } from './scope';

const ADDED_LABEL = /^io\.(cilium|kubernetes)\./;
const NAMESPACE_LABELS = 'io.cilium.k8s.namespace.labels.';
/** The cluster's name is in Cilium's own configuration. */
const CLUSTER_NAME = 'io.cilium.k8s.policy.cluster';

/** A rule with a `nodeSelector` in place of an `endpointSelector` is for hosts. */
export function ciliumScopes(policy: Field): Scope[] {
  return [policy.get('spec'), ...policy.itemsAt('specs')]
    .filter((rule) => rule.get('endpointSelector').exists)
    .map((rule) => {
      const field = rule.get('endpointSelector');
      const selector = labelSelector(field).map((each) => ({ ...each, key: each.key.replace(/^(k8s|any):/, '') }));
      return {
        field: field.path,
        directions: (['ingress', 'egress'] as const).filter(
          (key) =>
            rule.itemsAt(key).length + rule.itemsAt(`${key}Deny`).length > 0 ||
            rule.get('enableDefaultDeny', key).isTrue,
        ),
        required: selector.filter(({ key }) => !ADDED_LABEL.test(key)),
        selects: (endpoint) => allOf(selector.map((requirement) => meets(requirement, endpoint))),
      };
    });
}

/** Cilium adds labels of its own to a pod's, for its namespace and service account. */
function meets(requirement: Selector[number], endpoint: Endpoint): boolean | undefined {
  const { key } = requirement;
  if (key === CLUSTER_NAME) return undefined;
  if (key.startsWith(NAMESPACE_LABELS)) {
    const bare = key.slice(NAMESPACE_LABELS.length);
    const labels = bare === NAME_LABEL ? { [NAME_LABEL]: endpoint.namespace } : endpoint.namespaceLabels();
    return labels && matches([{ ...requirement, key: bare }], labels);
  }
  return matches([requirement], {
    ...endpoint.labels,
    'io.kubernetes.pod.namespace': endpoint.namespace,
    'io.cilium.k8s.policy.serviceaccount': endpoint.serviceAccount,
  });
}
