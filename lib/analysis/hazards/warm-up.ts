import { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { DependencyGraph } from '@/lib/query/dependency-graph';
import { EagerTable } from '@/lib/query/eager-table';
import type { Input } from '@/lib/query/inputs';
import { namespacesOf } from './by-namespace';

type NamespaceQuery = (db: ClusterView, namespace: string) => unknown;

/**
 * Builds an analysis's `prepare`, which computes these queries in time slices so that no request has to compute them
 * all.
 */
export function warmUp(queries: readonly NamespaceQuery[]): (db: ClusterView) => void {
  const create = (graph: DependencyGraph): WarmUp => new WarmUp(graph, queries);
  return ({ cache }) => void cache.table(create);
}

/** This table stores no values, since the queries cache their own. Namespaces created later are computed on demand. */
class WarmUp extends EagerTable<ClusterView, never, unknown> {
  readonly ownInputs = new Set<Input>();

  constructor(
    graph: DependencyGraph,
    private readonly queries: readonly NamespaceQuery[],
  ) {
    super(graph);
  }

  notice(): void {
    // Nothing to do: the queries track their own dependencies.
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
