import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { blockedEviction } from './blocked-eviction';
import { RoutingChanges } from './calls/routing-changes';
import { brokenCall } from './calls/rule';
import { certificate } from './certificates/rule';
import { ConfigChanges } from './config/config-changes';
import { staleConfig } from './config/rule';
import { idleMonitor } from './idle-monitor';

/** What looks healthy, but cannot work or soon will not. */
export const hazards: Analysis = {
  name: 'hazards',
  indexers: (graph) => [new RoutingChanges(graph), new ConfigChanges(graph)],
  rules: [brokenCall, staleConfig, certificate, blockedEviction, idleMonitor],
};
