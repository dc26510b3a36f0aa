import type { DesiredObject, DesiredProblem } from './declaration';
import type { KindKey, KubeObject, ObjectId } from './identity';
import type { Schema } from './schema';

/** What discovery says about a kind. */
export type ResourceInfo = {
  version: string;
  /** Every served version, if discovery reported them. */
  versions?: string[];
  plural: string;
  namespaced: boolean;
  shortNames?: string[];
  categories?: string[];
};

/** As a coverage's kind: all kinds. Files that are given with `--complete` report this. */
export const EVERY_KIND = '*';

/** How much of one kind a source can see. Only `synced` proves that an object is absent. */
export type Coverage = {
  kind: KindKey;
  /** Null for the whole cluster. */
  namespace: string | null;
  /** `unavailable`: never listed successfully. `stale`: listed, but the watch broke. `removed` deletes this entry. */
  status: 'syncing' | 'synced' | 'stale' | 'forbidden' | 'unavailable' | 'removed';
  resource?: ResourceInfo;
  /** Why it is not synced. */
  message?: string;
  /** When a stale kind was last known to be current, in milliseconds. */
  staleSince?: number;
};

/** A problem with a source, worded so that a person can fix it. */
export type Problem = {
  message: string;
  fix?: string;
  /** A heading, for a problem that is no unreadable input. */
  title?: string;
};

/** The source as a whole. It is `connected` once it has announced the coverage of every kind that it knows of. */
export type Connection = { status: 'connecting' | 'connected' | 'failed'; problem?: Problem };

/** Every event that a source can emit. Consumers do not know which type of source emitted it. */
export type SourceEvent =
  | { type: 'upsert'; object: KubeObject }
  /** With a uid, the object is deleted only if its uid matches. */
  | { type: 'delete'; id: ObjectId; uid?: string }
  | { type: 'coverage'; coverage: Coverage }
  | { type: 'connection'; connection: Connection }
  /** A part of the input that could not be read, such as one bad file. The rest still loads. */
  | { type: 'unreadable'; problem: Problem }
  /** What changed in `--desired`, already redacted. `problems` replaces the earlier ones. */
  | { type: 'desired'; changed: DesiredObject[]; removed: ObjectId[]; problems: DesiredProblem[] }
  /** The cluster's own schema for one API version. */
  | { type: 'schema'; apiVersion: string; schema: Schema };
