import { awaitingController, conditionIs, conditionOf, conditionHealth } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';

export const storageVersion: KindDefinition = {
  key: 'internal.apiserver.k8s.io/StorageVersion',
  category: 'observability',
  namespaced: false,
  role: 'bookkeeping',
  health: (object) => {
    const agreed = conditionOf(object, 'AllEncodingVersionsEqual');
    if (agreed === undefined) return { state: 'unknown', reason: 'No API server has reported' };
    return conditionHealth(agreed.status === 'True' ? 'converged' : 'progressing', agreed);
  },
  describe: (object) => object.get('status', 'commonEncodingVersion').string,
};

const MIGRATION_STATES = [
  ['Failed', 'degraded'],
  ['Succeeded', 'converged'],
  ['Running', 'progressing'],
] as const;

export const storageVersionMigration: KindDefinition = {
  key: 'storagemigration.k8s.io/StorageVersionMigration',
  category: 'observability',
  namespaced: false,
  health: (object) => {
    for (const [type, state] of MIGRATION_STATES) {
      const condition = conditionIs(object, type, 'True');
      if (condition) return conditionHealth(state, condition);
    }
    return awaitingController(object);
  },
  describe: (object) => object.get('spec', 'resource', 'resource').string,
};
