import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { RoutingChanges } from './calls/routing-changes';
import { brokenCall } from './calls/rule';
import { ConfigChanges } from './config/config-changes';
import { staleConfig } from './config/rule';

/** What looks healthy, but cannot work or soon will not. */
export const hazards: Analysis = {
  name: 'hazards',
  indexers: (graph) => [new RoutingChanges(graph), new ConfigChanges(graph)],
  rules: [brokenCall, staleConfig],
};
