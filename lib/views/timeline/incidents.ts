// Incidents as history keeps them.
import { visibleWithin } from '@/lib/analysis/audit/names';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { suspectsOf } from '@/lib/analysis/incidents/findings';
import { isSymptom } from '@/lib/analysis/incidents/root-cause/tracer';
import { unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { EVENT, RELEASE_KINDS } from '@/lib/k8s/kind-keys';
import { incarnationFor, type Scope } from '@/lib/k8s/scope';
import type { Severity } from '@/lib/k8s/vocabulary';
import type { Finding, Suspect } from '@/lib/k8s/wire';
import { query } from '@/lib/query/query';
import { problemsIn } from '@/lib/views/incident-entry';

const MOST_STORED = 500;
const MOST_AFFECTED = 50;

export type IncidentRecord = {
  /** The id of the finding that was the incident's cause. */
  key: string;
  rule: string;
  severity: Severity;
  sentence: string;
  culprit: ObjectId;
  affected: ObjectId[];
  /** The objects that the sentence is based on. Only a viewer who may see them all gets the sentence. */
  restsOn: ObjectId[];
  /**
   * The affected objects' own findings. Other viewers get the first of these that they may see, in place of the
   * sentence.
   */
  symptoms: Pick<Finding, 'id' | 'rule' | 'object' | 'message'>[];
  /** The earliest evidence (RFC 3339). */
  since?: string;
  suspects: Suspect[];
};

/** One period in which an incident was open. Without `closed`, it is still open. */
export type StoredIncident = IncidentRecord & { id: number; opened: number; closed?: number };

/** `GET /api/v1/incidents`, newest first. With `next`, there are older ones: ask again with `before=NEXT`. */
export type IncidentPage = { incidents: StoredIncident[]; next?: number };

/** The worst incidents that need attention now. Drift is left out, since its change is in the timeline already. */
export const incidentRecords = query((db: ClusterView): IncidentRecord[] =>
  problemsIn(db, undefined)
    .filter(({ findings }) => findings[0]?.rule !== 'drift')
    .slice(0, MOST_STORED)
    .map(({ id, severity, sentence, culprit, affected, chain, since, findings }) => {
      const told = findings.filter(
        (each, index) =>
          index === 0 ||
          RELEASE_KINDS.includes(parseId(each.object).kindKey) ||
          (!isSymptom(each) && chain.includes(each.object)),
      );
      const named = told.flatMap(({ object, related = [], evidence = [] }) => [
        object,
        ...related,
        ...evidence.map((each) => each.object),
      ]);
      return {
        key: id,
        rule: findings[0]?.rule ?? '',
        severity,
        sentence,
        culprit,
        affected: affected.slice(0, MOST_AFFECTED),
        restsOn: unique([...chain, ...named]),
        symptoms: affected.slice(0, MOST_AFFECTED).flatMap((object) => {
          const own = db
            .findingsOf(object)
            .find((each) => isSymptom(each) && findings.some((other) => other.id === each.id));
          return own ? { id: own.id, rule: own.rule, object, message: own.message } : [];
        }),
        ...(since !== undefined && { since }),
        suspects: suspectsOf(db, id) ?? [],
      };
    }),
);

/** Incidents are computed from the whole cluster, so this removes whatever the viewer may not see. */
export function visibleIncident(scope: Scope, incident: StoredIncident): StoredIncident | undefined {
  const allowsAt = (id: ObjectId, time: number): boolean => {
    const { kindKey, namespace } = parseId(id);
    return scope.allows(kindKey, namespace) && time >= (incarnationFor(scope, kindKey, namespace)?.createdAt ?? 0);
  };
  const allows = (id: ObjectId): boolean => allowsAt(id, incident.opened);
  const allowsEvents = (id: ObjectId): boolean =>
    parseId(id).namespace === null || scope.allows(EVENT, parseId(id).namespace);
  const suspects = incident.suspects
    .filter(
      ({ object, at, release }) => allowsAt(object, Date.parse(at)) && (release === undefined || allows(release.id)),
    )
    .map((suspect) => (suspect.audit ? { ...suspect, audit: visibleWithin(scope, suspect.audit) } : suspect));
  const symptoms = incident.symptoms.filter(({ object }) => allows(object) && allowsEvents(object));
  const seen = { ...incident, affected: incident.affected.filter(allows), symptoms, suspects };
  if (incident.restsOn.every((id) => allows(id) && allowsEvents(id))) return seen;
  const [own] = symptoms;
  if (own === undefined) return undefined;
  // Replace each suspect's reason, since it may name a workload that this viewer may not see.
  const ownSuspects = suspects.map((suspect) => ({ ...suspect, why: 'It explains the same fault.' }));
  return {
    ...seen,
    key: own.id,
    rule: own.rule,
    sentence: own.message,
    culprit: own.object,
    restsOn: [own.object],
    suspects: ownSuspects,
  };
}

export function concerns(
  { affected, restsOn }: IncidentRecord,
  namespace: string | undefined,
  object: ObjectId | undefined,
): boolean {
  const ids = [...affected, ...restsOn];
  return (
    (namespace === undefined || ids.some((id) => parseId(id).namespace === namespace)) &&
    (object === undefined || ids.includes(object))
  );
}
