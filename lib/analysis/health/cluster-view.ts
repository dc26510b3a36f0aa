import { groupBy, unique } from '@/lib/k8s/collections';
import type { EdgeType } from '@/lib/k8s/edge-types';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Connection, Problem } from '@/lib/k8s/source-event';
import type { StateCounts } from '@/lib/k8s/state-counts';
import { formatTime } from '@/lib/k8s/text';
import type { Category, Presence, Severity } from '@/lib/k8s/vocabulary';
import type { Edge, Finding, Node } from '@/lib/k8s/wire';
import type { RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import type { QueryCache } from '@/lib/query/cache';
import { query } from '@/lib/query/query';
import { categoryOf } from '@/lib/store/category';
import { computedIncoming, computedOutgoing, type EdgePlugin, type Folds } from '@/lib/store/computed-edges';
import { SOURCE } from '@/lib/store/inputs';
import { problemsFor, withoutCause } from '@/lib/store/problems';
import { StoreRuleContext } from '@/lib/store/rule-context';
import type { Topology } from '@/lib/store/topology';
import { WiringTopology } from '@/lib/store/wiring-topology';
import { healthTable } from './health-table';

type CountsByKind = ReadonlyMap<KindKey, Readonly<StateCounts>>;

/** The variant of the queries that are called with `db.wiring`, since they see less. */
const WIRING_ONLY = {};

/** A finding without its id, rule and severity, which are added for it. */
export type Observation = Pick<
  Finding,
  'object' | 'message' | 'field' | 'declared' | 'live' | 'related' | 'evidence' | 'since'
> & {
  /** Lower than the rule's own. */
  severity?: Severity;
  /** Tells apart several observations on one object and field. */
  key?: string;
};

/** What was asked for. A rule needs it only to save work. */
export type Focus = {
  /** Empty for all. */
  namespaces: readonly string[];
  includeSystem: boolean;
};

export type Rule = {
  /** The `rule` of its findings. */
  id: string;
  /** The highest that its findings have. */
  severity: Severity;
  /** A heading: "Pods that no NetworkPolicy covers". */
  title: string;
  /** One sentence on what it means, and one on what to do. */
  summary: string;
  help: string;
  /**
   * `object`: its findings are their object's own, and mark its card. `cluster`: it runs after those, and may read them.
   * Both make incidents. `posture`: it runs only when asked for, and never needs attention.
   * `preview`: it foretells what a status would say, so it runs only before and after a proposed change.
   */
  level: 'object' | 'cluster' | 'posture' | 'preview';
  /** Absent for a rule that the kinds' own definitions raise. */
  find?(db: ClusterView, focus: Focus): readonly (Observation | Finding)[];
  /** Why finding nothing may prove nothing: what the rule could not see. */
  caveats?(db: ClusterView, focus: Focus): string[];
};

/** Whether the rule with this id was asked for. */
export type RuleFilter = (rule: string) => boolean;

export const EVERY_RULE: RuleFilter = () => true;

/** What an analysis registers. */
export type Analysis = EdgePlugin & {
  rules?: readonly Rule[];
  /** Nodes that are no API objects, and yet have a state and edges of their own: Helm releases. */
  impliedNodes?: {
    ids(db: ClusterView): readonly ObjectId[];
    describe(db: ClusterView, id: ObjectId): Pick<Summary, 'health' | 'line'> | undefined;
  };
  /** Creates its eager tables, so that they are filled in slices before an answer needs them. */
  prepare?(db: ClusterView): void;
  /** What it was asked to check and could not. */
  problems?(db: ClusterView): readonly Problem[];
};

/**
 * A graph as one scope sees it at one time: the `db` of every query. A query takes nothing else of the cluster, so none
 * can see past its viewer's scope. It throws when it is used after a write, so read a new one after each `await`.
 */
export class ClusterView {
  private readonly revision: number;

  constructor(
    private readonly objects: Topology,
    readonly variant?: object,
  ) {
    this.revision = objects.cache.revision;
  }

  get topology(): Topology {
    if (this.revision !== this.objects.cache.revision)
      throw new Error('A ClusterView was used after the graph changed.');
    return this.objects;
  }

  get cache(): QueryCache {
    return this.topology.cache;
  }

  get now(): number {
    return this.cache.now;
  }

  /** The same view, with only the wiring of each object. */
  get wiring(): ClusterView {
    const { graph, scope, cache } = this.topology;
    return new ClusterView(new WiringTopology(graph, scope, cache), WIRING_ONLY);
  }

  get analyses(): readonly Analysis[] {
    return this.topology.graph.plugins;
  }

  get rules(): Rule[] {
    return this.analyses.flatMap(({ rules = [] }) => rules);
  }

  get connection(): Connection {
    const { topology } = this;
    topology.read(SOURCE);
    return topology.limitedTo ? withoutCause(topology.graph.connection) : topology.graph.connection;
  }

  /** The input that could not be read, and what an analysis could not look at. */
  get unreadable(): readonly Problem[] {
    return this.unreadableFor(EVERY_RULE);
  }

  /** The same without the problems of analyses whose rules are all left out. */
  unreadableFor(isChecked: RuleFilter): readonly Problem[] {
    const { topology } = this;
    topology.read(SOURCE);
    const unchecked = this.analyses
      .filter(({ rules }) => rules?.some(({ id }) => isChecked(id)) ?? true)
      .flatMap((analysis) => analysis.problems?.(this) ?? []);
    return [...problemsFor(topology, topology.graph.unreadable), ...unchecked];
  }

  /** Objects per state, by namespace (`CLUSTER_SCOPE` for none) and kind. A state may stand there with zero. */
  get counts(): ReadonlyMap<string, CountsByKind> {
    return healthTable(this).counts().byPlace;
  }

  countsIn(namespace: string): CountsByKind | undefined {
    return healthTable(this).counts(namespace).byPlace.get(namespace);
  }

  /** The sums of `counts`. */
  get totals(): Readonly<Record<'byNamespace' | 'byKind', ReadonlyMap<string, Readonly<StateCounts>>>> {
    return healthTable(this).counts();
  }

  /** No answer changes with time alone before this. */
  get nextDeadline(): number {
    return this.cache.graph.nextDeadline;
  }

  /** The objects that have a finding or have not converged, sorted. One that is only declared, or deleted, may be among them. */
  notable(): readonly ObjectId[] {
    return notable(this);
  }

  context(subject?: Summary): RuleContext {
    return new StoreRuleContext(this.topology, subject);
  }

  category(kind: KindKey): Category {
    return categoryOf(kind, this.topology);
  }

  presence(id: ObjectId): Presence {
    return this.context().presence(id);
  }

  health(id: ObjectId): Health {
    const known = healthTable(this).get(id) ?? this.implied(id);
    return known?.health ?? { state: this.presence(id) === 'implied' ? 'static' : 'unknown' };
  }

  /** The nodes that analyses add to the graph's objects, sorted. */
  impliedIds(): ObjectId[] {
    return this.analyses.flatMap(({ impliedNodes }) => impliedNodes?.ids(this) ?? []).sort();
  }

  implied(id: ObjectId): Pick<Summary, 'health' | 'line'> | undefined {
    return this.analyses.map(({ impliedNodes }) => impliedNodes?.describe(this, id)).find(Boolean);
  }

  isDegraded(id: ObjectId): boolean {
    return healthTable(this).get(id)?.health.state === 'degraded';
  }

  /** An object's own findings, before any is tied to a cause. */
  findingsOf(id: ObjectId): readonly Finding[] {
    const [own = [], byRules] = [healthTable(this).get(id)?.findings, objectFindings(this).get(id)];
    return byRules ? [...own, ...byRules] : own;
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
    const line = (summary ?? this.implied(id))?.line;
    if (line !== undefined) node.summary = line;
    return node;
  }

  /** Declared and computed edges. The Topology has the declared ones alone, which cost less. */
  outgoing(id: ObjectId, folds?: Folds): Edge[] {
    return [...this.topology.outgoing(id), ...computedOutgoing(this, id, folds)];
  }

  incoming(id: ObjectId, isWanted: (type: EdgeType) => boolean = () => true, folds?: Folds): Edge[] {
    return [...this.topology.incoming(id, isWanted), ...computedIncoming(this, id, isWanted, folds)];
  }
}

const allObjectFindings = query((db: ClusterView) => findingsBy(db, 'object'));

const objectFindings = query((db: ClusterView) => groupBy(allObjectFindings(db), ({ object }) => object));

const notable = query((db: ClusterView) =>
  unique([...healthTable(db).notableIds(), ...objectFindings(db).keys()]).sort(),
);

export function findingsBy(db: ClusterView, level: Rule['level']): Finding[] {
  return db.rules
    .filter((rule) => rule.level === level)
    .flatMap(
      (rule) => rule.find?.(db, { namespaces: [], includeSystem: true }).map((each) => findingOf(rule, each)) ?? [],
    );
}

export function findingOf({ id: rule, severity, level }: Rule, found: Observation | Finding): Finding {
  if ('id' in found) return found;
  const { key, ...observation } = found;
  const id = [rule, found.object, found.field, key].filter(Boolean).join(' ');
  return { id, rule, severity, ...(level === 'posture' && { posture: true }), ...observation };
}
