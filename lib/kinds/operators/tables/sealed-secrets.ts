import { SECRET } from '@/lib/k8s/kind-keys';
import type { OperatorTable } from '@/lib/kinds/operators/table';

export const SEALED_SECRETS: OperatorTable = {
  groups: ['bitnami.com'],
  category: 'configuration',
  kinds: {
    SealedSecret: {
      about:
        "A SealedSecret holds values that only this cluster's controller can decrypt, so it is safe to keep in Git. The controller makes a Secret of the same name from it.",
      card: ['spec.template.type'],
      // Older controllers write a status only when a flag tells them to.
      statusOptional: true,
      references: [{ path: 'metadata.name', to: [SECRET], type: 'defines', optional: true }],
      states: [{ condition: 'Synced=False', state: 'degraded', reason: 'Not unsealed' }],
    },
  },
};
