import { reachable } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import type { DependencyGraph } from '@/lib/query/dependency-graph';
import { EagerTable } from '@/lib/query/eager-table';
import { isSame } from '@/lib/query/is-same';
import type { Graph } from '@/lib/store/graph';
import { BODY, EVENTS, groupOf, SUMMARY } from '@/lib/store/inputs';
import type { GraphChange } from '@/lib/store/plugin';
import { StoreRuleContext } from '@/lib/store/rule-context';
import type { TopologyDb } from '@/lib/store/topology';
import { evaluate, NO_FINDINGS, type Evaluation } from './evaluate';
import { StateTally } from './state-tally';

const HEALTH = Symbol('health');
/** `COUNTS` and `NOTABLE` are invalidated per namespace, not per object. */
const COUNTS = Symbol('counts');
const NOTABLE = Symbol('notable');

const create = (dependencies: DependencyGraph): HealthTable => new HealthTable(dependencies);

export function healthTable(db: TopologyDb): HealthTable {
  return db.cache.table(create);
}

/** Every object's health and own findings in one scope, with the counts of states. */
class HealthTable extends EagerTable<TopologyDb, Evaluation, GraphChange> {
  readonly ownInputs = new Set([SUMMARY, BODY, EVENTS]);
  private readonly tally = new StateTally();
  private readonly notable = new Set<ObjectId>();
  private store?: Graph;
  /** The last object whose owners and selecting objects were marked dirty. Cleared when anything is recomputed. */
  private marked?: Summary;
  /** The previous result. Consecutive objects usually evaluate the same, and share one value to save memory. */
  private last?: Evaluation;
  /** Some work was put off while the graph was filling, so every object is evaluated again when that ends. */
  private isProvisional = false;

  get(id: ObjectId): Evaluation | undefined {
    if (this.graph.isTracking) this.graph.read(HEALTH, groupOf(id), id);
    return this.values.get(id);
  }

  /** The calling query depends on the counts of this namespace, or of all if none is given. */
  counts(namespace?: string): StateTally {
    this.graph.read(COUNTS, namespace);
    return this.tally;
  }

  /** The objects that have a finding or have not converged. */
  notableIds(): ReadonlySet<ObjectId> {
    this.graph.read(NOTABLE);
    return this.notable;
  }

  /** Marks dirty the objects that reference, select or own the changed one, since those reads are not tracked. */
  notice(change: GraphChange): void {
    if (change.type === 'input' && change.input === EVENTS) this.mark(change.ids);
    if (change.type !== 'object' || this.store === undefined) return;
    this.mark([change.id]);
    if (change.before === change.after || this.canWait(this.store, change.before, change.after)) return;
    this.mark(this.store.references.byName.get(change.id));
    for (const summary of [change.before, change.after]) if (summary) this.markAbove(this.store, summary);
  }

  override drain(db: TopologyDb, mustStop?: () => boolean): boolean {
    if (this.isProvisional && !db.topology.graph.isFilling) {
      this.isProvisional = false;
      this.markListed();
    }
    return super.drain(db, mustStop);
  }

  protected keys({ topology }: TopologyDb): Iterable<ObjectId> {
    this.store = topology.graph;
    return topology.graph.ids();
  }

  protected compute({ topology }: TopologyDb, id: ObjectId): Evaluation | undefined {
    this.marked = undefined;
    const summary = topology.get(id);
    if (summary === undefined) return undefined;
    const found = this.canWait(topology.graph, summary)
      ? { health: summary.health, findings: NO_FINDINGS }
      : evaluate(summary, topology.definition(summary.kindKey), new StoreRuleContext(topology, summary, true));
    return (this.last = this.last && isSame(found, this.last) ? this.last : found);
  }

  protected onChange(id: ObjectId, before: Evaluation | undefined, after: Evaluation | undefined): void {
    const { kindKey, namespace } = this.store?.get(id) ?? parseId(id);
    const group = namespace ?? CLUSTER_SCOPE;
    const [was, is] = [before?.health.state, after?.health.state];
    this.graph.invalidate(HEALTH, group, id);
    if (was !== is) {
      if (is) this.tally.count(group, kindKey, is, 1);
      if (was) this.tally.count(group, kindKey, was, -1);
      this.graph.invalidate(COUNTS, group);
    }
    const isNotable = after !== undefined && (after.findings.length > 0 || (is !== 'converged' && is !== 'static'));
    if (isNotable === this.notable.has(id)) return;
    this.notable[isNotable ? 'add' : 'delete'](id);
    this.graph.invalidate(NOTABLE, group);
  }

  /**
   * During a large first list, an object would be evaluated again for each neighbour that arrives. So one whose own status
   * shows no trouble keeps that state until the list ends.
   */
  private canWait(store: Graph, summary: Summary | undefined, other?: Summary): boolean {
    if (!store.isFilling || showsTrouble(summary) || showsTrouble(other)) return false;
    this.isProvisional = true;
    return true;
  }

  private markAbove(store: Graph, summary: Summary): void {
    const { marked } = this;
    this.marked = summary;
    // Pods of one ReplicaSet arrive together in a list. Their owners and selecting objects are already dirty.
    if (marked && isSibling(marked, summary)) return;
    const ownersOf = (dependent: Summary): Summary[] =>
      dependent.owners
        .flatMap((owner) => store.references.ownerCandidates(dependent, owner))
        .flatMap((id) => store.get(id) ?? []);
    this.mark([...reachable([summary], ownersOf)].map(({ id }) => id));
    this.mark(store.references.selectorsOf(summary));
  }
}

function showsTrouble(summary: Summary | undefined): boolean {
  const state = summary?.health.state;
  return state === 'degraded' || state === 'progressing' || state === 'terminating' || !!summary?.facts.timed;
}

function isSibling(a: Summary, b: Summary): boolean {
  return a.owners === b.owners && a.labels === b.labels && a.kindKey === b.kindKey && a.namespace === b.namespace;
}
