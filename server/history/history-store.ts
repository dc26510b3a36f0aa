import type { StoredAcceptance } from '@/lib/analysis/acceptances/acceptances';
import type { TargetedWrite } from '@/lib/analysis/audit/write';
import type { Change } from '@/lib/analysis/changes/change';
import type { BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Incarnation } from '@/lib/k8s/scope';
import type { Coverage } from '@/lib/k8s/source-event';
import type { IncidentRecord, StoredIncident } from '@/lib/views/timeline/incidents';
import type * as Stored from './protocol';

/**
 * The database of one cluster's history and baselines. Calls take effect in order, and reject with a StoreError. Each
 * is short, so that writes never wait long behind reads. A `seq` is a change's position in the log.
 */
export type HistoryStore = BaselineStore & {
  /** The stem of its files, or its schema in PostgreSQL. Undefined for memory. */
  readonly location?: string;
  /** Connects, and takes the write lock if it is free. One process writes a history, and others read it. */
  open(watched: readonly Coverage[]): Promise<Stored.Opened>;
  /** Connects without the write lock. False if there is no history. */
  openToRead(): Promise<boolean>;
  /** True if the write lock has gone to a process that watches more of the cluster. */
  handOver(): Promise<boolean>;
  write(entries: readonly Stored.Entry[]): Promise<void>;
  addWrites(writes: readonly TargetedWrite[]): Promise<void>;
  /** True when the current state alone is over the size limit. */
  prune(retention: Stored.Retention, now: number): Promise<boolean>;
  recentChanges(afterSeq: number | undefined): Promise<Stored.RecentChanges>;
  gaps(from: number, to: number): Promise<Stored.KeptGap[]>;
  /** Resolves once the lock and the connection are released. */
  close(): Promise<void>;

  seqAt(time: number): Promise<number>;
  /** Counts no further than `most`. */
  countItems(seq: number, most: number): Promise<number>;
  replayStart(after: number, upTo: number, extent: Stored.Extent, most: number): Promise<number>;
  /** The cluster-scoped kinds that have more than `most` objects. */
  bulkyKinds(most: number): Promise<KindKey[]>;
  /** Every item that a past graph must read from the store, since the present graph may hold another value. */
  changedSince(seq: number, extent: Stored.Extent): Promise<Stored.ChangedKey[]>;
  /** The objects of that time that the next `most` changes wrote to. */
  editedAfter(seq: number, most: number): Promise<ObjectId[]>;
  stateOf(seq: number, ids: readonly ObjectId[]): Promise<Stored.ItemText[]>;
  stateSlice(seq: number, extent: Stored.Extent, after: number): Promise<Stored.Slice<Stored.ItemText>>;
  /** Each row is the JSON of a source event with its time. */
  changeSlice(after: number, upTo: number, extent: Stored.Extent): Promise<Stored.Slice<string>>;

  places(): Promise<Stored.KindNamespace[]>;
  formerItems(namespaces: readonly [string, Incarnation][]): Promise<Stored.FormerItem[]>;
  countEntries(filter: Stored.EntryFilter, step: number): Promise<Stored.Activity[]>;
  listEntries(filter: Stored.EntryFilter, listing: Stored.Listing): Promise<Stored.StoredEntry[]>;
  changedItems(filter: Stored.EntryFilter): Promise<number[]>;
  differences(items: readonly number[], from: number, to: number, cuts?: Stored.Cuts): Promise<Stored.Difference[]>;
  storedChanges(range: Stored.ChangeRange): Promise<Stored.Slice<Change>>;

  /** `open` are all that are open now. Gives those that opened, changed or closed. A reader saves nothing. */
  saveIncidents(open: readonly IncidentRecord[], now: number): Promise<IncidentRecord[]>;
  listIncidents(range: Stored.IncidentRange): Promise<StoredIncident[]>;

  listAlerts(): Promise<Stored.StoredAlert[]>;
  /** All or nothing. Rejects unless this process holds the write lock. */
  saveAlerts(saved: readonly Stored.StoredAlert[], deleted: readonly string[]): Promise<void>;
};

/** The part of a store that any process may write. */
export type BaselineStore = {
  addBaselinePart(draft: number, json: string): Promise<void>;
  saveBaseline(draft: number, info: BaselineInfo, mayReplace: boolean): Promise<boolean>;
  /** Newest first. */
  listBaselines(): Promise<BaselineInfo[]>;
  /** Undefined if no baseline has that name. `events` is a JSON array, and is absent after the last part. */
  baselinePart(name: string, position: number): Promise<{ info: BaselineInfo; events?: string } | undefined>;
  deleteBaseline(name: string): Promise<boolean>;

  /** Replaces any earlier acceptance of the finding, and drops those that have ended by `now`. */
  saveAcceptance(acceptance: StoredAcceptance, now: number): Promise<void>;
  listAcceptances(): Promise<StoredAcceptance[]>;
  deleteAcceptance(finding: string): Promise<void>;
};
