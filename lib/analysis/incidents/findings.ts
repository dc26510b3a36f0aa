import { contestedFindings } from '@/lib/analysis/controllers/findings/contested';
import { orphans } from '@/lib/analysis/controllers/findings/orphans';
import { outageFindings } from '@/lib/analysis/controllers/findings/outages';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { compareText, formatTime } from '@/lib/k8s/text';
import { SEVERITIES, type Severity } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';
import { LoopStories } from './loop-stories';
import { driftSentence } from './root-cause/drift';
import { describeFailure } from './root-cause/failure';
import { byRootCause } from './root-cause/memory';

/** One root cause with all its symptoms: one entry for a person, however many findings it has. */
export type Incident = {
  /** The id of the finding that is the cause. */
  id: string;
  severity: Severity;
  sentence: string;
  /** Where to look: the object at fault, which may be missing. */
  culprit: ObjectId;
  /** The top-level objects that suffer, the one that the sentence names first. */
  affected: ObjectId[];
  /** From the first of `affected` to the culprit, along edges, but for a step to what acts by rule: a quota, a webhook. */
  chain: ObjectId[];
  /** The cause first. */
  findings: Finding[];
  /** The earliest evidence. */
  since?: string;
};

/** Every incident, worst first. Share the result with `reading.once(incidents)`. */
export function incidents(db: ClusterView): Incident[] {
  const all = [
    ...db.notable().flatMap((id) => db.findingsOf(id)),
    ...outageFindings(db),
    ...db.once(orphans).findings,
    ...contestedFindings(db),
  ];
  const stories = new LoopStories(db, all);
  const drifts = all.filter((finding) => finding.rule === 'drift' && !stories.takesDrift(finding));
  const others = all.filter(({ rule, loop }) => rule !== 'drift' && loop === undefined);
  const failed = failures(db, others).filter((failure) => !stories.takesFailure(failure));
  return [...failed, ...loops(stories), ...driftedObjects(drifts)].sort(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      b.affected.length - a.affected.length ||
      compareText(a.id, b.id),
  );
}

/** The incidents that touch any of the namespaces, or all for none, each with only its findings there and its cause. */
export function incidentsWithin(db: ClusterView, namespaces: readonly string[]): Incident[] {
  const all = db.once(incidents);
  if (namespaces.length === 0) return all;
  const isWithin = ({ object, location }: Finding): boolean => {
    const { namespace } = parseId(object);
    // A cluster-scoped object that `--desired` declares was asked about by name.
    return namespace === null ? location !== undefined : namespaces.includes(namespace);
  };
  return all
    .filter((incident) => incident.findings.some(isWithin))
    .map((incident) => ({
      ...incident,
      findings: incident.findings.filter((finding) => finding.id === incident.id || isWithin(finding)),
    }));
}

/** The one list that feeds pages, CLI and reports. */
export function findings(db: ClusterView, namespaces: readonly string[]): Finding[] {
  return incidentsWithin(db, namespaces).flatMap((incident) => incident.findings);
}

const failures = byRootCause((db, tracer, group): Incident => {
  const { cause, sentence, chain, affected } = describeFailure(db, tracer, group);
  const symptoms = group
    .filter(({ finding }) => finding !== cause)
    .map(({ finding }) => ({ ...finding, cause: cause.id }));
  const culprit = chain.at(-1) ?? cause.object;
  return { sentence, culprit, affected, chain, ...ledBy({ ...cause, message: sentence }, symptoms) };
});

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

/** Drift is no symptom and explains none, so its findings stay as they are. */
function driftedObjects(drifts: readonly Finding[]): Incident[] {
  return [...groupBy(drifts, ({ object }) => object)].map(([object, group]) => ({
    sentence: driftSentence(group),
    culprit: object,
    affected: [object],
    chain: [object],
    ...ledBy(group[0], group.slice(1)),
  }));
}

function ledBy(first: Finding, rest: readonly Finding[]): Pick<Incident, 'id' | 'severity' | 'findings' | 'since'> {
  const all = [first, ...rest];
  const earliest = unique(all.map(({ since }) => since)).reduce(
    (time, since) => Math.min(time, since ? Date.parse(since) : time),
    Infinity,
  );
  return {
    id: first.id,
    severity: SEVERITIES.find((level) => all.some(({ severity }) => severity === level)) ?? first.severity,
    findings: all,
    since: Number.isFinite(earliest) ? formatTime(earliest) : undefined,
  };
}
