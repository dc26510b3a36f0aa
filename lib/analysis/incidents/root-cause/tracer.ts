import { CONTROLLER_DOWN } from '@/lib/analysis/controllers/findings/outages';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, type ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import type { Lack } from '@/lib/kinds/missing-references';
import { ancestorsOf } from '@/lib/store/family';
import { groupOf } from '@/lib/store/inputs';
import { isBrokenCall, traceBrokenCall, traceCalls } from './calls';
import { traceFault } from './faults';
import { lacksIn, traceLack } from './lacks';
import { traceNeighbours, traceToItself } from './neighbours';
import { traceToOperator } from './operators';
import { isHelmFinding, traceHelmRelease, traceMembers } from './releases';
import { passTo, type Subject, type Trace } from './trace';

/** A depth limit that protects the stack. No real cause is this far away. */
const LONGEST_WAY = 32;

/** Whether a finding says only that something is wrong. Other findings name what is wrong. */
export function isSymptom(finding: Finding): boolean {
  return finding.rule === 'degraded' || finding.rule === 'stalled' || isHelmFinding(finding);
}

/**
 * Follows the graph from failing objects to their root causes. It visits each failing object once, and no healthy ones.
 */
export class Tracer {
  private readonly traces = new Map<ObjectId, Trace | undefined>();
  private readonly controllers = new Map<ObjectId, ObjectId[]>();
  /** A one-entry cache. Siblings are visited in a row, and share one `owners` array. */
  private last?: { summary: Summary; controllers: ObjectId[] };
  private readonly lacks = new Map<ObjectId, Lack[]>();
  /** The objects with a symptom, for the namespaces that were asked about. */
  private readonly troubled = new Map<string, Set<ObjectId>>();
  /** The troubled objects under each controller, however far down, for the namespaces that were asked about. */
  private readonly troubledUnder = new Map<string | null, Map<ObjectId, Summary[]>>();
  private readonly obstacles: Subject['obstacles'] = new Map();
  private readonly underway = new Set<ObjectId>();

  constructor(
    private readonly db: ClusterView,
    private readonly findingsIn: (namespace: string) => readonly Finding[],
  ) {}

  readonly isTroubled = (id: ObjectId): boolean => this.troubledIn(groupOf(id)).has(id);

  /** The controllers above an object, the top one first. */
  controllersOf(id: ObjectId): readonly ObjectId[] {
    return getOrCreate(this.controllers, id, () => {
      const { topology } = this.db;
      const summary = topology.get(id);
      if (summary === undefined) return [];
      if (summary.owners !== this.last?.summary.owners || summary.namespace !== this.last.summary.namespace) {
        const ancestors = ancestorsOf(topology, summary).map((owner) => owner.id);
        this.last = { summary, controllers: ancestors.reverse() };
      }
      return this.last.controllers;
    });
  }

  topOf(id: ObjectId): ObjectId {
    return this.controllersOf(id)[0] ?? id;
  }

  /** Undefined for a finding that is its own cause. */
  traceFinding(finding: Finding): Trace | undefined {
    const followsFailure = finding.rule === CONTROLLER_DOWN && this.isTroubled(finding.object);
    if (isSymptom(finding) || followsFailure) return this.trace(finding.object);
    if (isBrokenCall(finding))
      return traceBrokenCall(finding, { db: this.db, isTroubled: this.isTroubled, trace: this.trace });
    const summary = this.db.topology.get(finding.object);
    if (summary === undefined || finding.rule !== 'missing-reference') return undefined;
    const lacks = getOrCreate(this.lacks, summary.id, () => lacksIn(this.db, summary));
    return traceLack(summary, lacks, finding.related?.[0]);
  }

  private readonly trace = (id: ObjectId): Trace | undefined => {
    const { db, isTroubled } = this;
    const summary = db.topology.get(id);
    if (this.underway.has(id) || this.underway.size >= LONGEST_WAY) return undefined;
    return getOrCreate(this.traces, id, () => {
      this.underway.add(id);
      const trace = summary ? this.examine(summary) : traceHelmRelease(id, { db, isTroubled, trace: this.trace });
      this.underway.delete(id);
      return trace;
    });
  };

  private examine(summary: Summary): Trace {
    const { db, isTroubled, trace, obstacles } = this;
    const health = db.health(summary.id);
    const subject: Subject = { summary, health, db, top: this.topOf(summary.id), isTroubled, trace, obstacles };
    const via = health.fault?.via;
    return (
      traceToOperator(subject) ??
      (via === undefined ? undefined : this.descend(summary, via)) ??
      traceCalls(subject) ??
      traceFault(subject) ??
      this.traceDependents(subject) ??
      traceMembers(summary.id, subject) ??
      traceNeighbours(subject) ??
      traceToItself(subject)
    );
  }

  /** An object that is being deleted waits only for dependents that are being deleted too. */
  private traceDependents({ summary, health }: Subject): Trace | undefined {
    const stateOf = ({ id }: Summary): string => this.db.health(id).state;
    const dependents = (this.troubleIn(summary.namespace).get(summary.id) ?? []).filter(
      (each) => (stateOf(each) === 'terminating') === (health.state === 'terminating'),
    );
    const worst = dependents.find((each) => stateOf(each) === 'degraded') ?? dependents[0];
    return worst && this.descend(summary, worst.id);
  }

  private troubledIn(namespace: string): Set<ObjectId> {
    const find = (): ObjectId[] =>
      this.findingsIn(namespace)
        .filter(isSymptom)
        .map(({ object }) => object);
    return getOrCreate(this.troubled, namespace, () => new Set(find()));
  }

  private troubleIn(namespace: string | null): Map<ObjectId, Summary[]> {
    return getOrCreate(this.troubledUnder, namespace, () => {
      const under = new Map<ObjectId, Summary[]>();
      for (const id of this.troubledIn(namespace ?? CLUSTER_SCOPE)) {
        const summary = this.db.topology.get(id);
        if (summary) for (const owner of this.controllersOf(id)) getOrCreate(under, owner, () => []).push(summary);
      }
      return under;
    });
  }

  /** The trace of a dependent, through the controllers in between. Undefined if the object is not a dependent. */
  private descend({ id }: Summary, dependent: ObjectId): Trace | undefined {
    const controllers = this.controllersOf(dependent);
    const next = controllers.includes(id) ? this.trace(dependent) : undefined;
    return next && passTo(controllers.slice(controllers.indexOf(id)), next);
  }
}
