// What `at=` means for a request.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { RouteName } from '@/lib/api/backend';
import { CLUSTER_SCOPE, isObjectId, parseId } from '@/lib/k8s/identity';
import type { Scope } from '@/lib/k8s/scope';
import { formatTime } from '@/lib/k8s/text';
import { gapAt } from '@/lib/views/timeline/gaps';
import type { PastStatus } from '@/lib/views/timeline/timeline';
import type { OpenCluster } from '@/server/engine/clusters';
import type { History } from '@/server/history/history';
import type { Namespaces } from '@/server/history/protocol';
import { HttpError } from './http-error';

/** These name their own times, or are not about one. */
export const TIMELESS_ROUTES: ReadonlySet<RouteName> = new Set([
  'timeline',
  'changes',
  'compare',
  'recording',
  'baselines',
  'save-baseline',
  'delete-baseline',
]);

export function historyOf({ history, engine }: OpenCluster, at?: number): History {
  if (history) return history;
  const cause = engine.source.info.type === 'files' ? 'files show one moment' : 'it is turned off';
  const when = at === undefined ? '' : ` for ${formatTime(at) ?? ''}`;
  throw new HttpError(404, 'outside-history', `No history is kept${when}: ${cause}.`);
}

export async function readPast(
  cluster: OpenCluster,
  scope: Scope,
  at: number,
  route: RouteName,
  { url, signal }: Request,
): Promise<{ db: ClusterView; past: PastStatus }> {
  const history = historyOf(cluster, at);
  const namespaces = namespacesFor(route, new URL(url).searchParams);
  await history.open(at);
  const gap = gapAt(await history.unwatched(at, at, scope, namespaces?.length === 1 ? namespaces[0] : undefined), at);
  return { past: { at, gap }, db: await history.read({ at, scope, namespaces, signal }) };
}

/** The namespaces that a request is about, which are all that is loaded of a large cluster. */
function namespacesFor(route: RouteName, params: URLSearchParams): Namespaces {
  if (route === 'namespaces') return [];
  // A step may find its example anywhere.
  if (route === 'stream' && params.get('view') === 'learn') return undefined;
  const homeOf = (name: string): string[] =>
    params.getAll(name).flatMap((id) => (isObjectId(id) ? (parseId(id).namespace ?? CLUSTER_SCOPE) : []));
  const asked = [...params.getAll('namespace').filter(Boolean), ...homeOf('id'), ...homeOf('focus')];
  const isFrameOnly = route === 'stream' && ['timeline', 'frame'].includes(params.get('view') ?? '');
  if (asked.length === 0 && !isFrameOnly) return undefined;
  return [...asked, ...homeOf('selected')];
}
