import { Field } from '@/lib/k8s/field';
import { idOf, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { SourceEvent } from '@/lib/k8s/source-event';
import type { Summary } from '@/lib/kinds/definition';
import type { Graph } from '@/lib/store/graph';

/** `at` is in milliseconds. */
export type BaselineInfo = { name: string; at: number; objects: number };

/** A saved state, and what could be seen when it was saved. */
export class Baseline {
  /** Owned objects are most of a cluster and are never compared, so only their ids are kept. */
  private readonly owned = new Set<ObjectId>();

  /** `graph` is empty, and `add` fills it. */
  constructor(
    readonly info: BaselineInfo,
    readonly graph: Graph,
  ) {}

  add(event: SourceEvent): void {
    const isOwned = event.type === 'upsert' && new Field(event.object.metadata.ownerReferences).items().length > 0;
    if (isOwned) this.owned.add(idOf(event.object));
    else if (event.type === 'upsert' || event.type === 'coverage') this.graph.apply(event, this.info.at);
  }

  /** Also undefined if the kind's watch was stale at the time, since the saved object may have been out of date. */
  get(id: ObjectId): Summary | undefined {
    const summary = this.graph.get(id);
    const isStale = summary && this.graph.coverage.lookup(summary.kindKey, summary.namespace)?.status === 'stale';
    return isStale ? undefined : summary;
  }

  /** Whether the object provably did not exist. */
  lacks(id: ObjectId): boolean {
    const { kindKey, namespace } = parseId(id);
    return !this.graph.get(id) && !this.owned.has(id) && this.graph.coverage.isSynced(kindKey, namespace);
  }

  ownedIds(): ObjectId[] {
    return [...this.owned];
  }

  hadOwner(id: ObjectId): boolean {
    return this.owned.has(id);
  }
}
