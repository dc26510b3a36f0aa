import { orphans } from '@/lib/analysis/controllers/findings/orphans';
import type { DriftReading } from '@/lib/analysis/drift/tracker';
import { LoopReading } from '@/lib/analysis/loops/reading';
import { unique } from '@/lib/k8s/collections';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Connection, Problem } from '@/lib/k8s/source-event';
import type { StateCounts } from '@/lib/k8s/state-counts';
import { formatTime } from '@/lib/k8s/text';
import type { Category, Presence } from '@/lib/k8s/vocabulary';
import type { Edge, Finding, Node } from '@/lib/k8s/wire';
import type { RuleContext, Summary, Health } from '@/lib/kinds/definition';
import { categoryOf } from '@/lib/store/category';
import { ComputedEdges } from '@/lib/store/computed-edges';
import type { Graph } from '@/lib/store/graph';
import { problemsFor, withoutCause } from '@/lib/store/problems';
import { StoreRuleContext, type Surroundings } from '@/lib/store/rule-context';
import type { Topology } from '@/lib/store/topology';
import type { Assessor } from './assessor';

/**
 * A graph as one scope sees it at one time. Every query takes a Reading and nothing else of the cluster, so none can
 * see past its viewer's scope. It holds until the graph next changes.
 */
export class ClusterView {
  readonly topology: Topology;
  readonly now: number;
  private readonly computed: ComputedEdges;
  private readonly loops: LoopReading;
  private readonly memos = new Map<(db: ClusterView) => unknown, unknown>();
  private notables?: ObjectId[];

  constructor(
    private readonly surroundings: Surroundings,
    private readonly assessor: Assessor,
    /** For `lib/analysis/drift/report`, which is what pages read. */
    readonly drift: DriftReading,
  ) {
    this.topology = surroundings.topology;
    this.now = surroundings.now;
    this.computed = new ComputedEdges(surroundings);
    this.loops = new LoopReading(surroundings.graph.loops.loopsAt(this.now), this.topology);
  }

  /** The same reading, with drift told by something else, which may follow the graph to stay current. */
  withDrift(driftOf: (graph: Graph) => DriftReading): ClusterView {
    return new ClusterView(this.surroundings, this.assessor, driftOf(this.surroundings.graph));
  }

  get connection(): Connection {
    const { connection } = this.surroundings.graph;
    return this.topology.limitedTo ? withoutCause(connection) : connection;
  }

  /** The input that could not be read, and the objects of `--desired` that could not be looked for. */
  get unreadable(): readonly Problem[] {
    return [...problemsFor(this.topology, this.surroundings.graph.unreadable), ...this.drift.problems()];
  }

  /** Objects per state, by namespace (`CLUSTER_SCOPE` for none) and kind. A state may stand there with zero. */
  get counts(): ReadonlyMap<string, ReadonlyMap<KindKey, Readonly<StateCounts>>> {
    return this.assessor.tally.byPlace;
  }

  /** The sums of `counts`. */
  get totals(): Readonly<Record<'byNamespace' | 'byKind', ReadonlyMap<string, Readonly<StateCounts>>>> {
    return this.assessor.tally;
  }

  /** It differs between two readings of a scope if an object in the namespace, or its state, does. */
  versionOf(namespace: string): number | undefined {
    return this.assessor.versions.get(namespace);
  }

  /** The same for all namespaces together. */
  get version(): number {
    return this.assessor.version;
  }

  /** The objects that came, went or were judged again after that version, or undefined if they are too many. */
  judgedSince(version: number): ObjectId[] | undefined {
    return this.assessor.judgedSince(version);
  }

  /** No answer changes with time alone before this. */
  get nextDeadline(): number {
    return Math.min(
      this.assessor.nextDeadline,
      this.drift.nextDeadline,
      this.loops.nextDeadline,
      this.once(orphans).wakeAt,
    );
  }

  /** Computes something once for all the queries that share this Reading. */
  once<T>(compute: (db: ClusterView) => T): T {
    if (!this.memos.has(compute)) this.memos.set(compute, compute(this));
    return this.memos.get(compute) as T;
  }

  /** The objects that have a finding or have not converged, sorted. One that is only declared, or deleted, may be among them. */
  notable(): readonly ObjectId[] {
    return (this.notables ??= unique([...this.assessor.notable, ...this.drift.notable, ...this.loops.notable]).sort());
  }

  context(subject?: Summary): RuleContext {
    return new StoreRuleContext(this.surroundings, subject);
  }

  category(kind: KindKey): Category {
    return categoryOf(kind, this.topology);
  }

  presence(id: ObjectId): Presence {
    return this.context().presence(id);
  }

  health(id: ObjectId): Health {
    return this.assessor.get(id)?.health ?? { state: this.presence(id) === 'implied' ? 'static' : 'unknown' };
  }

  /** Quicker than `verdict`, for a question that is put to every object. */
  isDegraded(id: ObjectId): boolean {
    return this.assessor.notable.has(id) && this.health(id).state === 'degraded';
  }

  /** An object's own findings, before any is tied to a cause. */
  findingsOf(id: ObjectId): readonly Finding[] {
    const own = this.assessor.get(id)?.findings ?? [];
    const loops = this.loops.findingsOf(id);
    const drift = this.drift.findingsOf(id);
    return loops.length + drift.length === 0 ? own : [...own, ...loops, ...drift];
  }

  node(id: ObjectId): Node {
    const summary = this.topology.get(id);
    const { group, kind, kindKey, namespace, name } = summary ?? parseId(id);
    const { state, reason, gaps, since } = this.health(id);
    const presence = summary ? 'present' : this.presence(id);
    const node: Node = { id, group, kind, namespace, name, category: this.category(kindKey), presence, state };
    if (reason !== undefined) node.reason = reason;
    if (gaps?.length) node.gaps = gaps;
    if (since !== undefined) node.since = formatTime(since);
    if (summary?.line !== undefined) node.summary = summary.line;
    return node;
  }

  /** Declared and computed edges. The Topology has the declared ones alone, which cost less. */
  outgoing(id: ObjectId): Edge[] {
    const summary = this.topology.get(id);
    return [...this.topology.outgoing(id), ...(summary ? this.computed.outgoing(summary) : [])];
  }

  incoming(id: ObjectId): Edge[] {
    return [...this.topology.incoming(id), ...this.computed.incoming(id)];
  }
}
