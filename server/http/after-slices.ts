import { against } from '@/lib/analysis/drift/baselines/against';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Slice } from '@/server/platform/slices';
import type { RouteContext } from './route';

/** Lets one request work in time slices. Create it before the request first waits. */
export class SlicedRequest {
  readonly slice = new Slice('query');

  constructor(private readonly context: RouteContext) {
    // Another request could otherwise move the past graph to another time.
    if (context.past) context.cluster.history?.freezePast();
  }

  /** Yields to the event loop, which invalidates every ClusterView of the present. */
  async next(): Promise<void> {
    const { cluster, scope, signal, past } = this.context;
    await this.slice.next(signal);
    if (!past) await cluster.engine.settle(scope);
  }

  /** Separate from `next`, since the graph may change between a promise resolving and its caller resuming. */
  view(): ClusterView {
    const { cluster, scope, baseline, past, db } = this.context;
    return past ? db : against(cluster.engine.read(scope), baseline);
  }
}

/** Runs the costly steps in time slices, and then answers. */
export async function afterSlices<Answer>(
  context: RouteContext,
  steps: Iterable<(db: ClusterView) => void>,
  answer: (db: ClusterView) => Answer,
): Promise<Answer> {
  const request = new SlicedRequest(context);
  let { db } = context;
  for (const step of steps) {
    step(db);
    if (!request.slice.isOver) continue;
    await request.next();
    db = request.view();
  }
  return answer(db);
}
