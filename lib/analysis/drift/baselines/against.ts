import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Graph } from '@/lib/store/graph';
import type { Topology } from '@/lib/store/topology';
import type { Baseline } from './baseline';
import { BaselineTracker } from './tracker';

/** A tracker lasts as long as both its baseline and its graph are in use. */
const trackers = new WeakMap<Baseline, WeakMap<Topology, BaselineTracker>>();

/** The same Reading, with drift from the baseline in place of drift from declarations. Every query works on it. */
export function against(db: ClusterView, baseline: Baseline | undefined): ClusterView {
  if (baseline === undefined) return db;
  const { topology } = db;
  return db.withDrift((graph) => {
    const known = trackers.get(baseline) ?? new WeakMap<Topology, BaselineTracker>();
    const tracker = known.get(topology) ?? following(graph, new BaselineTracker(baseline, graph, topology, db.drift));
    trackers.set(baseline, known.set(topology, tracker));
    tracker.catchUp();
    return tracker;
  });
}

function following(graph: Graph, tracker: BaselineTracker): BaselineTracker {
  const held = new WeakRef(tracker);
  const unsubscribe = graph.subscribe((change) => {
    const current = held.deref();
    if (current) current.notice(change);
    else unsubscribe();
  });
  return tracker;
}
