import { directoryOf } from '@/lib/analysis/controllers/directory';
import type { ObjectEvent } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Selector } from '@/lib/k8s/selector';
import type { Presence } from '@/lib/k8s/vocabulary';
import type { RuleContext, Summary, Target } from '@/lib/kinds/definition';
import type { Graph } from './graph';
import type { Topology } from './topology';

/** How long a newly named or newly deleted object may be absent before it is called missing. */
export const MISSING_GRACE_MS = 2000;

/** Names for what a rule has read. A change to the graph is matched against them. */
export const READ = {
  summary: (id: ObjectId): string => `summary ${id}`,
  body: (id: ObjectId): string => `body ${id}`,
  events: (id: ObjectId): string => `events ${id}`,
  referrers: (id: ObjectId): string => `referrers ${id}`,
  coverage: (kind: KindKey): string => `coverage ${kind}`,
  list: (kind: KindKey, namespace: string | null): string => `list ${kind} ${namespace ?? '*'}`,
};

export type Surroundings = { graph: Graph; topology: Topology; now: number };

/**
 * A Neighbourhood that notes what it was asked. The subject's own body, targets and descendants are not noted: they
 * are the bulk of all reads, and the graph's reverse indexes already lead from them to the subject.
 */
export class StoreRuleContext implements RuleContext {
  readonly reads = new Set<string>();
  /** The earliest time still to come that a rule asked about. */
  wakeAt = Infinity;
  private readonly topology: Topology;
  private owned?: Summary[];

  constructor(
    private readonly surroundings: Surroundings,
    private readonly subject?: Summary,
  ) {
    this.topology = surroundings.topology;
  }

  get seesHeartbeats(): boolean {
    return this.surroundings.graph.hasHeartbeats;
  }

  get(id: ObjectId): Summary | undefined {
    if (!this.isOwnTarget(id)) this.reads.add(READ.summary(id));
    return this.topology.get(id);
  }

  body(id: ObjectId): Field {
    if (id !== this.subject?.id) this.reads.add(READ.body(id));
    return new Field(this.topology.body(id));
  }

  presence(id: ObjectId): Presence {
    if (this.get(id)) return 'present';
    const { kindKey, namespace } = parseId(id);
    if (this.topology.definition(kindKey).implied) return 'implied';
    if (!this.covers(kindKey, namespace)) return 'unseen';
    const since = this.surroundings.graph.absentSince(id);
    return since === undefined || this.reached(since + MISSING_GRACE_MS) ? 'missing' : 'unseen';
  }

  covers(kind: KindKey, namespace: string | null): boolean {
    this.reads.add(READ.coverage(kind));
    return this.topology.covers(kind, namespace);
  }

  list(kind: KindKey, namespace: string | null, selector?: Selector): Summary[] {
    this.reads.add(READ.list(kind, namespace));
    return this.topology.list(kind, namespace, selector);
  }

  targets(target: Target): Summary[] {
    if (this.subject?.references.some((reference) => reference === target)) return this.topology.targets(target);
    if (!('id' in target)) return this.list(target.kind, target.namespace, target.selector);
    const found = this.get(target.id);
    return found ? [found] : [];
  }

  referrers(id: ObjectId): Summary[] {
    this.reads.add(READ.referrers(id));
    return this.topology.referrers(id);
  }

  owners(summary: Summary): Summary[] {
    const { references } = this.surroundings.graph;
    for (const owner of summary.owners) {
      for (const id of references.ownerCandidates(summary, owner)) this.reads.add(READ.summary(id));
    }
    return this.topology.owners(summary);
  }

  descendants(): Summary[] {
    return (this.owned ??= this.subject ? this.topology.descendants(this.subject) : []);
  }

  operatorsOf(kind: KindKey): { id: ObjectId; evidence?: string }[] {
    const operators = directoryOf(this.topology).operators.get(kind) ?? [];
    return operators.flatMap(({ profile: { workloads, evidence } }) => workloads.map((id) => ({ id, evidence })));
  }

  events(summary: Summary): ObjectEvent[] {
    this.reads.add(READ.events(summary.id));
    return this.topology.events(summary);
  }

  reached(time: number): boolean {
    if (time <= this.surroundings.now) return true;
    if (time < this.wakeAt) this.wakeAt = time;
    return false;
  }

  private isOwnTarget(id: ObjectId): boolean {
    return this.subject?.references.some((reference) => 'id' in reference && reference.id === id) ?? false;
  }
}
