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
import { changesIn, changesWanted, objectsAt, stateAt } from './events';
import { formerItems, formerTest, scopeAt } from './former';
import { HistoryError } from './history-error';
import type { HistoryStore } from './history-store';
import { WARM_UP_MS, type Extent, type Namespaces } from './protocol';

/**
 * In objects. Up to `whole`, any question gets the whole cluster. Above `most`, a second graph is too much memory. Of a
 * cluster-scoped kind with more than `bulky`, a namespace gets only the objects that it names.
 */
export type PastSizes = { whole: number; most: number; bulky?: number };
const SIZES: PastSizes = { whole: 3000, most: 60_000, bulky: 200 };
/** Where more than this changed during the warm-up, the warm-up is shorter. */
const MOST_REPLAYED = { whole: 3000, part: 300 };
/** Of the changes before the warm-up, suspects are looked for among this many. */
const MOST_EARLIER_CHANGES = 100;
const IDLE_MS = 2 * 60_000;

export type PastQuery = { at: number; scope: Scope; namespaces: Namespaces; signal?: AbortSignal };

type Filter = (event: SourceEvent) => boolean;
type Held = { key: string; graph: Graph; reader: GraphReader; seq: number; at: number };

/** Builds graphs at past times. It keeps the last one, and plays it forward where it can. */
export class PastGraphs {
  private held?: Held;
  private readonly oneAtATime = pLimit(1);
  private readonly release = setTimeout(() => (this.held = undefined), IDLE_MS).unref();

  constructor(
    private readonly emptyGraph: () => Graph,
    private readonly sizes = SIZES,
  ) {}

  /** The ClusterView holds until the caller next waits for something. `generation` tells one store's content from another's. */
  read(
    store: HistoryStore,
    generation: number,
    { at, scope, namespaces: wanted, signal }: PastQuery,
  ): Promise<ClusterView> {
    return this.oneAtATime(async () => {
      // Scrubbing asks for many moments, and gives up on all but the last.
      signal?.throwIfAborted();
      const seq = await store.seqAt(at);
      const extent = await this.toLoad(store, seq, wanted);
      const former = await formerItems(store, scope, extent?.namespaces);
      const isFormer = formerTest(former);
      const isShown: Filter = (event) => event.type !== 'upsert' || !isFormer(event.object);
      const key = JSON.stringify([generation, extent, former.map(({ item, until }) => [item, until])]);
      const held = await this.startFrom(store, key, extent, seq, at, isShown);
      for await (const change of changesIn(store, held.seq, seq, extent)) {
        if (isShown(change.event)) held.graph.apply(change.event, change.at);
      }
      if (extent?.without.length) await addNamed(store, held.graph, extent.without, seq, at);
      this.held = { ...held, seq, at };
      this.release.refresh();
      const then = scopeAt(scope, at);
      const seen = extent ? within(then, extent.namespaces, held.graph) : then;
      await inTurns((mustStop) => held.reader.catchUp(seen, at, mustStop));
      return held.reader.read(seen, at);
    });
  }

  close(): void {
    clearTimeout(this.release);
    this.held = undefined;
  }

  private async toLoad(store: HistoryStore, seq: number, wanted: Namespaces): Promise<Extent> {
    const limit = wanted ? this.sizes.whole : this.sizes.most;
    if ((await store.countItems(seq, limit + 1)) <= limit) return undefined;
    if (wanted) {
      const { bulky } = this.sizes;
      const without = bulky === undefined || wanted.includes(CLUSTER_SCOPE) ? [] : await store.bulkyKinds(bulky);
      return { namespaces: unique(wanted).sort(), without: without.filter((kind) => kind !== NAMESPACE) };
    }
    const message = `A cluster of more than ${counted(limit, 'object')} is rewound one namespace at a time. Choose one.`;
    throw new HistoryError('namespace-needed', message);
  }

  private async startFrom(
    store: HistoryStore,
    key: string,
    extent: Extent,
    seq: number,
    at: number,
    isShown: Filter,
  ): Promise<Held> {
    const start = await store.replayStart(
      await store.seqAt(at - WARM_UP_MS),
      seq,
      extent,
      extent ? MOST_REPLAYED.part : MOST_REPLAYED.whole,
    );
    let { held } = this;
    this.held = undefined;
    if (held?.key === key && held.seq >= start && held.seq <= seq && held.at <= at) return held;
    const graph = this.emptyGraph();
    held = { key, graph, reader: new GraphReader(graph), seq: start, at: at - WARM_UP_MS };
    for await (const { event, json } of stateAt(store, start, extent)) {
      if (isShown(event)) graph.apply(event, held.at, json);
    }
    const earlier = await changesWanted(store, { after: 0, upTo: start, extent }, MOST_EARLIER_CHANGES);
    graph.index(ChangeLog).restore(earlier.reverse(), (await store.recentChanges(undefined)).since);
    return held;
  }
}

/** Brings in those objects of the kinds left out that the others name, and says that those kinds are not all there. */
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

/** What was not loaded must read as unseen, never as missing. */
function within(scope: Scope, namespaces: readonly string[], graph: Graph): Scope {
  const loaded = new Set([...namespaces, CLUSTER_SCOPE]);
  const isNamespaced = (kind: string): boolean =>
    graph.coverage.resourceOf(kind)?.namespaced ?? graph.catalog.get(kind).namespaced;
  return {
    key: scope.key,
    incarnations: scope.incarnations,
    namespaces: scope.namespaces && unique([...scope.namespaces, ...namespaces]),
    allows: (kind, namespace) =>
      (namespace === null ? !isNamespaced(kind) : loaded.has(namespace)) && scope.allows(kind, namespace),
  };
}
