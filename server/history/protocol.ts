// What passes between the main thread and the worker that holds the databases.
import type { TargetedWrite } from '@/lib/analysis/audit/write';
import type { BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import type { MaskingSettings } from '@/lib/config/masking';
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Incarnation } from '@/lib/k8s/scope';
import type { Coverage } from '@/lib/k8s/source-event';
import type { State } from '@/lib/k8s/vocabulary';
import type { HistoryGap } from '@/lib/views/timeline/gaps';
import type { TimelineFilter } from '@/lib/views/timeline/query';
import type { Bucket, ComparedObject, EventEntry, ObjectChange } from '@/lib/views/timeline/timeline';

/** A past graph is built this long before its time and played forward, so that what repeats is seen to repeat. */
export const WARM_UP_MS = 10 * 60_000;

export const USUAL_MAX_AGE = '7d';

export type Retention = { maxAgeMs: number; maxBytes: number };

/** A new value of an item, or without `json` its end. It has been redacted. */
export type Version = {
  type: 'version';
  at: number;
  key: string;
  json?: string;
  /** Ends only that incarnation. */
  uid?: string;
  state?: State;
  /** Read back from the graph after a gap, and not heard as it happened. */
  restated?: true;
};

/**
 * Between `begin` and `caught-up` every item that exists is told, and those that are not have gone. `isFirstList` says
 * that they come straight from the source, so that a synced kind is complete. `alive` only moves the time on.
 */
export type Entry =
  | Version
  | { type: 'begin'; at: number; reason: 'stopped' | 'unwritten'; isFirstList: boolean }
  | { type: 'caught-up' | 'alive'; at: number };

export type Opened = {
  role: 'writer' | 'reader';
  /** This is another connection than before, perhaps to another file. */
  isNew: boolean;
  /** This reader watches more than the writer, which is about to hand over. */
  isClaiming?: boolean;
  damage?: { cause: string; movedTo: string };
};

/** For an `unlisted` gap, `listedIn` holds the namespaces in which its kind was listed at any kept time. */
export type KeptGap = HistoryGap & { listedIn?: (string | null)[] };

/** The namespace is `CLUSTER_SCOPE` for none. */
export type KindNamespace = { kind: KindKey; namespace: string };
export type News = { since?: number; watched?: number; seq: number; places: KindNamespace[] };

/** Undefined for all of them. */
export type Namespaces = readonly string[] | undefined;
/** A part of the cluster: some namespaces, with what is cluster-scoped but for the kinds in `without`. */
export type Extent = { namespaces: readonly string[]; without: readonly KindKey[] } | undefined;
/** `next` is where the next slice begins, if there may be one. */
export type Slice<Row> = { rows: Row[]; next?: number };
/** An item at some time, unparsed. Without `json` it was not there. */
export type ItemText = { key: string; json?: string };

/** A `seq` that no change has. */
export const NEVER = Number.MAX_SAFE_INTEGER;
/** An item that held objects of an earlier namespace, with these `uids`, up to but not including the change `until`. */
export type FormerItem = { item: number; key: ObjectId; kind: KindKey; uids: string[]; until: number };
/** Items with their `until`, before which the viewer is told nothing of them. */
export type Cuts = [item: number, until: number][];

export type ChangeType = ObjectChange['type'] | 'event' | 'warning';

export type EntryFilter = Pick<TimelineFilter, 'namespace' | 'object' | 'manager' | 'events'> & {
  after: number;
  upTo: number;
  kinds?: KindKey[];
  /** What a viewer may see: objects as "KIND NAMESPACE", and the namespaces whose Events too. */
  places?: { objects: string[]; events: string[] };
  cuts?: Cuts;
};
/** One page, from the part of a filter's range that lies between two entries. */
export type Listing = { from: number; before: number; limit: number; rollout?: number; isWhole: boolean };
export type StoredEntry = Omit<ObjectChange, 'category'> | Omit<EventEntry, 'category'>;
/** `managers` is a JSON array. */
export type Activity = Bucket & { managers: string | null };
export type Difference = Pick<ComparedObject, 'type' | 'fields' | 'moreFields'> & { object: ObjectId };

/** The store. Each call is short, so that writes never wait long behind reads. */
export type Operations = {
  open(watched: readonly Coverage[]): Opened;
  /** True if the right to write has gone to a process that watches more. */
  handOver(): boolean;
  write(entries: readonly Entry[]): void;
  addWrites(writes: readonly TargetedWrite[]): void;
  /** True when what must be kept is itself over the limit. */
  prune(retention: Retention, now: number): boolean;
  /** For a store that was never opened. It does nothing while a process holds the history. */
  pruneUnopened(maxAgeMs: number, now: number): void;
  maskUnopenedBaselines(): void;
  news(afterSeq: number | undefined): News;
  gaps(from: number, to: number): KeptGap[];
  close(): void;

  seqAt(time: number): number;
  /** Counts no further than `most`. */
  countItems(seq: number, most: number): number;
  replayStart(after: number, upTo: number, extent: Extent, most: number): number;
  /** The cluster-scoped kinds that have more objects than this. */
  bulkyKinds(most: number): KindKey[];
  stateOf(seq: number, ids: readonly ObjectId[]): ItemText[];
  stateSlice(seq: number, extent: Extent, after: number): Slice<ItemText>;
  /** Each row is the JSON of a source event with its time. */
  changeSlice(after: number, upTo: number, extent: Extent): Slice<string>;

  places(): KindNamespace[];
  formerItems(namespaces: readonly [string, Incarnation][]): FormerItem[];
  countEntries(filter: EntryFilter, step: number): Activity[];
  listEntries(filter: EntryFilter, listing: Listing): StoredEntry[];
  changedItems(filter: EntryFilter): number[];
  differences(items: readonly number[], first: number, second: number, cuts?: Cuts): Difference[];

  addBaselinePart(draft: number, json: string): void;
  saveBaseline(draft: number, info: BaselineInfo, mayReplace: boolean): boolean;
  listBaselines(): BaselineInfo[];
  /** Undefined if there is none of that name. `events` is a JSON array, and is absent after the last part. */
  baselinePart(name: string, position: number): { info: BaselineInfo; events?: string } | undefined;
  deleteBaseline(name: string): boolean;
};

/** What the worker starts with. It needs the digest key and the masking settings to mask an older file. */
export type StoreSettings = { stem?: string; secret: Uint8Array; settings: MaskingSettings };

export type Call = { id: number; name: keyof Operations; args: unknown[] };
export type Answer = { id: number; result?: unknown; fault?: Pick<StoreError, 'code' | 'message'> };

export class StoreError extends Error {
  constructor(
    readonly code: 'damaged' | 'newer' | 'pruned' | 'failed',
    message: string,
  ) {
    super(message);
  }
}
