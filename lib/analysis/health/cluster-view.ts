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

/**
 * The cache variant for queries called with `db.wiring`. They see no status, so their results are cached separately.
 */
const WIRING_ONLY = {};

/** What a rule returns: a finding without `id`, `rule` and `severity`, which are filled in from the rule. */
export type Observation = Pick<
  Finding,
  'object' | 'message' | 'field' | 'declared' | 'live' | 'related' | 'evidence' | 'since'
> & {
  /** Overrides the rule's severity with a lower one. */
  severity?: Severity;
  /** Tells apart several observations on one object and field. */
  key?: string;
};

/** The part of the cluster that the caller asked about. A rule may use it to skip work. */
export type Focus = {
  /** Empty for all. */
  namespaces: readonly string[];
  includeSystem: boolean;
};

export type Rule = {
  /** The `rule` of its findings. */
  id: string;
  /** The highest severity that the rule's findings can have. */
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
  /** Absent if the findings come from a kind's definition, during health evaluation. */
  find?(db: ClusterView, focus: Focus): readonly (Observation | Finding)[];
  /** What the rule could not see. With caveats, an empty result does not prove that all is well. */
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
  /** Creates the analysis's eager tables, so that they are filled in time slices before a request needs them. */
  prepare?(db: ClusterView): void;
  /** What the analysis was asked to check and could not. */
  problems?(db: ClusterView): readonly Problem[];
};

/**
 * The graph as one scope sees it at one time: the `db` of every query. Queries read the cluster only through this view,
 * so none can see past the viewer's scope. It throws if used after a write, so get a new one after each `await`.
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

  /** The same view without status-derived fields, so that status updates do not invalidate the calling query. */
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

  /** Like `unreadable`, but omits the problems of analyses that have no rule selected. */
  unreadableFor(isChecked: RuleFilter): readonly Problem[] {
    const { topology } = this;
    topology.read(SOURCE);
    const unchecked = this.analyses
      .filter(({ rules }) => rules?.some(({ id }) => isChecked(id)) ?? true)
      .flatMap((analysis) => analysis.problems?.(this) ?? []);
    return [...problemsFor(topology, topology.graph.unreadable), ...unchecked];
  }

  /** Objects per state, by namespace (`CLUSTER_SCOPE` for none) and kind. A count may be zero. */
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

  /** The earliest time at which a cached result expires without any write, such as the end of a grace period. */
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

  /** Declared and computed edges. If the declared ones are enough, `topology` is cheaper. */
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
