import { against } from '@/lib/analysis/drift/baselines/against';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Slice } from '@/server/platform/slices';
import type { RouteContext } from './route';

/** Yields to the event loop, which invalidates every ClusterView. */
export async function nextTurn({ cluster, scope, signal }: RouteContext, slice: Slice): Promise<void> {
  await slice.next();
  signal.throwIfAborted();
  await cluster.engine.settle(scope);
}

/** Separate from `nextTurn`, since the graph may change between a promise resolving and its caller resuming. */
export function presentView({ cluster, scope, baseline }: RouteContext): ClusterView {
  return against(cluster.engine.read(scope), baseline);
}

/**
 * Runs the costly steps in time slices, and then answers. For a past time it answers at once, since another request may
 * rewind the graph during a wait.
 */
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
      if (!slice.isOver) continue;
      await nextTurn(context, slice);
      db = presentView(context);
    }
    return answer(db);
  };
  return inSlices();
}
