import { baselineSummary, type BaselineSummary } from '@/lib/analysis/drift/baselines/summary';
import { driftReport, driftSummary, type DriftReport, type DriftSummary } from '@/lib/analysis/drift/report';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents } from '@/lib/analysis/incidents/findings';
import type { Incident } from '@/lib/analysis/incidents/incident';
import { groupBy, unique } from '@/lib/k8s/collections';
import { isIn, nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { compareNames, compareText, formatTime } from '@/lib/k8s/text';
import { SEVERITIES, type Severity } from '@/lib/k8s/vocabulary';
import type { Node } from '@/lib/k8s/wire';
import { topOf } from '@/lib/store/family';
import { incidentEntry, type IncidentEntry } from '@/lib/views/incident-entry';
import { objectFilter } from '@/lib/views/object-filter';
import { decidedReport } from './decided-report';
import type { DriftList, DriftQuery } from './query';

const MOST_FIELDS = 12;

export type DriftEntry =
  /** `chain` runs from the affected object to the culprit. */
  | { type: 'incident'; incident: IncidentEntry; chain: Node[] }
  /** An object that has not reached its spec, but has not failed. */
  | { type: 'underway'; node: Node }
  | { type: 'drift'; node: Node; report: DriftReport; moreFields: number };

export type DriftView = Pick<DriftSummary, 'compared' | 'notices'> & {
  /** Entries in each list that pass the filter. */
  counts: Record<DriftList, number>;
  ignoredFields: number;
  /** Set when drift is measured from a baseline. */
  baseline?: Omit<BaselineSummary, 'notices'>;
  order: string[];
  entries: Record<string, DriftEntry>;
};

/** Enough of an entry to filter and sort by. Only the entries that are shown are built in full. */
type Candidate = {
  key: string;
  list: Exclude<DriftList, 'all'>;
  severity: Severity;
  since?: string;
  objects: readonly ObjectId[];
  text(): string;
  entry(): DriftEntry;
};

/** Everything that is not as declared: where status falls short of spec, and where spec differs from a declaration. */
export function driftView(db: ClusterView, { namespace, q = '', show, first, limit }: DriftQuery): DriftView {
  const { compared, notices, ignored } = driftSummary(db, namespace);
  const baseline = baselineSummary(db, namespace ? [namespace] : []);
  const open = incidents(db);
  const candidates = [
    ...open
      .filter(({ findings }) => findings.some(({ object }) => isIn(object, namespace)))
      .map((each) => ofIncident(db, each)),
    ...underway(db, open)
      .filter((id) => isIn(id, namespace))
      .map((id) => ofUnderway(db, id)),
    ...ignored.objects.map(({ id }) => ofIgnored(db, id)),
  ].filter(matcher(db, q));
  const lists = groupBy(candidates, ({ list }) => list);
  const listOf = (name: DriftList): Candidate[] =>
    name === 'all' ? [...listOf('divergence'), ...listOf('drift')] : (lists.get(name) ?? []);
  const shown = listOf(show)
    .toSorted((a, b) => (first === 'worst' ? bySeverity(a, b) : 0) || byAge(a, b) || compareNames(a.key, b.key))
    .slice(0, limit);
  const count = (name: DriftList): number => listOf(name).length;
  return {
    compared,
    notices: baseline?.notices ?? notices,
    baseline: baseline && { name: baseline.name, at: baseline.at, compared: baseline.compared },
    ignoredFields: ignored.fields,
    counts: {
      all: count('all'),
      divergence: count('divergence'),
      drift: count('drift'),
      undeclared: count('undeclared'),
      accepted: count('accepted'),
      ignored: count('ignored'),
    },
    order: shown.map(({ key }) => key),
    entries: Object.fromEntries(shown.map((candidate) => [candidate.key, candidate.entry()])),
  };
}

function bySeverity(a: Candidate, b: Candidate): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** Entries without a known start time come last. */
function byAge(a: Candidate, b: Candidate): number {
  return compareText(a.since ?? 'unknown', b.since ?? 'unknown');
}

function ofIncident(db: ClusterView, incident: Incident): Candidate {
  const { id, severity, since, culprit, affected, chain, findings, sentence, accepted } = incident;
  const isDrift = findings[0]?.rule === 'drift';
  const list = isDrift ? (severity === 'info' ? 'undeclared' : 'drift') : 'divergence';
  return {
    key: isDrift ? `${accepted ? 'accepted' : 'drift'} ${culprit}` : id,
    list: accepted ? 'accepted' : list,
    severity,
    since,
    objects: [...affected, ...chain],
    text: () =>
      [sentence, ...findings.flatMap((each) => [each.message, each.accepted?.reason, each.accepted?.by])].join(' '),
    entry: () =>
      isDrift
        ? driftEntry(db, culprit, accepted ? 'accepted' : 'open')
        : {
            type: 'incident',
            incident: incidentEntry(db, incident),
            chain: chain.map((step) => db.node(step)),
          },
  };
}

/** The top-level objects that have something still diverging under them, which no incident explains. */
function underway(db: ClusterView, open: readonly Incident[]): ObjectId[] {
  const failures = open.filter(({ findings }) => findings[0]?.rule !== 'drift');
  const explained = new Set(
    failures.flatMap(({ affected, chain, findings }) => [
      ...affected,
      ...chain,
      ...findings.map(({ object }) => object),
    ]),
  );
  const diverges = (id: ObjectId): boolean => {
    const { state, gaps } = db.health(id);
    return state === 'progressing' || Boolean(gaps?.length);
  };
  const leaders = db.notable().flatMap((id) => {
    const summary = diverges(id) && !explained.has(id) ? db.topology.get(id) : undefined;
    const top = summary && topOf(db.topology, summary).id;
    return top === undefined || explained.has(top) ? [] : [diverges(top) ? top : id];
  });
  return unique(leaders);
}

function ofUnderway(db: ClusterView, id: ObjectId): Candidate {
  const { since, reason = '' } = db.health(id);
  return {
    key: `underway ${id}`,
    list: 'divergence',
    severity: 'info',
    since: formatTime(since),
    objects: [id],
    text: () => `${nameWithKind(id)} ${reason}`,
    entry: () => ({ type: 'underway', node: db.node(id) }),
  };
}

function ofIgnored(db: ClusterView, id: ObjectId): Candidate {
  const words = (): string[] =>
    driftReport(db, id)?.ignored.flatMap(({ field = '', managers }) => [field, ...managers]) ?? [];
  return {
    key: `ignored ${id}`,
    list: 'ignored',
    severity: 'info',
    objects: [id],
    text: () => [nameWithKind(id), ...words()].join(' '),
    entry: () => driftEntry(db, id, 'ignored'),
  };
}

function driftEntry(db: ClusterView, id: ObjectId, part: 'open' | 'accepted' | 'ignored'): DriftEntry {
  const node = db.node(id);
  const whole = decidedReport(db, id);
  if (whole === undefined) return { type: 'underway', node };
  const fields = whole.fields.filter(({ accepted }) => part === (accepted ? 'accepted' : 'open'));
  const ignored = part === 'ignored' ? whole.ignored : [];
  const report = { ...whole, fields: fields.slice(0, MOST_FIELDS), shown: [], ignored: ignored.slice(0, MOST_FIELDS) };
  // Drop the object's restore command, since it would also restore fields that this entry does not show.
  const own = fields.length < whole.fields.length ? { ...report, restore: undefined, restoreNote: undefined } : report;
  return { type: 'drift', node, report: own, moreFields: Math.max(0, fields.length + ignored.length - MOST_FIELDS) };
}

/** Each word must be in the entry's sentences (a field, a manager), or find one of its objects as search would. */
function matcher(db: ClusterView, text: string): (candidate: Candidate) => boolean {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const tests = words.map((word) => ({ word, filter: objectFilter(db, word) }));
  return (candidate) =>
    tests.every(
      ({ word, filter }) =>
        candidate.objects.flatMap((id) => db.topology.get(id) ?? []).some(filter) ||
        candidate.text().toLowerCase().includes(word),
    );
}
