import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents, suspectsOf } from '@/lib/analysis/incidents/findings';
import type { Incident } from '@/lib/analysis/incidents/incident';
import { whyNoSuspect } from '@/lib/analysis/incidents/suspects/suspects';
import { isIn } from '@/lib/k8s/identity';
import type { LoopEvidence, Node, Suspect } from '@/lib/k8s/wire';

const MOST_AFFECTED = 4;

export type IncidentEntry = Pick<Incident, 'id' | 'severity' | 'sentence' | 'since' | 'accepted'> & {
  /** The rule of the finding that is the cause. */
  rule?: string;
  loop?: LoopEvidence;
  culprit: Node;
  affected: Node[];
  affectedTotal: number;
  findingCount: number;
  /** The findings to accept in order to accept the incident: its cause, or each drifted field. */
  toAccept: string[];
  /** Likeliest first. Absent for drift and loops, which are changes themselves. */
  suspects?: Suspect[];
  /** A sentence, set when `suspects` is empty. */
  noSuspect?: string;
};

/** The incidents that need attention in a namespace, or anywhere. `info` and accepted incidents do not. */
export function incidentsIn(db: ClusterView, namespace: string | undefined): Incident[] {
  return problemsIn(db, namespace).filter(({ accepted }) => !accepted);
}

/** The warning and error incidents, accepted or not. */
export function problemsIn(db: ClusterView, namespace: string | undefined): Incident[] {
  return incidents(db).filter(
    ({ severity, findings }) => severity !== 'info' && findings.some(({ object }) => isIn(object, namespace)),
  );
}

export function incidentEntry(db: ClusterView, incident: Incident): IncidentEntry {
  const { id, severity, sentence, since, culprit, affected, findings } = incident;
  const suspects = suspectsOf(db, id);
  return {
    id,
    severity,
    sentence,
    since,
    accepted: incident.accepted,
    rule: findings[0]?.rule,
    loop: findings[0]?.loop,
    culprit: db.node(culprit),
    affected: affected.slice(0, MOST_AFFECTED).map((object) => db.node(object)),
    affectedTotal: affected.length,
    findingCount: findings.length,
    toAccept: findings.flatMap((each) => (each.cause === undefined && !each.accepted ? each.id : [])),
    suspects,
    noSuspect: suspects?.length === 0 ? whyNoSuspect(db, incident) : undefined,
  };
}
