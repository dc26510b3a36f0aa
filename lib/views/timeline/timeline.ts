// The JSON of the timeline's routes. Times are in milliseconds, as in the stream's `coverage`.
import type { RevisionOutcome } from '@/lib/analysis/releases/attempts';
import type { ShownField } from '@/lib/k8s/changes/shown-fields';
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Problem } from '@/lib/k8s/source-event';
import type { Category, State } from '@/lib/k8s/vocabulary';
import type { Attribution } from '@/lib/k8s/wire';

/** A time that was not watched. Changes made in it are recorded at its end, with `foundLater`. */
export type Unwatched = {
  from: number;
  /** Absent while the gap lasts. */
  to?: number;
  /**
   * `stopped`: Driftmap was not running. `stale`: watches were broken. `unwritten`: history could not be written.
   * `unlisted`: kinds were forbidden, unavailable, or watched only in some namespaces.
   */
  reason: 'stopped' | 'stale' | 'unwritten' | 'unlisted';
  /** For `stale` and `unlisted`, the affected kinds. Other kinds were watched. */
  kinds?: KindKey[];
  /** For `unlisted`, the namespaces in which those kinds were still watched. */
  except?: string[];
};

/** `degraded` counts the changes into that state, and `warnings` the Events of that type. */
export type Bucket = { from: number; changes: number; degraded: number; events: number; warnings: number };

/** `GET /api/v1/timeline` */
export type Timeline = {
  /** The times that `at=` accepts. */
  window: { from: number; to: number };
  gaps: Unwatched[];
  /** The width of each bucket. Buckets start at multiples of it, so they do not shift as time passes. */
  step: number;
  buckets: Bucket[];
  /** The field managers that wrote in this range, the busiest first. */
  managers: string[];
};

type Fields = { fields: ShownField[]; /** How many are left out. */ moreFields?: number };

type Entry = {
  /** Increases with time. */
  id: number;
  at: number;
  /** For an Event, the object that it is about. */
  object: ObjectId;
  category: Category;
  /** The change happened in a gap, no later than `at`. */
  foundLater?: true;
};

export type Rollout = {
  /** The entries folded into this one. `changes?rollout=ID` lists them. */
  entries: number;
  lastAt: number;
  /** The workload's state after the last folded entry. */
  state?: State;
  /**
   * The rollout has not finished, and its workload or pods became degraded. For a revision: one of its rollouts failed.
   */
  failed?: true;
};

export type ObjectChange = Entry &
  Fields & {
    /** `recreated`: the name now belongs to another object. */
    type: 'created' | 'changed' | 'recreated' | 'deleted';
    managers: string[];
    /** With `--audit-log`. */
    audit?: Attribution;
    /** By the object's own spec and status. A created object has no `before`, and a deleted one no `after`. */
    state: { before?: State; after?: State };
    /** On the change to a pod template that began a rollout, and on a revision that changed something. */
    rollout?: Rollout;
    /**
     * With `reactions=folded`: how many reactions this change caused. `changes?reactions=folded&rollout=ID` lists them.
     */
    reactions?: number;
    /** `object` is a release, and this entry is one revision of it. A Helm uninstall has no name. */
    revision?: { name?: string; outcome: RevisionOutcome };
  };

export type EventEntry = Entry & {
  type: 'event';
  warning: boolean;
  reason: string;
  message: string;
  count: number;
  reporter?: string;
};

export type TimelineEntry = ObjectChange | EventEntry;

/** `GET /api/v1/changes`, newest first. With `next`, there are older ones: ask again with `before=NEXT`. */
export type ChangePage = {
  entries: TimelineEntry[];
  /** The gaps of the whole range, repeated on each page. */
  gaps: Unwatched[];
  next?: number;
};

export type ComparedObject = Fields & {
  object: ObjectId;
  category: Category;
  /** `changed` with no fields means that the object's state changed because of its neighbours, or with time. */
  type: 'added' | 'removed' | 'changed' | 'recreated';
  /** As the map showed them at the two moments. */
  state: { before?: State; after?: State };
};

/** `GET /api/v1/compare`, by id. With `next`, there are more: ask again with `after=NEXT`. */
export type Comparison = {
  from: number;
  to: number;
  counts: Record<ComparedObject['type'], number>;
  objects: ComparedObject[];
  /** The gaps between the two moments, or around either. */
  gaps: Unwatched[];
  next?: ObjectId;
};

/** In the stream's `coverage`, when the source has a history. */
export type HistoryStatus = {
  /** The start of the window. Absent until the first sync is stored. */
  from?: number;
  /** The end of the window when this was sent. */
  to: number;
  /** Changes whenever the screen's namespace may have new entries, as a signal to refetch them. */
  revision: number;
  /** Why history is not being kept, or what was lost. It is also listed in `unreadable`. */
  problem?: Problem;
};

/** In the stream's `coverage`, when the screen shows a past time. */
export type PastStatus = {
  at: number;
  /** The time was not watched, so the screen shows what was last known. */
  gap?: Unwatched;
};

/** What the stream's `coverage` holds besides the source's status. In the past, its `now` is `past.at`. */
export type TimeStatus = { history?: HistoryStatus; past?: PastStatus };
