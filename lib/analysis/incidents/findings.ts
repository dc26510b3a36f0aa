import { isAnyAccepted, withAcceptances } from '@/lib/analysis/acceptances/accepted';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId } from '@/lib/k8s/identity';
import { compareText } from '@/lib/k8s/text';
import { SEVERITIES } from '@/lib/k8s/vocabulary';
import type { Accepted, Finding, Suspect } from '@/lib/k8s/wire';
import { entryOf, query } from '@/lib/query/query';
import { everyFinding, failures } from './failures';
import { ledBy, narrowed, type Incident } from './incident';
import { LoopStories } from './loop-stories';
import { driftSentence } from './root-cause/drift';
import { findSuspects } from './suspects/suspects';

/** Every incident, worst first. */
export const incidents = query((db: ClusterView): Incident[] => {
  const all = everyFinding(db);
  const stories = new LoopStories(db, all);
  const drifts = all.filter((finding) => finding.rule === 'drift' && !stories.takesDrift(finding));
  const failed = failures(db).filter((failure) => !stories.takesFailure(failure));
  // An object's accepted drift forms a separate incident, so that the other incident's sentence names only open drift.
  const drifted = [...groupBy(withAcceptances(db, drifts), ({ accepted }) => !accepted).values()].flatMap(
    driftedObjects,
  );
  const others = [...failed, ...loops(stories)].map((each) =>
    isAnyAccepted(db) ? { ...each, findings: withAcceptances(db, each.findings) } : each,
  );
  return [...others, ...drifted]
    .map(decided)
    .sort(
      (a, b) =>
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        b.affected.length - a.affected.length ||
        compareText(a.id, b.id),
    );
});

/** An incident takes its severity from the findings that are not accepted. */
function decided(incident: Incident): Incident {
  const { findings: all } = incident;
  if (!all.some(({ accepted }) => accepted)) return incident;
  const open = narrowed(incident, ({ accepted }) => !accepted);
  return open ? { ...incident, severity: open.severity } : { ...incident, accepted: all[0]?.accepted };
}

const acceptedById = entryOf(
  query(
    (db: ClusterView) =>
      new Map(
        incidents(db).flatMap((incident) =>
          incident.findings.flatMap(({ id, accepted }) => (accepted ? [[id, accepted] as const] : [])),
        ),
      ),
  ),
);

/** The acceptance that covers the finding with this id, itself or through its cause. */
export function acceptanceFor(db: ClusterView, id: string): Accepted | undefined {
  return isAnyAccepted(db) ? acceptedById(db, id) : undefined;
}

const incidentWith = entryOf(query((db: ClusterView) => new Map(incidents(db).map((each) => [each.id, each]))));

/**
 * Suspects are computed only for incidents that are shown. Undefined for an incident that can have none, such as drift.
 */
export const suspectsOf = query((db: ClusterView, id: string): Suspect[] | undefined => {
  const incident = incidentWith(db, id);
  return incident && findSuspects(db, incident);
});

function withSuspects(db: ClusterView, incident: Incident): Incident {
  const suspects = suspectsOf(db, incident.id);
  return suspects
    ? { ...incident, findings: incident.findings.map((each, at) => (at === 0 ? { ...each, suspects } : each)) }
    : incident;
}

/** The incidents that touch the namespaces (all if empty), each narrowed to its findings there plus its cause. */
export function incidentsWithin(db: ClusterView, namespaces: readonly string[]): Incident[] {
  const all = incidents(db);
  if (namespaces.length === 0) return all.map((incident) => withSuspects(db, incident));
  const isWithin = ({ object, location }: Finding): boolean => {
    const { namespace } = parseId(object);
    // Keep the findings of a cluster-scoped object that `--desired` declares, since the user asked about it.
    return namespace === null ? location !== undefined : namespaces.includes(namespace);
  };
  return all
    .filter((incident) => incident.findings.some(isWithin))
    .map((incident) => withSuspects(db, incident))
    .map((incident) => ({
      ...incident,
      findings: incident.findings.filter((finding) => finding.id === incident.id || isWithin(finding)),
    }));
}

/** The one list that feeds pages, CLI and reports. */
export function findings(db: ClusterView, namespaces: readonly string[]): Finding[] {
  return incidentsWithin(db, namespaces).flatMap((incident) => incident.findings);
}

function loops(stories: LoopStories): Incident[] {
  return [...stories.followers].map(([cause, followers]) => ({
    sentence: cause.message,
    culprit: cause.object,
    affected: unique([cause, ...followers].map(({ object }) => stories.topOf(object))),
    chain: stories.chainTo(cause.object),
    ...ledBy(
      cause,
      followers.map((finding) => ({ ...finding, cause: cause.id })),
    ),
  }));
}

/** Drift neither causes nor follows from a failure, so its findings are left unchanged. */
function driftedObjects(drifts: readonly Finding[]): Incident[] {
  return [...groupBy(drifts, ({ object }) => object)].map(([object, group]) => ({
    sentence: driftSentence(group),
    culprit: object,
    affected: [object],
    chain: [object],
    ...ledBy(group[0], group.slice(1)),
  }));
}
