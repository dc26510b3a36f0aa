import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { blockedEviction, blockedEvictionsIn } from './blocked-eviction';
import { brokenCallsIn } from './calls/broken-calls';
import { RoutingChanges } from './calls/routing-changes';
import { brokenCall } from './calls/rule';
import { badCertificatesIn, certificate } from './certificates/rule';
import { ConfigChanges } from './config/config-changes';
import { staleConfig, staleConfigIn } from './config/rule';
import { idleMonitor, idleMonitorsIn } from './idle-monitor';
import { warmUp } from './warm-up';

/** What looks healthy, but cannot work or soon will not. */
export const hazards: Analysis = {
  name: 'hazards',
  indexers: (graph) => [new RoutingChanges(graph), new ConfigChanges(graph)],
  prepare: warmUp([brokenCallsIn, staleConfigIn, badCertificatesIn, blockedEvictionsIn, idleMonitorsIn]),
  rules: [brokenCall, staleConfig, certificate, blockedEviction, idleMonitor],
};
