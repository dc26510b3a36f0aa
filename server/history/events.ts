// The store's slices, read as source events. The event loop turns between events, however large or costly they are.
import type { Change } from '@/lib/analysis/changes/change';
import { isObjectKey } from '@/lib/k8s/changes/items';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { Slice as Turn } from '@/server/platform/slices';
import type { HistoryStore } from './history-store';
import type { ChangeRange, Extent, ItemText, Slice } from './protocol';

const IDS_PER_SLICE = 200;

export type TimedEvent = { at: number; event: SourceEvent };
/** `json` is the text of an upsert's object. */
export type StoredEvent = { event: SourceEvent; json?: string };

/** All that there was after the change `seq`. Objects come before their coverage, as in a first list. */
export function stateAt(store: HistoryStore, seq: number, extent: Extent): AsyncGenerator<StoredEvent> {
  return asFirstList(parsed(0, (after) => store.stateSlice(seq, extent, after), eventOf));
}

/** Puts the objects first and the connection last, and drops deletions. */
export async function* asFirstList(events: AsyncIterable<StoredEvent>): AsyncGenerator<StoredEvent> {
  const rest: SourceEvent[] = [];
  for await (const stored of events) {
    if (stored.event.type === 'upsert') yield stored;
    else if (stored.event.type !== 'delete') rest.push(stored.event);
  }
  rest.sort((a, b) => Number(a.type === 'connection') - Number(b.type === 'connection'));
  for (const event of rest) yield { event };
}

/** The objects as they were, and a deletion for each that was there only at other times. */
export function objectsAt(store: HistoryStore, seq: number, ids: readonly ObjectId[]): AsyncGenerator<StoredEvent> {
  const read = async (from: number): Promise<Slice<ItemText>> => {
    const to = from + IDS_PER_SLICE;
    return { rows: await store.stateOf(seq, ids.slice(from, to)), next: to < ids.length ? to : undefined };
  };
  return parsed(0, read, eventOf);
}

export function changesIn(
  store: HistoryStore,
  after: number,
  upTo: number,
  extent: Extent,
): AsyncGenerator<TimedEvent> {
  const read = (from: number): Promise<Slice<string>> => store.changeSlice(from, upTo, extent);
  return parsed(after, read, (json) => JSON.parse(json) as TimedEvent);
}

/** Newest first, up to `most` of them. */
export async function changesWanted(store: HistoryStore, range: ChangeRange, most = Infinity): Promise<Change[]> {
  const found: Change[] = [];
  for (let upTo: number | undefined = range.upTo; upTo !== undefined && found.length < most;) {
    const { rows, next }: Slice<Change> = await store.storedChanges({ ...range, upTo });
    found.push(...rows);
    upTo = next;
  }
  return found;
}

function eventOf({ key, json }: ItemText): StoredEvent {
  if (json === undefined) return { event: { type: 'delete', id: key } };
  const value: unknown = JSON.parse(json);
  return isObjectKey(key)
    ? { event: { type: 'upsert', object: value as KubeObject }, json }
    : { event: value as SourceEvent };
}

/** The worker reads the next slice while this thread takes in the last. */
async function* parsed<Row, T>(
  start: number,
  read: (after: number) => Promise<Slice<Row>>,
  parse: (row: Row) => T,
): AsyncGenerator<T> {
  const turn = new Turn('query');
  for (let coming: Promise<Slice<Row>> | undefined = read(start); coming;) {
    const { rows, next }: Slice<Row> = await coming;
    coming = next === undefined ? undefined : read(next);
    coming?.catch(() => undefined);
    for (const row of rows) {
      yield parse(row);
      // Node takes a worker's next message without letting the event loop turn.
      if (turn.isOver) await turn.next();
    }
  }
}
