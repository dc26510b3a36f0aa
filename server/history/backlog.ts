import { keyOf, valueOf } from '@/lib/k8s/changes/items';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { BodyStore } from '@/lib/store/body-store';
import type { StoredObject } from '@/lib/store/graph';
import { BROTLI } from '@/server/platform/compressor';
import type { EventFeed } from './event-feed';
import type { Entry, Version } from './protocol';

const BATCH = { entries: 500, characters: 4 << 20 };
/** The estimated size of an entry, excluding its JSON. */
const ENTRY_CHARACTERS = 200;

/** An object from the initial list is held compressed, and does not count towards the limit. */
type Listed = StoredObject | (Version & { text: () => string });
type Waiting = Entry | Listed;

/**
 * The queue of entries to write to history. If it overflows or a write fails, new events are dropped. Once it has
 * drained, the whole graph is queued again, like a relist, and the store records the time between as a gap.
 */
export class Backlog {
  private entries: Waiting[] = [];
  /**
   * When each `StoredObject` among the entries came. A wrapper for each would lie between the graph's own objects in the
   * heap, and leave holes there that V8 does not give back.
   */
  private storedAt: number[] = [];
  /** Compressed JSON of listed objects that the graph does not store in full, such as Events. */
  private listed?: BodyStore;
  private characters = 0;
  private phase:
    | { name: 'listing' | 'following' }
    | { name: 'behind'; reason: 'stopped' | 'unwritten' }
    | { name: 'restating'; events: Iterator<SourceEvent> } = { name: 'listing' };
  private hasBegun = false;

  /** Create the backlog before the engine emits its first event. */
  constructor(
    private readonly feed: EventFeed,
    private readonly mostCharacters: number,
    private readonly onOverflow: () => void,
  ) {}

  get length(): number {
    return this.entries.length;
  }

  get isBehind(): boolean {
    return this.phase.name === 'behind' || this.isRestating;
  }

  /** Each event since the last complete list is written or waiting. */
  get isFollowing(): boolean {
    return this.phase.name === 'following';
  }

  get isListing(): boolean {
    return this.phase.name === 'listing';
  }

  get isRestating(): boolean {
    return this.phase.name === 'restating';
  }

  add(event: SourceEvent, at: number): void {
    if (this.phase.name === 'behind') return;
    if (!this.hasBegun) this.push({ type: 'begin', at, reason: 'stopped', isFirstList: true });
    const isListed = this.isListing && event.type === 'upsert' && this.feed.isBeingListed(event.object);
    this.push(isListed ? this.listedVersionOf(event, at) : this.versionOf(event, at));
    const mayEndList = event.type === 'coverage' || event.type === 'connection';
    if (this.phase.name === 'listing' && mayEndList && this.feed.isListed) this.catchUp(at);
    if (this.characters <= this.mostCharacters) return;
    this.phase = { name: 'behind', reason: 'unwritten' };
    this.onOverflow();
  }

  /** Drops the queued entries, since they cannot be written or belong to another history file. */
  abandon(reason: 'stopped' | 'unwritten'): void {
    this.entries = [];
    this.storedAt = [];
    this.characters = 0;
    this.phase = { name: 'behind', reason };
  }

  /** Call before each round of writing. */
  refill(at: number): void {
    if (this.phase.name === 'following') this.push({ type: 'alive', at });
    if (this.phase.name === 'behind' && this.length === 0 && this.feed.isListed) {
      this.push({ type: 'begin', at, reason: this.phase.reason, isFirstList: false });
      this.phase = { name: 'restating', events: this.feed.events() };
    }
    if (this.phase.name !== 'restating') return;
    const room = Math.min(BATCH.characters, this.mostCharacters / 2);
    for (let count = 0; count < BATCH.entries && this.characters < room; count++) {
      const next = this.phase.events.next();
      if (next.done) {
        this.catchUp(at);
        return;
      }
      this.push({ ...this.versionOf(next.value, at), restated: true });
    }
  }

  take(): Entry[] {
    const batch: Entry[] = [];
    let [characters, stored] = [0, 0];
    for (const waiting of this.entries) {
      const entry =
        'summary' in waiting ? this.storedVersion(waiting, this.storedAt[stored++] ?? 0) : unpacked(waiting);
      this.characters -= sizeOf(waiting);
      characters += sizeOf(entry);
      if (batch.push(entry) === BATCH.entries || characters >= BATCH.characters) break;
    }
    this.entries.splice(0, batch.length);
    this.storedAt.splice(0, stored);
    return batch;
  }

  private catchUp(at: number): void {
    this.push({ type: 'caught-up', at });
    this.phase = { name: 'following' };
    this.listed = undefined;
  }

  private push(entry: Waiting): void {
    this.hasBegun = true;
    this.entries.push(entry);
    this.characters += sizeOf(entry);
  }

  private listedVersionOf(event: SourceEvent, at: number): Listed {
    const key = keyOf(event);
    const stored = this.feed.stored(key);
    if (stored) {
      this.storedAt.push(at);
      return stored;
    }
    const listed = (this.listed ??= new BodyStore(BROTLI));
    const text = listed.reader(listed.add(JSON.stringify(valueOf(event)), true));
    return { type: 'version', at, key, text, state: this.feed.stateOf(key) };
  }

  private storedVersion(stored: StoredObject, at: number): Version {
    const { id: key, health } = stored.summary;
    return { type: 'version', at, key, json: this.feed.graph.textOf(stored), state: health.state };
  }

  private versionOf(event: SourceEvent, at: number): Version {
    const [key, value] = [keyOf(event), valueOf(event)];
    if (value === undefined) return { type: 'version', at, key, uid: event.type === 'delete' ? event.uid : undefined };
    const stored = this.feed.stored(key);
    if (stored) return this.storedVersion(stored, at);
    return { type: 'version', at, key, json: JSON.stringify(value), state: this.feed.stateOf(key) };
  }
}

function unpacked(waiting: Exclude<Waiting, StoredObject>): Entry {
  if (!('text' in waiting)) return waiting;
  const { text, ...version } = waiting;
  return { ...version, json: text() };
}

function sizeOf(entry: Waiting): number {
  if ('summary' in entry || 'text' in entry) return 0;
  return ENTRY_CHARACTERS + (entry.type === 'version' ? (entry.json?.length ?? 0) : 0);
}
