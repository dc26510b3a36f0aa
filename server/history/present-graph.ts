import { hasHeartbeats } from '@/lib/k8s/changes/heartbeat';
import { isObjectKey, keyOf } from '@/lib/k8s/changes/items';
import { isEventId } from '@/lib/k8s/events';
import { CLUSTER_SCOPE, parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import type { Graph } from '@/lib/store/graph';
import { Slice } from '@/server/platform/slices';
import type { EventFeed } from './event-feed';
import type { HistoryStore } from './history-store';
import type { Extent } from './protocol';

type Writer = { readonly isInStep: boolean; flush(): Promise<void> };

/** Shares the live graph's unchanged objects with a past graph. Close it after building one past graph. */
export class PresentGraph {
  readonly graph: Graph;
  readonly close: () => void;
  /** Keys written since this was opened, which the store may not have yet. */
  private readonly written = new Set<string>();

  private constructor(feed: EventFeed) {
    this.graph = feed.graph;
    this.close = feed.subscribe((event) => this.written.add(keyOf(event)));
  }

  /**
   * Undefined if another process writes the store or this one is behind, since the store may then differ from the
   * graph.
   */
  static async open(feed: EventFeed, writer: Writer): Promise<PresentGraph | undefined> {
    if (!writer.isInStep) return undefined;
    const present = new PresentGraph(feed);
    await writer.flush();
    if (writer.isInStep as boolean) return present;
    present.close();
    return undefined;
  }

  /** The objects of these namespaces, or of all. */
  summaries(namespaces: readonly string[] | undefined, without: readonly KindKey[] = []): Summary[] {
    const { objects } = this.graph;
    const found: Summary[] = [];
    for (const kind of objects.kinds().filter((each) => !without.includes(each))) {
      const runs = (namespaces ?? [null]).flatMap((namespace) => objects.select(kind, namespace, []));
      for (const run of runs) for (const summary of run) found.push(summary);
    }
    return found;
  }

  /**
   * Shares with `past` the objects unchanged since `seq`, except `withheld`. Returns the keys to read from the store
   * instead.
   */
  async lend(past: Graph, { store, seq, at, extent, withheld, signal }: Loan): Promise<string[]> {
    const changed = new Map((await store.changedSince(seq, extent)).map(({ key, isNew }) => [key, isNew]));
    const places = extent && [...new Set([...extent.namespaces, CLUSTER_SCOPE])];
    const isWithin = (id: ObjectId): boolean => {
      if (extent === undefined) return true;
      const { kindKey, namespace } = parseId(id);
      return places?.includes(namespace ?? CLUSTER_SCOPE) === true && !extent.without.includes(kindKey);
    };
    const isLendable = (id: ObjectId): boolean => {
      if (!changed.has(id) && (this.written.has(id) || withheld.has(id))) changed.set(id, false);
      return !changed.has(id);
    };
    const [summaries, events] = [this.summaries(places, extent?.without), this.graph.events.all()];
    // A just-deleted object is no longer in the graph, and its deletion may not be in the store yet.
    const gone = [...this.written].filter(
      (key) => !changed.has(key) && isObjectKey(key) && (isEventId(key) || isWithin(key)),
    );
    for (const key of gone) changed.set(key, false);
    const slice = new Slice('query');
    for (const { id, kindKey } of summaries) {
      // History omits heartbeats, such as Lease renewals, so the live object may be newer although no change is stored.
      if (hasHeartbeats(kindKey) && !changed.has(id)) changed.set(id, false);
      if (isLendable(id)) past.borrow(this.graph, id, at);
      if (slice.isOver) await slice.next(signal);
    }
    for (const event of events) {
      if (isWithin(event.object) && isLendable(event.id)) past.events.put(event);
      if (slice.isOver) await slice.next(signal);
    }
    return [...changed].flatMap(([key, isNew]) => (isNew ? [] : key));
  }
}

type Loan = {
  store: HistoryStore;
  seq: number;
  at: number;
  extent: Extent;
  withheld: ReadonlySet<string>;
  signal?: AbortSignal;
};
