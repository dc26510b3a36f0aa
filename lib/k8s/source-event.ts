import type { DesiredObject, DesiredProblem } from './declaration';
import type { KindKey, KubeObject, ObjectId } from './identity';
import type { Schema } from './schema';

/** What discovery says about a kind. */
export type ResourceInfo = {
  version: string;
  /** Every version that is served, where discovery has told. */
  versions?: string[];
  plural: string;
  namespaced: boolean;
  shortNames?: string[];
  categories?: string[];
};

/** In a coverage: every kind, as files given with `--complete` claim. */
export const EVERY_KIND = '*';

/** How much of one kind a source can see. Only `synced` proves that an object is absent. */
export type Coverage = {
  kind: KindKey;
  /** Null for the whole cluster. */
  namespace: string | null;
  /** `unavailable`: it could never be listed. `stale`: it was, but the watch broke. `removed` forgets this entry. */
  status: 'syncing' | 'synced' | 'stale' | 'forbidden' | 'unavailable' | 'removed';
  resource?: ResourceInfo;
  /** Why it is not synced. */
  message?: string;
  /** When a stale kind was last known to be current, in milliseconds. */
  staleSince?: number;
};

/** Something wrong with a source, said so that a person can mend it. */
export type Problem = {
  message: string;
  fix?: string;
  /** A heading, for a problem that is no unreadable input. */
  title?: string;
};

/** The source as a whole. It is `connected` once it has announced the coverage of every kind that it knows of. */
export type Connection = { status: 'connecting' | 'connected' | 'failed'; problem?: Problem };

/** All that a source can say. Nothing downstream knows which source it has. */
export type SourceEvent =
  | { type: 'upsert'; object: KubeObject }
  /** With a uid, only that incarnation is deleted. */
  | { type: 'delete'; id: ObjectId; uid?: string }
  | { type: 'coverage'; coverage: Coverage }
  | { type: 'connection'; connection: Connection }
  /** A part of the input that could not be read, such as one bad file. The rest still loads. */
  | { type: 'unreadable'; problem: Problem }
  /** What changed in `--desired`, already redacted. `problems` replaces the earlier ones. */
  | { type: 'desired'; changed: DesiredObject[]; removed: ObjectId[]; problems: DesiredProblem[] }
  /** The cluster's own schema for one API version. */
  | { type: 'schema'; apiVersion: string; schema: Schema };
