import { against } from '@/lib/analysis/drift/baselines/against';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Slice } from '@/server/platform/slices';
import type { RouteContext } from './route';

/** Lets the event loop turn, which ends every ClusterView. */
export async function nextTurn({ cluster, scope, signal }: RouteContext, slice: Slice): Promise<void> {
  await slice.next();
  signal.throwIfAborted();
  await cluster.engine.settle(scope);
}

/** Not part of `nextTurn`, since a write may come even between the return of a promise and its `await`. */
export function presentView({ cluster, scope, baseline }: RouteContext): ClusterView {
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
      if (!slice.isOver) continue;
      await nextTurn(context, slice);
      db = presentView(context);
    }
    return answer(db);
  };
  return inSlices();
}
