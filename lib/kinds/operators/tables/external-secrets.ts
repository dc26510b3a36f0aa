import { SECRET } from '@/lib/k8s/kind-keys';
import type { OperatorTable, ReferenceRow } from '@/lib/kinds/operators/table';

const STORES = ['SecretStore', 'ClusterSecretStore'];
const TARGET: ReferenceRow = { path: 'spec.target.name', orElse: 'metadata.name', to: [SECRET], optional: true };

const policyIs = (policy: string): string => `spec.target[?(@.creationPolicy=="${policy}")]`;

export const EXTERNAL_SECRETS: OperatorTable = {
  groups: ['external-secrets.io'],
  category: 'configuration',
  kinds: {
    ExternalSecret: {
      about:
        'An ExternalSecret copies values from an outside store, such as Vault, into a Secret. When a refresh fails, the Secret keeps its old values.',
      card: ['spec.secretStoreRef.name', 'spec.refreshInterval'],
      references: [
        { ...TARGET, unless: [policyIs('None'), policyIs('Merge')], type: 'defines' },
        // Merge writes into a Secret that something else has made.
        { ...TARGET, onlyIf: policyIs('Merge') },
        { path: 'spec.secretStoreRef', to: STORES },
        { path: 'spec.data[].sourceRef.storeRef', to: STORES },
        { path: 'spec.dataFrom[].sourceRef.storeRef', to: STORES },
      ],
    },
    ClusterExternalSecret: {
      about:
        'A ClusterExternalSecret creates the same ExternalSecret in every namespace that it selects. Its status lists the namespaces where that failed.',
      clusterScoped: true,
      references: [{ path: 'spec.externalSecretSpec.secretStoreRef', to: STORES }],
      states: [{ path: 'status.failedNamespaces[].namespace', state: 'degraded', reason: 'Failed in a namespace' }],
    },
    PushSecret: {
      about: 'A PushSecret copies values from a Secret to an outside store. It is the reverse of an ExternalSecret.',
      references: [
        { path: 'spec.selector.secret', to: [SECRET] },
        { path: 'spec.secretStoreRefs[]', to: STORES },
      ],
    },
    SecretStore: {
      about:
        'A SecretStore says how to reach and sign in to an outside store of secrets. Only objects in its namespace can use it.',
    },
    ClusterSecretStore: {
      about:
        'A ClusterSecretStore says how to reach and sign in to an outside store of secrets. Objects in any namespace can use it, unless it lists conditions.',
      clusterScoped: true,
    },
  },
};
