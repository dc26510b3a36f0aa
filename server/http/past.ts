import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { HttpError } from '@/lib/api/http-error';
import type { Scope } from '@/lib/k8s/scope';
import { formatTime } from '@/lib/k8s/text';
import { gapAt } from '@/lib/views/timeline/gaps';
import type { PastStatus } from '@/lib/views/timeline/timeline';
import type { OpenCluster } from '@/server/engine/open-cluster';
import type { History } from '@/server/history/history';
import type { Namespaces } from '@/server/history/protocol';

export function historyOf({ history, engine }: OpenCluster, at?: number): History {
  if (history) return history;
  const cause = engine.source.info.type === 'files' ? 'files show one moment' : 'it is turned off';
  const when = at === undefined ? '' : ` for ${formatTime(at) ?? ''}`;
  throw new HttpError(404, 'outside-history', `No history is kept${when}: ${cause}.`);
}

/** For a large cluster, only `namespaces` are loaded. */
export async function readPast(
  cluster: OpenCluster,
  scope: Scope,
  at: number,
  namespaces: Namespaces,
  signal: AbortSignal,
): Promise<{ db: ClusterView; past: PastStatus }> {
  const history = historyOf(cluster, at);
  await history.open(at);
  const gap = gapAt(await history.unwatched(at, at, scope, namespaces?.length === 1 ? namespaces[0] : undefined), at);
  return { past: { at, gap }, db: await history.read({ at, scope, namespaces, signal }) };
}
