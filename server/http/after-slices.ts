import { against } from '@/lib/analysis/drift/baselines/against';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Slice } from '@/server/platform/slices';
import type { RouteContext } from './route';

/** Lets the event loop turn, which ends a ClusterView, and gives the next. */
export async function nextView(context: RouteContext, slice: Slice): Promise<ClusterView> {
  const { cluster, scope, baseline, signal } = context;
  await slice.next();
  signal.throwIfAborted();
  await cluster.engine.settle(scope);
  return against(cluster.engine.read(scope), baseline);
}

/** Does the costly part of an answer beforehand, step by step. A past time cannot be waited on, so it is left to `answer`. */
export function afterSlices<Answer>(
  context: RouteContext,
  steps: Iterable<(db: ClusterView) => void>,
  answer: (db: ClusterView) => Answer,
): Answer | Promise<Answer> {
  if (context.past) return answer(context.db);
  const inSlices = async (): Promise<Answer> => {
    let { db } = context;
    const slice = new Slice('query');
    for (const step of steps) {
      step(db);
      if (slice.isOver) db = await nextView(context, slice);
    }
    return answer(db);
  };
  return inSlices();
}
