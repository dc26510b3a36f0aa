import type { Field } from '@/lib/k8s/field';
import { SECRET, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import { dotted } from '@/lib/kinds/card-text';
import type { KindDefinition, NamedTarget } from '@/lib/kinds/definition';
import { named } from '@/lib/kinds/targets';

/** The annotations by which cloud providers tie a ServiceAccount to an identity of theirs. */
const CLOUD_IDENTITIES = [
  'eks.amazonaws.com/role-arn',
  'iam.gke.io/gcp-service-account',
  'azure.workload.identity/client-id',
];

/**
 * Pods start even if a ServiceAccount's `secrets` or `imagePullSecrets` are missing, so these references are optional.
 */
function secretsIn(list: Field, namespace: string | null, note: string): NamedTarget[] {
  return list.items('name').flatMap((item) => named(item.get('name'), SECRET, namespace, { optional: true, note }));
}

export const serviceAccount: KindDefinition = {
  key: SERVICE_ACCOUNT,
  category: 'security',
  namespaced: true,
  shortNames: ['sa'],
  isHub: ({ name }) => name === 'default',
  relationships: [
    {
      type: 'uses',
      to: [SECRET],
      declaredBy: '`secrets` and `imagePullSecrets`',
      declared: (object, { namespace }) => [
        ...secretsIn(object.get('secrets'), namespace, 'listed secret'),
        ...secretsIn(object.get('imagePullSecrets'), namespace, 'pull secret'),
      ],
    },
  ],
  describe: (object) =>
    dotted(
      ...CLOUD_IDENTITIES.map((key) => object.get('metadata', 'annotations', key).string),
      object.get('automountServiceAccountToken').value === false && 'No token mounted',
    ) ?? 'Token mounted by default',
};
