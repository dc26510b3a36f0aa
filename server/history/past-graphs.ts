import pLimit from 'p-limit';
import { ChangeLog } from '@/lib/analysis/changes/change-log';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { GraphReader } from '@/lib/analysis/health/reader';
import { unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, parseId, type KindKey } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { Scope } from '@/lib/k8s/scope';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { counted } from '@/lib/k8s/text';
import type { Graph } from '@/lib/store/graph';
import { inTurns } from '@/server/platform/slices';
import { asFirstList, changesIn, changesWanted, objectsAt, stateAt } from './events';
import { formerItems, formerTest, scopeAt } from './former';
import { HistoryError } from './history-error';
import type { HistoryStore } from './history-store';
import { linkedNamespaces } from './linked-namespaces';
import type { PresentGraph } from './present-graph';
import { WARM_UP_MS, type Extent, type FormerItem, type Namespaces } from './protocol';

/**
 * Limits, in objects. A cluster of up to `whole` is always loaded in full. Above `most`, it is loaded in full only if
 * it can share objects with the live graph, to bound memory. When one namespace is loaded, a cluster-scoped kind with
 * more than `bulky` objects is limited to those that are referenced.
 */
export type PastSizes = { whole: number; most: number; bulky?: number };
export const PAST_SIZES: PastSizes = { whole: 3000, most: 60_000, bulky: 200 };
/** The most changes to replay from the `WARM_UP_MS` before the requested time. With more, the replay starts later. */
const MOST_REPLAYED = { whole: 3000, part: 300 };
/** How many changes from before the replay are loaded as possible causes of incidents. */
const MOST_EARLIER_CHANGES = 100;
const IDLE_MS = 2 * 60_000;

export type PastQuery = { at: number; scope: Scope; namespaces: Namespaces; signal?: AbortSignal };

type Held = { key: string; graph: Graph; reader: GraphReader; seq: number; at: number; isFrozen?: true };

/**
 * The inputs of one past graph. `former` lists objects of earlier namespaces of the same name, hidden from the viewer.
 */
type Rewind = Pick<PastQuery, 'at' | 'signal'> & {
  store: HistoryStore;
  present?: PresentGraph;
  seq: number;
  extent: Extent;
  former: readonly FormerItem[];
};

/**
 * Builds graphs at past times. Objects that have not changed since are borrowed from the present graph, and only the rest
 * is read from the store. It keeps the last graph, and plays it forward where it can.
 */
export class PastGraphs {
  private held?: Held;
  private readonly oneAtATime = pLimit(1);
  private readonly release = setTimeout(() => (this.held = undefined), IDLE_MS).unref();

  constructor(
    private readonly emptyGraph: () => Graph,
    private readonly sizes = PAST_SIZES,
    private readonly openPresent?: () => Promise<PresentGraph | undefined>,
  ) {}

  /** The ClusterView is valid until the caller's next `await`. A cached graph is reused only for an equal `version`. */
  read(store: HistoryStore, version: unknown, { at, scope, namespaces, signal }: PastQuery): Promise<ClusterView> {
    return this.oneAtATime(async () => {
      // Dragging the timeline requests many times, and aborts all but the last request.
      signal?.throwIfAborted();
      const present = await this.openPresent?.();
      try {
        const seq = await store.seqAt(at);
        const extent = await this.toLoad(store, present, seq, namespaces);
        const former = await formerItems(store, scope, extent?.namespaces);
        const key = JSON.stringify([version, extent, former.map(({ item, until }) => [item, until])]);
        const { graph, reader } = await this.rewind(key, { store, present, seq, at, extent, former, signal });
        const then = scopeAt(scope, at);
        const seen = extent ? within(then, namespaces ?? [], extent.namespaces, graph) : then;
        await inTurns((mustStop) => signal?.aborted === true || reader.catchUp(seen, at, mustStop));
        signal?.throwIfAborted();
        return reader.read(seen, at);
      } finally {
        present?.close();
      }
    });
  }

  /**
   * Stops the graph that was just read from being played forward, so that its ClusterView stays valid across `await`.
   */
  freeze(): void {
    if (this.held) this.held.isFrozen = true;
  }

  close(): void {
    clearTimeout(this.release);
    this.held = undefined;
  }

