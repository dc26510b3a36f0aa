import { counted } from '@/lib/k8s/text';
import { dotted } from '@/lib/kinds/card-text';
import { conditionOf, conditionHealth } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';
import { named } from '@/lib/kinds/targets';

const PRIORITY_LEVEL = 'flowcontrol.apiserver.k8s.io/PriorityLevelConfiguration';

export const flowSchema: KindDefinition = {
  key: 'flowcontrol.apiserver.k8s.io/FlowSchema',
  category: 'observability',
  namespaced: false,
  relationships: [
    {
      type: 'uses',
      to: [PRIORITY_LEVEL],
      declaredBy: '`spec.priorityLevelConfiguration`',
      declared: (object) => named(object.get('spec', 'priorityLevelConfiguration', 'name'), PRIORITY_LEVEL, null),
    },
  ],
  health: (object) => {
    const dangling = conditionOf(object, 'Dangling');
    if (dangling === undefined) return { state: 'unknown', reason: 'No Dangling condition yet' };
    const state = ({ False: 'converged', True: 'degraded', Unknown: 'unknown' } as const)[dangling.status];
    return conditionHealth(state, dangling, 'False');
  },
  describe: (object) => object.get('spec', 'priorityLevelConfiguration', 'name').string,
};

export const priorityLevel: KindDefinition = {
  key: PRIORITY_LEVEL,
  category: 'observability',
  namespaced: false,
  describe: (object) => {
    const shares = object.get('spec', 'limited', 'nominalConcurrencyShares').number;
    return dotted(object.get('spec', 'type').string, shares !== undefined && counted(shares, 'share'));
  },
};
