import { ClusterView } from '@/lib/analysis/health/cluster-view';
import { reachable } from '@/lib/k8s/collections';
import type { KindKey, KubeObject, ObjectId } from '@/lib/k8s/identity';
import type { Selector } from '@/lib/k8s/selector';
import { compareText } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { QueryCache } from '@/lib/query/cache';
import type { Input } from '@/lib/query/inputs';
import { isSelected, type Labelled } from '@/lib/store/object-index';
import { Topology } from '@/lib/store/topology';
import type { Version } from './routing-changes';

type Versions = ReadonlyMap<ObjectId, Version | undefined>;

/**
 * A view of the cluster with other versions of a few objects (undefined for absent). Unlike an overlay it mutates
 * nothing, so a query can use it. Objects that they own are left out, so that a workload's template stands in for its
 * pods. The view has no health table.
 */
export function substituted({ topology }: ClusterView, versions: Versions): ClusterView {
  const owned = reachable(versions.keys(), (id) => topology.dependents(id).map((dependent) => dependent.id));
  const cache = new QueryCache();
  // Advance the clock past every grace period.
  cache.advanceTo(Number.MAX_SAFE_INTEGER);
  return new ClusterView(
    new SubstitutedTopology(topology, new Map([...owned].map((id) => [id, versions.get(id)])), cache),
  );
}

class SubstitutedTopology extends Topology {
  constructor(
    private readonly real: Topology,
    private readonly versions: Versions,
    cache: QueryCache,
  ) {
    super(real.graph, real.scope, cache);
  }

  /** This view's cache is discarded, so its reads are recorded as dependencies of the calling query. */
  override read(input: Input, group?: string, key?: string): void {
    this.real.read(input, group, key);
  }

  override get(id: ObjectId): Summary | undefined {
    return this.versions.has(id) ? this.versions.get(id)?.summary : super.get(id);
  }

  override body(id: ObjectId): KubeObject | undefined {
    return this.versions.has(id) ? this.versions.get(id)?.object : super.body(id);
  }

  protected override select(
    kind: KindKey,
    namespace: string | null,
    selector: Selector,
    labelled?: Labelled,
  ): Summary[][] {
    const kept = super
      .select(kind, namespace, selector, labelled)
      .flatMap((run) => run.filter(({ id }) => !this.versions.has(id)));
    const added = [...this.versions.values()]
      .flatMap((version) => version?.summary ?? [])
      .filter((each) => each.kindKey === kind && (namespace ?? each.namespace) === each.namespace)
      .filter((each) => isSelected(each, selector, labelled));
    return [[...kept, ...added].sort((a, b) => compareText(a.id, b.id))];
  }
}
