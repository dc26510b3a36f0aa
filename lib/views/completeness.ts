// Tells whether an empty answer really means that there is nothing.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Problem } from '@/lib/k8s/source-event';

/** A whole sentence, set while the answer may lack objects or hold stale ones. */
export type Incomplete = { incomplete?: string };

/** Set when no object has been read and some may exist. `isPending` means that the first lists are still loading. */
export function whyNothingRead(db: ClusterView): (Problem & { isPending?: true }) | undefined {
  if (db.counts.size > 0) return undefined;
  const { status, problem } = db.connection;
  if (status === 'failed') return problem ?? { message: 'The cluster cannot be reached.' };
  if (isListing(db))
    return { message: 'The cluster is still being listed.', fix: 'Ask again shortly.', isPending: true };
  const coverage = db.topology.coverage();
  if (coverage.length === 0 || coverage.some((entry) => entry.status === 'synced')) return undefined;
  return {
    message: 'Nothing could be listed.',
    fix: 'Check what these credentials may list, or give -n a namespace of theirs.',
  };
}

export function whyIncomplete(db: ClusterView): string | undefined {
  if (db.connection.status === 'failed') return 'The cluster cannot be reached, so this is what was last seen.';
  if (isListing(db)) return 'The cluster is still being listed, so objects may be missing.';
  const isStale = db.topology.coverage().some(({ status }) => status === 'stale');
  return isStale ? 'The connection to the cluster is broken, so this may be out of date.' : undefined;
}

/** A large first list counts until its schemas have been fetched, since states and drift are provisional until then. */
export function isListing({ connection, topology }: ClusterView): boolean {
  if (topology.graph.isFilling) return true;
  return connection.status === 'connecting' || topology.coverage().some(({ status }) => status === 'syncing');
}