  private async toLoad(
    store: HistoryStore,
    present: PresentGraph | undefined,
    seq: number,
    wanted: Namespaces,
  ): Promise<Extent> {
    const { whole, most, bulky } = this.sizes;
    const limit = wanted ? whole : present ? Infinity : most;
    if (limit === Infinity || (await store.countItems(seq, limit + 1)) <= limit) return undefined;
    if (wanted === undefined) {
      const message = `A cluster of more than ${counted(limit, 'object')} is rewound whole only by the Driftmap that writes its history, once that is up to date. Choose a namespace.`;
      throw new HistoryError('namespace-needed', message);
    }
    const without = bulky === undefined || wanted.includes(CLUSTER_SCOPE) ? [] : await store.bulkyKinds(bulky);
    const linked = present ? await linkedNamespaces(present, store, seq, wanted) : [];
    return { namespaces: unique([...wanted, ...linked]).sort(), without: without.filter((kind) => kind !== NAMESPACE) };
  }

  /** The last changes are replayed, so that loops and suspects are found as they were live. */
  private async rewind(key: string, rewind: Rewind): Promise<Held> {
    const { store, seq, at, extent, former } = rewind;
    this.release.refresh();
    if (this.held?.key === key && this.held.seq === seq && this.held.at === at) return this.held;
    const most = extent ? MOST_REPLAYED.part : MOST_REPLAYED.whole;
    const start = await store.replayStart(await store.seqAt(at - WARM_UP_MS), seq, extent, most);
    let { held } = this;
    this.held = undefined;
    if (held?.key !== key || held.isFrozen || held.seq < start || held.seq > seq || held.at > at) {
      held = undefined;
      const graph = await this.build({ ...rewind, seq: start, at: at - WARM_UP_MS });
      held = { key, graph, reader: new GraphReader(graph), seq: start, at };
    }
    const isShown = withoutFormer(former);
    for await (const change of changesIn(store, held.seq, seq, extent)) {
      if (isShown(change.event)) held.graph.apply(change.event, change.at);
    }
    if (extent?.without.length) await addNamed(store, held.graph, extent.without, seq, at);
    this.release.refresh();
    return (this.held = { ...held, seq, at });
  }

  private async build({ store, present, seq, at, extent, former, signal }: Rewind): Promise<Graph> {
    const graph = this.emptyGraph();
    const withheld = new Set(former.map(({ key }) => key));
    const rest = await present?.lend(graph, { store, seq, at, extent, withheld, signal });
    const isShown = withoutFormer(former);
    for await (const { event, json } of rest ? asFirstList(objectsAt(store, seq, rest)) : stateAt(store, seq, extent)) {
      signal?.throwIfAborted();
      if (isShown(event)) graph.apply(event, at, json);
    }
    const earlier = await changesWanted(store, { after: 0, upTo: seq, extent }, MOST_EARLIER_CHANGES);
    graph.index(ChangeLog).restore(earlier.reverse(), (await store.recentChanges(undefined)).since);
    return graph;
  }
}

function withoutFormer(former: readonly FormerItem[]): (event: SourceEvent) => boolean {
  const isFormer = formerTest(former);
  return (event) => event.type !== 'upsert' || !isFormer(event.object);
}

/** For the kinds that were not loaded, adds only the referenced objects, and marks each kind's list as unavailable. */
async function addNamed(
  store: HistoryStore,
  graph: Graph,
  kinds: readonly KindKey[],
  seq: number,
  at: number,
): Promise<void> {
  for (const kind of kinds) {
    const message = 'A namespace in the past comes with only those that it names.';
    const resource = graph.coverage.resourceOf(kind);
    graph.apply(
      { type: 'coverage', coverage: { kind, namespace: null, resource, status: 'unavailable', message } },
      at,
    );
  }
  const named = [...graph.ids()].flatMap((id) => {
    const summary = graph.get(id);
    return summary ? [id, ...graph.references.namedBy(summary)] : [];
  });
  const ids = unique(named).filter((id) => kinds.includes(parseId(id).kindKey));
  for await (const { event, json } of objectsAt(store, seq, ids)) graph.apply(event, at, json);
}

/** Narrows the scope to the loaded namespaces, so that objects elsewhere count as not visible rather than missing. */
function within(scope: Scope, wanted: readonly string[], namespaces: readonly string[], graph: Graph): Scope {
  const loaded = new Set([...namespaces, CLUSTER_SCOPE]);
  const isNamespaced = (kind: string): boolean =>
    graph.coverage.resourceOf(kind)?.namespaced ?? graph.catalog.get(kind).namespaced;
  return {
    key: scope.namespaces ? `${scope.key} for ${wanted.join()}` : scope.key,
    incarnations: scope.incarnations,
    namespaces: scope.namespaces && unique([...scope.namespaces, ...wanted]),
    allows: (kind, namespace) =>
      (namespace === null ? !isNamespaced(kind) : loaded.has(namespace)) && scope.allows(kind, namespace),
  };
}
