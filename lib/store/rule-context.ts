import type { ObjectEvent } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Selector } from '@/lib/k8s/selector';
import type { Presence } from '@/lib/k8s/vocabulary';
import type { RuleContext, Summary, Target } from '@/lib/kinds/definition';
import type { Topology } from './topology';

/** How long a newly referenced or newly deleted object may be absent before it is reported as missing. */
export const MISSING_GRACE_MS = 2000;

/** What the rules of a kind may ask about an object's surroundings. */
export class StoreRuleContext implements RuleContext {
  private owned?: Summary[];

  /**
   * With `skipsOwnReads`, reads of the subject's own targets and descendants are not tracked as dependencies. They are
   * most of all reads, and the graph's reverse indexes can already find the subject to invalidate.
   */
  constructor(
    private readonly topology: Topology,
    private readonly subject?: Summary,
    private readonly skipsOwnReads = false,
  ) {}

  get seesHeartbeats(): boolean {
    return this.topology.graph.hasHeartbeats;
  }

  get(id: ObjectId): Summary | undefined {
    const isOwn = this.subject?.references.some((reference) => 'id' in reference && reference.id === id);
    return isOwn ? this.own(() => this.topology.get(id)) : this.topology.get(id);
  }

  body(id: ObjectId): Field {
    return new Field(this.topology.body(id));
  }

  presence(id: ObjectId): Presence {
    if (this.get(id)) return 'present';
    const { kindKey, namespace } = parseId(id);
    if (this.topology.definition(kindKey).implied) return 'implied';
    if (!this.covers(kindKey, namespace)) return 'unseen';
    const since = this.topology.graph.absentSince(id);
    return since === undefined || this.reached(since + MISSING_GRACE_MS) ? 'missing' : 'unseen';
  }

  covers(kind: KindKey, namespace: string | null): boolean {
    return this.topology.covers(kind, namespace);
  }

  list(kind: KindKey, namespace: string | null, selector?: Selector): Summary[] {
    return this.topology.list(kind, namespace, selector);
  }

  listByTemplate(kind: KindKey, namespace: string | null, selector: Selector): Summary[] {
    return this.topology.list(kind, namespace, selector, 'template');
  }

  targets(target: Target): Summary[] {
    const isOwn = this.subject?.references.some((reference) => reference === target);
    if (isOwn) return this.own(() => this.topology.targets(target));
    if (!('id' in target)) return this.list(target.kind, target.namespace, target.selector);
    const found = this.get(target.id);
    return found ? [found] : [];
  }

  referrers(id: ObjectId): Summary[] {
    return this.topology.referrers(id);
  }

  owners(summary: Summary): Summary[] {
    return this.topology.owners(summary);
  }

  descendants(): Summary[] {
    const { subject } = this;
    return (this.owned ??= subject ? this.own(() => this.topology.descendants(subject)) : []);
  }

  events(summary: Summary): ObjectEvent[] {
    return this.topology.events(summary);
  }

  reached(time: number): boolean {
    return this.topology.cache.reached(time);
  }

  private own<T>(read: () => T): T {
    return this.skipsOwnReads ? this.topology.cache.graph.untracked(read) : read();
  }
}
