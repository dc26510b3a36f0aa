import { Declarations } from '@/lib/analysis/drift/declarations';
import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { ChangeLog } from './change-log';
import { FirstFailures } from './first-failures';
import { HealthySpans } from './healthy-spans';
import { ReleaseAttempts } from './release-attempts';

export const changes: Analysis = {
  name: 'changes',
  indexers: (graph) => [
    new ChangeLog(graph, () => graph.index(Declarations).policy),
    new HealthySpans(graph),
    new FirstFailures(graph),
    new ReleaseAttempts(graph),
  ],
};
