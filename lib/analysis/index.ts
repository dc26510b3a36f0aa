// The one list of analyses. Each may use those before it.
import { Graph, type GraphOptions } from '@/lib/store/graph';
import { acceptances } from './acceptances';
import { audit, type AuditOptions } from './audit';
import { changes } from './changes';
import { controllers } from './controllers';
import { drift } from './drift';
import type { DriftOptions } from './drift/policy';
import type { DriftAnalysis } from './drift/providers';
import { hazards } from './hazards';
import { health } from './health';
import type { Rule } from './health/cluster-view';
import { loops } from './loops';
import { posture } from './posture';
import { preview } from './preview';
import { rbac } from './rbac';
import { releases } from './releases';

export const ANALYSES: readonly DriftAnalysis[] = [
  health,
  rbac,
  audit,
  releases,
  drift,
  acceptances,
  changes,
  loops,
  controllers,
  posture,
  hazards,
  preview,
];

export const RULES: readonly Rule[] = ANALYSES.flatMap(({ rules = [] }) => rules);

export type AnalysedGraphOptions = GraphOptions & AuditOptions & { drift?: DriftOptions };

export function createGraph(options: AnalysedGraphOptions = {}): Graph {
  return new Graph({ plugins: ANALYSES, ...options });
}
