import { NODE, PRIORITY_CLASS, RUNTIME_CLASS } from '@/lib/k8s/kind-keys';
import type { KindDefinition } from '@/lib/kinds/definition';
import { byLabels } from '@/lib/kinds/targets';

export const priorityClass: KindDefinition = {
  key: PRIORITY_CLASS,
  category: 'infrastructure',
  namespaced: false,
  shortNames: ['pc'],
  isHub: () => true,
  describe: (object) => {
    const value = (object.get('value').number ?? 0).toLocaleString('en-US');
    return `Priority ${value}${object.get('globalDefault').isTrue ? ' · default' : ''}`;
  },
};

export const runtimeClass: KindDefinition = {
  key: RUNTIME_CLASS,
  category: 'infrastructure',
  namespaced: false,
  isHub: () => true,
  relationships: [
    {
      type: 'runs-on',
      to: [NODE],
      declaredBy: '`scheduling.nodeSelector`',
      declared: (object) => byLabels(object.get('scheduling', 'nodeSelector'), NODE, null),
    },
  ],
  describe: (object) => `Handler ${object.get('handler').string ?? 'not set'}`,
};
