import { DriftTracker } from '@/lib/analysis/drift/tracker';
import { getOrCreate } from '@/lib/k8s/collections';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { Graph } from '@/lib/store/graph';
import { Topology } from '@/lib/store/topology';
import { Assessor } from './assessor';
import { ClusterView } from './cluster-view';

type Work = { topology: Topology; assessor: Assessor; drift: DriftTracker };

/** The one way to read a graph. It keeps what it has worked out for each scope, and redoes only what changed. */
export class GraphReader {
  private readonly scopes = new Map<string, Work>();

  constructor(private readonly graph: Graph) {
    graph.subscribe((change) => {
      for (const { assessor, drift } of this.scopes.values()) {
        assessor.notice(change);
        drift.notice(change);
      }
    });
  }

  /** Forgets what was worked out for any other viewer's scope. */
  keep(scopes: readonly Scope[]): void {
    const kept = new Set([EVERYTHING, ...scopes].map(({ key }) => key));
    for (const key of this.scopes.keys()) if (!kept.has(key)) this.scopes.delete(key);
  }

  read(scope: Scope, now: number): ClusterView {
    const { topology, assessor, drift } = this.workFor(scope);
    this.catchUp(scope, now);
    return new ClusterView({ graph: this.graph, topology, now }, assessor, drift);
  }

  /** Does the work that the next read would, until `mustStop` says otherwise. True when none is left. */
  catchUp(scope: Scope, now: number, mustStop?: () => boolean): boolean {
    const { assessor, drift } = this.workFor(scope);
    return assessor.advanceTo(now, mustStop) && drift.advanceTo(now, mustStop);
  }

  private workFor(scope: Scope): Work {
    const { graph } = this;
    return getOrCreate(this.scopes, scope.key, () => {
      const topology = new Topology(graph, scope);
      return { topology, assessor: new Assessor(graph, topology), drift: new DriftTracker(graph, topology) };
    });
  }
}
