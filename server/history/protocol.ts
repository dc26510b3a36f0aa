// The values that pass to and from a HistoryStore.
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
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
  /** Read back from the graph after a gap, and not from a watch event. */
  restated?: true;
};

/**
 * Between `begin` and `caught-up` every item that exists is sent, and those that are not have gone. `isFirstList` says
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
export type RecentChanges = { since?: number; watched?: number; seq: number; places: KindNamespace[] };

/** Undefined for all of them. */
export type Namespaces = readonly string[] | undefined;
/** A part of the cluster: some namespaces, with what is cluster-scoped but for the kinds in `without`. */
export type Extent = { namespaces: readonly string[]; without: readonly KindKey[] } | undefined;
/** `next` is where the next slice begins, if there may be one. */
export type Slice<Row> = { rows: Row[]; next?: number };
/** An item at some time, unparsed. Without `json` it was not there. */
export type ItemText = { key: string; json?: string };
/** `isNew`: the item was first stored after the time that was asked about. */
export type ChangedKey = { key: string; isNew: boolean };

/** A `seq` that no change has. */
export const NEVER = Number.MAX_SAFE_INTEGER;
/** An item that held objects of an earlier namespace, with these `uids`, up to but not including the change `until`. */
export type FormerItem = { item: number; key: ObjectId; kind: KindKey; uids: string[]; until: number };
/** Items with their `until`, before which the viewer sees nothing of them. */
export type Cuts = [item: number, until: number][];

/** `record` is the deletion of one of Helm's records, which is no entry of the timeline. */
export type ChangeType = ObjectChange['type'] | 'event' | 'warning' | 'record';

export type EntryFilter = Pick<TimelineFilter, 'namespace' | 'object' | 'manager' | 'events'> & {
  after: number;
  upTo: number;
  kinds?: KindKey[];
  /** Objects whose changes count as those of `object`. */
  used?: ObjectId[];
  /** What a viewer may see: objects as "KIND NAMESPACE", and the namespaces whose Events too. */
  places?: { objects: string[]; events: string[] };
  cuts?: Cuts;
};
/** One page, from the part of a filter's range that lies between two entries. */
export type Listing = {
  from: number;
  before: number;
  limit: number;
  rollout?: number;
  isWhole: boolean;
  foldsReactions?: boolean;
};
export type ChangeRange = { after: number; upTo: number; extent?: Extent; onlyFoundLater?: boolean };
/** `before` is the id below which a page begins. */
export type IncidentRange = { from: number; to: number; id?: number; before?: number; limit: number };
export type StoredEntry = Omit<ObjectChange, 'category'> | Omit<EventEntry, 'category'>;
/** `managers` is a JSON array. */
export type Activity = Bucket & { managers: string | null };
export type Difference = Pick<ComparedObject, 'type' | 'fields' | 'moreFields'> & { object: ObjectId };

/** What the notifier remembers of one alert, so that the next writer does not send it again. */
export type StoredAlert = { key: string; json: string };

export class StoreError extends Error {
  constructor(
    readonly code: 'damaged' | 'newer' | 'pruned' | 'failed',
    message: string,
  ) {
    super(message);
  }
}
