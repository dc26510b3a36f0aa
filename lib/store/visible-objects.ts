import { getOrCreate } from '@/lib/k8s/collections';
import type { ObjectEvent } from '@/lib/k8s/events';
import { CLUSTER_SCOPE, parseId, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { EVENT } from '@/lib/k8s/kind-keys';
import { EVERYTHING, incarnationFor, type Scope } from '@/lib/k8s/scope';
import type { Selector } from '@/lib/k8s/selector';
import { EVERY_KIND, type Coverage, type ResourceInfo } from '@/lib/k8s/source-event';
import { compareText } from '@/lib/k8s/text';
import type { KindDefinition, Summary } from '@/lib/kinds/definition';
import type { Db, QueryCache } from '@/lib/query/cache';
import { ANY, type Input } from '@/lib/query/inputs';
import { query } from '@/lib/query/query';
import type { Graph } from './graph';
import { BODY, COVERAGE, EVENTS, groupOf, KIND, LIST, SUMMARY } from './inputs';
import type { Labelled } from './object-index';
import type { RecentChange } from './recent-changes';

/**
 * The graph's objects, filtered by the viewer's scope. Every list is sorted by id. Each lookup is tracked as a
 * dependency of the running query.
 */
export class VisibleObjects {
  private readonly allowedSomewhere = new Map<KindKey, boolean>();

  constructor(
    /** Unscoped and untracked. An analysis that reads its index here must apply the scope and call `read` itself. */
    readonly graph: Graph,
    readonly scope: Scope,
    readonly cache: QueryCache,
  ) {}

  /** Notes that the running query depends on this part of an input. */
  read(input: Input, group?: string, key?: string): void {
    this.cache.graph.read(input, group, key);
  }

  /** Undefined for an unrestricted viewer. Otherwise the namespaces where the viewer has additional permissions. */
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

  /** Whether the viewer may see the object, whether or not it exists. */
  allows(id: ObjectId): boolean {
    const { kindKey, namespace } = parseId(id);
    return this.scope.allows(kindKey, namespace);
  }

  get(id: ObjectId): Summary | undefined {
    const summary = this.graph.get(id);
    this.readSummary(summary ? (summary.namespace ?? CLUSTER_SCOPE) : groupOf(id), id);
    return summary && this.scope.allows(summary.kindKey, summary.namespace) ? summary : undefined;
  }

  /** With "(redacted)" in place of each credential. */
  body(id: ObjectId): KubeObject | undefined {
    return this.mayOpen(id) ? this.graph.maskedBody(id) : undefined;
  }

  /** With digests in place of credentials, for comparing. Nothing of it may be served unmasked. */
  storedBody(id: ObjectId): KubeObject | undefined {
    return this.mayOpen(id) ? this.graph.body(id) : undefined;
  }

  /** A null namespace means all of them; `CLUSTER_SCOPE` means the objects that have none. */
  list(kind: KindKey, namespace: string | null, selector: Selector = [], labelled?: Labelled): Summary[] {
    return joined(this.runs(kind, namespace, selector, labelled));
  }

  everythingIn(namespace: string | null): Summary[] {
    return joined(this.runsIn(namespace));
  }

  /** As `everythingIn`, without the copy: a list for each kind and namespace. */
  runsIn(namespace: string | null): (readonly Summary[])[] {
    this.readSummary(namespace ?? ANY, ANY);
    const kinds = this.graph.objects.kinds().sort();
    return kinds.flatMap((kind) => this.select(kind, namespace, []));
  }

  /** As `list`, without the copy: a list for each namespace that has any. */
  runs(kind: KindKey, namespace: string | null, selector: Selector = [], labelled?: Labelled): (readonly Summary[])[] {
    this.readList(kind, namespace);
    return this.select(kind, namespace, selector, labelled);
  }

  covers(kind: KindKey, namespace: string | null): boolean {
    this.read(COVERAGE, kind);
    return this.scope.allows(kind, namespace) && this.graph.coverage.isSynced(kind, namespace);
  }

  coverageOf(kind: KindKey, namespace: string | null): Coverage | undefined {
    if (!this.scope.allows(kind, namespace)) return { kind, namespace, status: 'forbidden' };
    this.read(COVERAGE, kind);
    const coverage = this.graph.coverage.lookup(kind, namespace);
    return coverage && this.withinScope(coverage);
  }

  /**
   * The list-watch status of each kind. A cluster-wide entry applies only to the namespaces that the viewer may see.
   */
  coverage(): readonly Coverage[] {
    return VisibleObjects.coverage({ cache: this.cache, topology: this });
  }

  resourceOf(kind: KindKey): ResourceInfo | undefined {
    this.read(COVERAGE, kind);
    return this.graph.coverage.resourceOf(kind);
  }

  events(summary: Summary): ObjectEvent[] {
    this.read(EVENTS, summary.namespace ?? CLUSTER_SCOPE, summary.id);
    return this.graph.events.about(summary).filter((event) => this.scope.allows(EVENT, event.namespace));
  }

  recentChanges(): RecentChange[] {
    this.read(BODY);
    return this.graph.recent.newestFirst().filter(({ id, createdAt = Infinity }) => this.allowsAt(id, createdAt));
  }

  /**
   * Like `allows`, but false before the namespace was created: an earlier one of that name may have been another
   * tenant's.
   */
  allowsAt(id: ObjectId, time: number): boolean {
    const { kindKey, namespace } = parseId(id);
    const since = incarnationFor(this.scope, kindKey, namespace)?.createdAt ?? -Infinity;
    return time >= since && this.scope.allows(kindKey, namespace);
  }

  protected readSummary(group: string, id: ObjectId): void {
    this.read(SUMMARY, group, id);
  }

  protected readList(kind: KindKey, namespace: string | null): void {
    if (namespace === null) this.read(KIND, kind);
    else this.read(LIST, namespace, kind);
  }

  protected select(
    kind: KindKey,
    namespace: string | null,
    selector: Selector,
    labelled?: Labelled,
  ): (readonly Summary[])[] {
    const runs = this.graph.objects.select(kind, namespace, selector, labelled);
    return runs.filter(([first]) => first !== undefined && this.scope.allows(kind, first.namespace));
  }

  protected visible(ids: Iterable<ObjectId>): Summary[] {
    const found: Summary[] = [];
    for (const id of ids) {
      const summary = this.get(id);
      if (summary) found.push(summary);
    }
    return found.sort(byId);
  }

  private mayOpen(id: ObjectId): boolean {
    this.read(BODY, groupOf(id), id);
    return this.allows(id);
  }

  private static readonly coverage = query(({ topology }: Db & { topology: VisibleObjects }) => {
    topology.read(COVERAGE);
    return topology.graph.coverage
      .all()
      .filter(({ kind, namespace }) => namespace === null || topology.scope.allows(kind, namespace))
      .map((coverage) => topology.withinScope(coverage))
      .sort((a, b) => compareText(a.kind, b.kind) || compareText(a.namespace ?? '', b.namespace ?? ''));
  });

  /**
   * Removes the API server's error message for a list wider than the viewer's scope, since it may name hidden objects.
   */
  private withinScope(coverage: Coverage): Coverage {
    const { kind, namespace, resource } = coverage;
    if (this.limitedTo === undefined || this.scope.allows(kind, namespace)) return coverage;
    if (kind !== EVERY_KIND && !this.allowsKind(kind)) return { kind, namespace, resource, status: 'forbidden' };
    const { message, ...rest } = coverage;
    return rest;
  }
}

/** Concatenates the arrays. `Array.prototype.flat` is ten times slower. */
function joined(runs: readonly (readonly Summary[])[]): Summary[] {
  const all: Summary[] = [];
  for (const run of runs) for (const summary of run) all.push(summary);
  return all;
}

function byId(a: Summary, b: Summary): number {
  return compareText(a.id, b.id);
}
