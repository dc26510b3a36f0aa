import { visibleWithin } from '@/lib/analysis/audit/names';
import { ControlReading } from '@/lib/analysis/controllers/index/control-reading';
import { getOrCreate } from '@/lib/k8s/collections';
import type { ObjectEvent } from '@/lib/k8s/events';
import { parseId, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { EVENT } from '@/lib/k8s/kind-keys';
import { EVERYTHING, incarnationFor, type Scope } from '@/lib/k8s/scope';
import type { Selector } from '@/lib/k8s/selector';
import { EVERY_KIND, type Coverage, type ResourceInfo } from '@/lib/k8s/source-event';
import { compareText } from '@/lib/k8s/text';
import type { Attribution } from '@/lib/k8s/wire';
import type { KindDefinition, Summary } from '@/lib/kinds/definition';
import type { Graph } from './graph';
import type { RecentChange } from './recent-changes';

/** The objects that a viewer may see, and what they may be told of them. Every list is sorted by id. */
export class VisibleObjects {
  private lastCoverage?: { all: readonly Coverage[]; visible: readonly Coverage[] };

  private readonly allowedSomewhere = new Map<KindKey, boolean>();

  constructor(
    protected readonly graph: Graph,
    private readonly scope: Scope,
  ) {}

  /** Who writes what, for `lib/analysis/controllers`. */
  get control(): ControlReading {
    return new ControlReading(this.graph, this.scope);
  }

  /** Undefined for a viewer who may see everything. Otherwise the namespaces where they may see more than elsewhere. */
  get limitedTo(): readonly string[] | undefined {
    return this.scope.key === EVERYTHING.key ? undefined : (this.scope.namespaces ?? []);
  }

  /** Whether the viewer may see the kind in any place at all. */
  allowsKind(kind: KindKey): boolean {
    const { scope } = this;
    if (scope.allows(kind, null)) return true;
    if (this.resourceOf(kind)?.namespaced === false) return false;
    const isInSome = (): boolean => (scope.namespaces ?? []).some((namespace) => scope.allows(kind, namespace));
    return getOrCreate(this.allowedSomewhere, kind, isInSome);
  }

  definition(kind: KindKey): KindDefinition {
    return this.graph.catalog.get(kind);
  }

  /** Whether the viewer may see the object, be it there or not. */
  allows(id: ObjectId): boolean {
    const { kindKey, namespace } = parseId(id);
    return this.scope.allows(kindKey, namespace);
  }

  get(id: ObjectId): Summary | undefined {
    const summary = this.graph.get(id);
    return summary && this.scope.allows(summary.kindKey, summary.namespace) ? summary : undefined;
  }

  /** With "(redacted)" in place of each credential. */
  body(id: ObjectId): KubeObject | undefined {
    return this.get(id) && this.graph.maskedBody(id);
  }

  /** With digests in place of credentials, for comparing. Nothing of it may be served unmasked. */
  storedBody(id: ObjectId): KubeObject | undefined {
    return this.get(id) && this.graph.body(id);
  }

  /** The key for a WeakMap of what was worked out from a body: it is another after each write. A Summary may not be. */
  stamp(id: ObjectId): WeakKey | undefined {
    return this.get(id) && this.graph.stamp(id);
  }

  /** A null namespace means all of them; `CLUSTER_SCOPE` means the objects that have none. */
  list(kind: KindKey, namespace: string | null, selector: Selector = []): Summary[] {
    return joined(this.runs(kind, namespace, selector));
  }

  everythingIn(namespace: string | null): Summary[] {
    return joined(this.runsIn(namespace));
  }

  /** As `everythingIn`, without the copy: a list for each kind and namespace. */
  runsIn(namespace: string | null): (readonly Summary[])[] {
    const kinds = this.graph.objects.kinds().sort();
    return kinds.flatMap((kind) => this.runs(kind, namespace));
  }

  /** As `list`, without the copy: a list for each namespace that has any. */
  runs(kind: KindKey, namespace: string | null, selector: Selector = []): (readonly Summary[])[] {
    const runs = this.graph.objects.select(kind, namespace, selector);
    return runs.filter(([first]) => first !== undefined && this.scope.allows(kind, first.namespace));
  }

  covers(kind: KindKey, namespace: string | null): boolean {
    return this.scope.allows(kind, namespace) && this.graph.coverage.isSynced(kind, namespace);
  }

  coverageOf(kind: KindKey, namespace: string | null): Coverage | undefined {
    if (!this.scope.allows(kind, namespace)) return { kind, namespace, status: 'forbidden' };
    const coverage = this.graph.coverage.lookup(kind, namespace);
    return coverage && this.told(coverage);
  }

  /** An entry for the whole cluster speaks for as much of it as the viewer may see. */
  coverage(): readonly Coverage[] {
    const all = this.graph.coverage.all();
    if (this.lastCoverage?.all === all) return this.lastCoverage.visible;
    const visible = all
      .filter(({ kind, namespace }) => namespace === null || this.scope.allows(kind, namespace))
      .map((coverage) => this.told(coverage))
      .sort((a, b) => compareText(a.kind, b.kind) || compareText(a.namespace ?? '', b.namespace ?? ''));
    this.lastCoverage = { all, visible };
    return visible;
  }

  resourceOf(kind: KindKey): ResourceInfo | undefined {
    return this.graph.coverage.resourceOf(kind);
  }

  events(summary: Summary): ObjectEvent[] {
    return this.graph.events.about(summary).filter((event) => this.scope.allows(EVENT, event.namespace));
  }

  recentChanges(): RecentChange[] {
    return this.graph.recent.newestFirst().filter(({ id, createdAt = Infinity }) => this.allowsAt(id, createdAt));
  }

  /** As `allows`, but false for a time before the viewer's namespace was made. */
  allowsAt(id: ObjectId, time: number): boolean {
    const { kindKey, namespace } = parseId(id);
    const since = incarnationFor(this.scope, kindKey, namespace)?.createdAt ?? -Infinity;
    return time >= since && this.scope.allows(kindKey, namespace);
  }

  /** Who made the latest change to an object that was seen in this span, other than to its status. */
  changedBy(id: ObjectId, from: number, to: number): Attribution | undefined {
    const trail = this.allows(id) ? this.graph.audit : undefined;
    // Some controllers write annotations along with the status.
    const latest = trail?.observedWrites(id, to).find(({ matchers }) => matchers[0]?.subresources?.join() !== 'status');
    const attribution = latest && latest.at >= from ? trail?.attribute(id, latest.matchers) : undefined;
    return attribution && this.toldOf(attribution);
  }

  /** As much of an attribution as the viewer may be told. */
  toldOf(attribution: Attribution): Attribution {
    return visibleWithin(this.scope, attribution);
  }

  protected visible(ids: Iterable<ObjectId>): Summary[] {
    const found: Summary[] = [];
    for (const id of ids) {
      const summary = this.get(id);
      if (summary) found.push(summary);
    }
    return found.sort(byId);
  }

  /** The server's word on a list wider than the viewer's may name what they cannot see. */
  private told(coverage: Coverage): Coverage {
    const { kind, namespace, resource } = coverage;
    if (this.limitedTo === undefined || this.scope.allows(kind, namespace)) return coverage;
    if (kind !== EVERY_KIND && !this.allowsKind(kind)) return { kind, namespace, resource, status: 'forbidden' };
    const { message, ...rest } = coverage;
    return rest;
  }
}

/** `flat` takes ten times as long. */
function joined(runs: readonly (readonly Summary[])[]): Summary[] {
  const all: Summary[] = [];
  for (const run of runs) for (const summary of run) all.push(summary);
  return all;
}

function byId(a: Summary, b: Summary): number {
  return compareText(a.id, b.id);
}
