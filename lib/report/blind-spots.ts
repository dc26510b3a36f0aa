import type { DriftSummary } from '@/lib/analysis/drift/report';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { kindLabel } from '@/lib/k8s/identity';
import type { Coverage } from '@/lib/k8s/source-event';
import { counted, listed } from '@/lib/k8s/text';
import { unchecked } from '@/lib/views/unchecked';
import { list, paragraph, type Section } from './document';
import type { ReportRequest } from './request';

const MOST_KINDS_NAMED = 12;
const CAUSES: Partial<Record<Coverage['status'], string>> = {
  forbidden: 'may not be listed',
  unavailable: 'could not be listed',
  stale: 'may be out of date',
  syncing: 'had not been listed yet',
};

export function blindSpotsSection(db: ClusterView, request: ReportRequest, drift: readonly DriftSummary[]): Section {
  const { source, namespaces, hasAuditLog, hasWatched, caveats = [] } = request;
  const ignored = drift.reduce((sum, summary) => sum + summary.ignored.fields, 0);
  const sentences = [
    db.connection.problem?.message,
    ...caveats,
    db.topology.limitedTo !== undefined &&
      'This report holds only what its reader may see. Someone with more rights may get more.',
    namespaces.length > 0 &&
      `It is limited to ${listed(namespaces, Infinity)}, with the cluster-wide rights that apply there.`,
    source.type === 'files' && 'Files hold only what was exported, at one moment. What they lack may well exist.',
    ...unseenKinds(db, namespaces),
    ...Object.values(unchecked(db, namespaces, source.type)).flat(),
    ...drift.flatMap(({ notices }) => notices.map(({ message }) => message)),
    ignored > 0 && `Ignore rules hide ${counted(ignored, 'drifted field')}.`,
    !hasWatched && 'Loops show only over time. The report of a running dashboard has them.',
    !hasAuditLog && 'No audit log was given (--audit-log), so changes are put down to tools and not to people.',
    'Kubernetes does not know who is in a Group, nor who may push to a Git repository or chart that it follows.',
  ];
  return {
    title: 'What could not be seen',
    figures: [],
    blocks: [
      paragraph('Finding nothing above means only as much as could be seen.'),
      ...list(unique(sentences.filter((each) => typeof each === 'string')), String, { noun: 'remark' }),
    ],
  };
}

function unseenKinds({ topology }: ClusterView, namespaces: readonly string[]): string[] {
  const asked = topology
    .coverage()
    .filter(({ namespace }) => namespace === null || namespaces.length === 0 || namespaces.includes(namespace));
  return [...groupBy(asked, ({ status }) => CAUSES[status])].flatMap(([cause, entries]) => {
    const kinds = unique(entries.map(({ kind }) => kindLabel(kind))).sort();
    const places = unique(entries.map(({ namespace }) => namespace));
    const where = places.includes(null) ? '' : ` in ${listed(places.map(String).sort())}`;
    return cause === undefined
      ? []
      : `${counted(kinds.length, 'kind')} ${cause}${where}: ${listed(kinds, MOST_KINDS_NAMED)}.`;
  });
}
