import { SERVICE } from '@/lib/k8s/kind-keys';
import { conditionOf, conditionHealth } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';
import { referenced } from '@/lib/kinds/targets';

export const serviceCidr: KindDefinition = {
  key: 'networking.k8s.io/ServiceCIDR',
  category: 'networking',
  namespaced: false,
  health: (object) => {
    const ready = conditionOf(object, 'Ready');
    if (ready === undefined) return { state: 'unknown', reason: 'No Ready condition yet' };
    return conditionHealth(ready.status === 'True' ? 'converged' : 'progressing', ready);
  },
  describe: (object) => object.get('spec', 'cidrs').strings.join(', '),
};

export const ipAddress: KindDefinition = {
  key: 'networking.k8s.io/IPAddress',
  category: 'networking',
  namespaced: false,
  shortNames: ['ip'],
  role: 'bookkeeping',
  relationships: [
    {
      type: 'binds',
      to: [SERVICE],
      declaredBy: '`spec.parentRef`',
      declared: (object) => {
        const parent = object.get('spec', 'parentRef');
        if (parent.get('resource').string !== 'services') return [];
        return referenced(parent, SERVICE, null, { optional: true });
      },
    },
  ],
  describe: (object) => object.get('spec', 'parentRef', 'name').string,
};
