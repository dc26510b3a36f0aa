import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { problemsFor } from '@/lib/store/problems';
import { Acceptances } from './acceptances';

export const acceptances: Analysis = {
  name: 'acceptances',
  indexers: (graph) => [new Acceptances(graph)],
  problems({ topology }) {
    const { settingsProblem } = topology.graph.index(Acceptances);
    return problemsFor(topology, settingsProblem ? [settingsProblem] : []);
  },
};
