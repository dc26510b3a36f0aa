import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import type { KindKey } from '@/lib/k8s/identity';
import type { Coverage, Problem } from '@/lib/k8s/source-event';
import type { SourceInfo } from '@/lib/k8s/source-info';

const MOST_NAMESPACES = 12;

/** What the connection light says. */
export type Light = 'live' | 'syncing' | 'stale' | 'partial' | 'unreachable' | 'recording' | 'files';

export type SourceStatus = {
  source: SourceInfo;
  light: Light;
  /** Lists finished, of all lists. */
  progress: { done: number; total: number };
  problem?: Problem;
  /** Since when the oldest broken watch has been broken, in milliseconds. */
  staleSince?: number;
  /** The kinds that are not fully seen. */
  blindSpots: { kind: KindKey; namespace: string | null; status: Coverage['status']; message?: string }[];
  unreadable: Problem[];
  /** Set for a viewer who may not see everything. Kinds that their rights hide are not counted in `blindSpots`. */
  limits?: { namespaces: string[]; namespaceTotal: number; hiddenKinds: KindKey[] };
};

export function sourceStatus(db: ClusterView, source: SourceInfo): SourceStatus {
  const { topology } = db;
  const { limitedTo } = topology;
  const byRight = groupBy(topology.coverage(), ({ kind }) => limitedTo === undefined || topology.allowsKind(kind));
  const coverage = byRight.get(true) ?? [];
  const stale = coverage.filter(({ status }) => status === 'stale');
  const done = coverage.filter(({ status }) => status !== 'syncing').length;
  const forbidden = new Set(
    coverage.filter(({ namespace, status }) => namespace === null && status === 'forbidden').map(({ kind }) => kind),
  );
  return {
    source,
    light: lightOf(db, source, coverage),
    progress: { done, total: coverage.length },
    problem: db.connection.problem,
    staleSince: stale.length > 0 ? Math.min(...stale.map(({ staleSince }) => staleSince ?? Infinity)) : undefined,
    blindSpots: coverage
      .filter(({ status }) => status !== 'synced' && status !== 'syncing')
      // A kind that is forbidden cluster-wide is retried in the context's namespace. Do not report that second failure
      // too.
      .filter(({ kind, namespace, status }) => status !== 'forbidden' || namespace === null || !forbidden.has(kind))
      .map(({ kind, namespace, status, message }) => ({ kind, namespace, status, message })),
    unreadable: [...db.unreadable],
    limits: limitedTo && {
      namespaces: limitedTo.slice(0, MOST_NAMESPACES),
      namespaceTotal: limitedTo.length,
      hiddenKinds: (byRight.get(false) ?? []).map(({ kind }) => kind),
    },
  };
}

function lightOf(db: ClusterView, source: SourceInfo, coverage: readonly Coverage[]): Light {
  const { connection, counts } = db;
  const has = (wanted: Coverage['status']): boolean => coverage.some(({ status }) => status === wanted);
  if (connection.status === 'failed') return counts.size > 0 ? 'stale' : 'unreachable';
  if (source.type !== 'cluster' && connection.status === 'connected') return source.type;
  if (has('stale')) return 'stale';
  if (connection.status === 'connecting' || has('syncing') || db.topology.graph.isFilling) return 'syncing';
  return has('forbidden') || has('unavailable') ? 'partial' : 'live';
}
