import { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { DependencyGraph } from '@/lib/query/dependency-graph';
import { EagerTable } from '@/lib/query/eager-table';
import type { Input } from '@/lib/query/inputs';
import { namespacesOf } from './by-namespace';

type NamespaceQuery = (db: ClusterView, namespace: string) => unknown;

/** An analysis's `prepare` that has these queries computed in slices, so that no answer has to do all of it in one go. */
export function warmUp(queries: readonly NamespaceQuery[]): (db: ClusterView) => void {
  const create = (graph: DependencyGraph): WarmUp => new WarmUp(graph, queries);
  return ({ cache }) => void cache.table(create);
}

/** It holds no values: the queries keep their own. A namespace that comes later is computed when it is asked for. */
class WarmUp extends EagerTable<ClusterView, never, unknown> {
  readonly ownInputs = new Set<Input>();

  constructor(
    graph: DependencyGraph,
    private readonly queries: readonly NamespaceQuery[],
  ) {
    super(graph);
  }

  notice(): void {
    // The queries record all that they read.
  }

  protected keys({ topology }: ClusterView): string[] {
    return namespacesOf(new ClusterView(topology));
  }

  protected compute({ topology }: ClusterView, namespace: string): undefined {
    // Hazards are the same against any baseline.
    for (const each of this.queries) each(new ClusterView(topology), namespace);
  }

  protected onChange(): void {
    // There are no totals to keep.
  }
}
