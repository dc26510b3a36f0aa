import { MultiMap, reachable } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, type ObjectId } from '@/lib/k8s/identity';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import type { Summary } from '@/lib/kinds/definition';
import type { Graph, GraphChange } from '@/lib/store/graph';
import { READ, StoreRuleContext } from '@/lib/store/rule-context';
import type { Topology } from '@/lib/store/topology';
import { evaluate, type Evaluation } from './evaluate';
import { StateTally } from './state-tally';

type Held = Evaluation & { summary: Summary; reads: readonly string[] };

const NONE: readonly never[] = [];
const JOURNAL_LENGTH = 8192;

/**
 * Keeps every object's verdict and findings, and the counts of states, current for one scope. A change marks the
 * objects whose rules could see it; they are judged again at the next read.
 */
export class Assessor {
  readonly tally = new StateTally();
  /** For each namespace (`CLUSTER_SCOPE` for none), a number that changes when any of its objects is judged again. */
  readonly versions = new Map<string, number>();
  /** The highest of them so far. */
  version = 0;
  /** The objects that have a finding or have not converged. */
  readonly notable = new Set<ObjectId>();

  private readonly held = new Map<ObjectId, Held>();
  private readonly readers = new MultiMap<string, ObjectId>();
  private readonly deadlines = new Map<ObjectId, number>();
  private readonly dirty: Set<ObjectId>;
  /** The object whose neighbours were marked last, while they still are. */
  private marked?: Summary;
  /** The latest objects to be judged or released, each at the place of its version. */
  private readonly journal: ObjectId[] = [];
  private assessedAt = -Infinity;
  private earliestDeadline = Infinity;

  constructor(
    private readonly graph: Graph,
    private readonly topology: Topology,
  ) {
    this.dirty = new Set(graph.ids());
  }

  get(id: ObjectId): Evaluation | undefined {
    return this.held.get(id);
  }

  /** Undefined when there were too many to remember. */
  judgedSince(version: number): ObjectId[] | undefined {
    const length = this.version - version;
    if (length > JOURNAL_LENGTH) return undefined;
    return Array.from({ length }, (_, step) => this.journal[(version + step) % JOURNAL_LENGTH] ?? '');
  }

  /** No verdict changes with time alone before this. */
  get nextDeadline(): number {
    return this.earliestDeadline;
  }

  notice(change: GraphChange): void {
    if (change.type === 'events') for (const id of change.ids) this.markReaders(READ.events(id));
    else if (change.type === 'coverage' && change.kind === EVERY_KIND) this.mark(this.held.keys());
    else if (change.type === 'coverage') this.markReaders(READ.coverage(change.kind));
    else if (change.type === 'object') {
      this.dirty.add(change.id);
      this.markReaders(READ.body(change.id));
      if (change.before === change.after) return;
      this.markReaders(READ.summary(change.id));
      this.mark(this.graph.references.byName.get(change.id));
      for (const summary of [change.before, change.after]) if (summary) this.markNeighbours(summary);
    }
  }

  /** False when it stopped early because `mustStop` said so. */
  advanceTo(now: number, mustStop?: () => boolean): boolean {
    if (now < this.assessedAt) this.mark(this.held.keys());
    this.assessedAt = now;
    if (now >= this.earliestDeadline) {
      this.earliestDeadline = Infinity;
      for (const [id, deadline] of this.deadlines) {
        if (deadline <= now) this.dirty.add(id);
        else this.earliestDeadline = Math.min(this.earliestDeadline, deadline);
      }
    }
    this.marked = undefined;
    for (const id of this.dirty) {
      if (mustStop?.()) return false;
      this.dirty.delete(id);
      this.release(id);
      const summary = this.topology.get(id);
      if (summary) this.hold(summary, now);
    }
    return true;
  }

  private markNeighbours(summary: Summary): void {
    const { references } = this.graph;
    for (const reference of summary.references) if ('id' in reference) this.markReaders(READ.referrers(reference.id));
    const { marked } = this;
    this.marked = summary;
    // In a list, most objects follow a sibling.
    if (marked && isSibling(marked, summary)) return;
    const ownersOf = (dependent: Summary): Summary[] =>
      dependent.owners
        .flatMap((owner) => references.ownerCandidates(dependent, owner))
        .flatMap((id) => this.graph.get(id) ?? []);
    for (const ancestor of reachable([summary], ownersOf)) this.dirty.add(ancestor.id);
    this.mark(references.selectorsOf(summary));
    this.markReaders(READ.list(summary.kindKey, summary.namespace ?? CLUSTER_SCOPE));
    this.markReaders(READ.list(summary.kindKey, null));
  }

  private markReaders(read: string): void {
    this.mark(this.readers.get(read));
  }

  private mark(ids: Iterable<ObjectId>): void {
    for (const id of ids) this.dirty.add(id);
  }

  private hold(summary: Summary, now: number): void {
    const { graph, topology } = this;
    const ctx = new StoreRuleContext({ graph, topology, now }, summary);
    const { health, findings } = evaluate(summary, topology.definition(summary.kindKey), ctx);
    const reads = ctx.reads.size > 0 ? [...ctx.reads] : NONE;
    const held: Held = { health, findings: findings.length > 0 ? findings : NONE, summary, reads };
    this.held.set(summary.id, held);
    for (const read of held.reads) this.readers.add(read, summary.id);
    if (ctx.wakeAt < Infinity) this.deadlines.set(summary.id, ctx.wakeAt);
    this.earliestDeadline = Math.min(this.earliestDeadline, ctx.wakeAt);
    const isSettled = held.health.state === 'converged' || held.health.state === 'static';
    if (held.findings.length > 0 || !isSettled) this.notable.add(summary.id);
    this.count(held, 1);
  }

  private release(id: ObjectId): void {
    const held = this.held.get(id);
    if (held === undefined) return;
    this.held.delete(id);
    for (const read of held.reads) this.readers.delete(read, id);
    this.deadlines.delete(id);
    this.notable.delete(id);
    this.count(held, -1);
  }

  private count({ summary, health }: Held, step: 1 | -1): void {
    const namespace = summary.namespace ?? CLUSTER_SCOPE;
    this.tally.count(namespace, summary.kindKey, health.state, step);
    this.journal[this.version++ % JOURNAL_LENGTH] = summary.id;
    if (this.tally.byPlace.has(namespace)) this.versions.set(namespace, this.version);
    else this.versions.delete(namespace);
  }
}

function isSibling(a: Summary, b: Summary): boolean {
  return a.owners === b.owners && a.labels === b.labels && a.kindKey === b.kindKey && a.namespace === b.namespace;
}
