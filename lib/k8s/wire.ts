// The JSON that the HTTP API and the CLI promise. Fields may be added; none may change or go.
import type { ShownField } from './changes/shown-fields';
import type { EdgeType } from './edge-types';
import type { Identity, ObjectId } from './identity';
import type { Json } from './json';
import type { Category, Presence, Severity, State } from './vocabulary';

export type StatusGap = { specField: string; wanted: Json; statusField: string; observed: Json };

export type Node = Identity & {
  id: ObjectId;
  category: Category;
  presence: Presence;
  state: State;
  reason?: string;
  gaps?: StatusGap[];
  /** When the state began, where the object says (RFC 3339). */
  since?: string;
  /** One line on what the object is, such as "3/5 ready". */
  summary?: string;
};

/** `from` holds the declaration; only `owns` runs the other way, from owner to dependent. */
export type Edge = {
  from: ObjectId;
  to: ObjectId;
  type: EdgeType;
  field: string;
  inferred?: true;
  /** The target may be absent without causing a fault. */
  optional?: true;
  /** The entry of a ConfigMap or Secret that is used. */
  key?: string;
  /** A few words of detail: a container, a host and path, a weight. */
  note?: string;
  /** On a call that cannot succeed. Only maps and diagrams have it. */
  broken?: { reason: string; severity: Severity };
};

/** `name` is the authenticated user, and `as` is the user that they impersonated. */
export type AuditUser = { name: string; as?: string };

/** Who made a write, according to the audit log. Several users are listed if a request from each of them matches. */
export type Attribution = {
  users: AuditUser[];
  /** The writer may also be someone whose request predates the available audit log. */
  orEarlier?: true;
};

export type LoopEvidence = {
  count: number;
  /** The mean time between `steps`. */
  periodMs: number;
  /** The latest ones, oldest first. `at` is RFC 3339. A long value is cut short, and a removed field has none. */
  steps: { at: string; value?: Json; manager?: string; subresource?: string; audit?: Attribution }[];
};

/** An object or fields that a finding depends on: changing them could cause the finding. */
export type FindingEvidence = {
  /** The object may be absent, such as a Service that was deleted. */
  object: ObjectId;
  /** Prefixes of field paths, such as `spec.ports`. Without them: any field of its spec or data, its creation or deletion. */
  fields?: string[];
};

/** A change that may have caused an incident. */
export type Suspect = {
  object: ObjectId;
  /** RFC 3339. */
  at: string;
  type: 'created' | 'changed' | 'deleted';
  /** The paths of the fields that it changed, those that explain the incident first. */
  fields: string[];
  managers: string[];
  /** Why it is suspected. */
  why: string;
  /** Who did what: "kubectl-edit removed key mode from ConfigMap settings". */
  summary: string;
  /** Each of `fields` with both its values. */
  values: ShownField[];
  /** The change is known only from `managedFields`, which hold no earlier values and only a manager's latest time. */
  fromManagedFields?: true;
  /** With `--audit-log`. */
  audit?: Attribution;
  /** The release that made it, with Helm's revision or the commit where that is known. */
  release?: { id: ObjectId; revision?: string };
  /** One command for a POSIX shell that undoes it. */
  undo?: string;
};

/** A person's decision that a finding is known. */
export type Accepted = {
  reason: string;
  by?: string;
  /** RFC 3339, or a date, which lasts to the end of that day in UTC. */
  until?: string;
  /** When the finding was accepted in the dashboard (RFC 3339). Absent for an acceptance from `driftmap.yaml`. */
  at?: string;
};

export type Finding = {
  /** Stable for as long as the finding holds. */
  id: string;
  rule: string;
  severity: Severity;
  object: ObjectId;
  message: string;
  field?: string;
  declared?: Json;
  live?: Json;
  managers?: string[];
  /** On drift, with `--audit-log`. */
  audit?: Attribution;
  related?: ObjectId[];
  /** On a hazard: the objects that it depends on, most relevant first. */
  evidence?: FindingEvidence[];
  /** RFC 3339. */
  since?: string;
  /** On drift from `--desired`: where the field or object is declared. */
  location?: { file: string; line: number };
  /** On drift: one command for a POSIX shell that restores every drifted field of the object, but for those in `restoreNote`. */
  restore?: string;
  /** On drift: what no command restores in the object, such as a masked credential, and what to do about it. */
  restoreNote?: string;
  /** On drift from a file, in `check -o json`: a patch for `git apply` that adopts the object's live values. */
  adopt?: string;
  /** With `adopt`: why the patch leaves this finding out, or how the patch must be applied. */
  adoptNote?: string;
  /** An accepted finding needs no attention, and fails no check. */
  accepted?: Accepted;
  /** On a fight, revert, recreation, hot-loop or flapping. */
  loop?: LoopEvidence;
  /** On a symptom: the id of the finding that is its root cause. */
  cause?: string;
  /** On a symptom that is tied to its cause only by an inferred call. */
  inferred?: true;
  /** On the finding that stands for an incident, likeliest first. Empty if no change explains it. */
  suspects?: Suspect[];
  /** The finding is about a weak or missing safeguard, not a current fault. Its severity is `info`. */
  posture?: true;
};
