// The JSON about drift that pages use. It holds no Secret values and no digests.
import type { GitOpsStatus } from '@/lib/analysis/releases/gitops';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import type { Accepted, Attribution } from '@/lib/k8s/wire';
import type { Change, Excuse } from './compare/difference';
import type { DriftedPlace } from './places';
import type { IgnoreRule } from './settings';

export type DeclarationSource =
  | { type: 'file'; file: string; line: number; commit?: string; uncommitted?: true; kustomized?: true }
  | { type: 'helm'; release: string; namespace: string; revision: number; status: string; record: ObjectId }
  | { type: 'last-applied' }
  | { type: 'baseline'; name: string }
  /** No declaration is known, so only hand edits are reported, from `managedFields`. */
  | { type: 'none' };

export type FieldDifference = {
  /** `absent` (declared, and not in the cluster) and `undeclared` are about the whole object, and have no field. */
  change: Change | 'absent' | 'undeclared';
  field?: string;
  declared?: Json;
  live?: Json;
  /** The values belong to a Secret, and are omitted. */
  secret?: true;
  /** The latest writer first. A removed field has none. */
  managers: string[];
  /** The user who made the change. Set only for drift, and only with `--audit-log`. */
  audit?: Attribution;
  /** RFC 3339. A manager has one time for all its fields, so the write may have been earlier. */
  noLaterThan?: string;
  location?: { file: string; line: number };
  /** Set when `declared` is the value in this baseline. `absent` and `undeclared` then mean removed and added since. */
  baseline?: string;
};

export type FieldDrift = FieldDifference & {
  /** The finding's id. */
  id: string;
  /** A command that restores only this field. Set only if that is valid while the other fields stay drifted. */
  restore?: string;
  /** Set when a controller would undo the restore. `reason` is a whole sentence. */
  undo?: { by: string; reason: string };
  accepted?: Accepted;
};

/** `note` is a whole sentence. */
export type ShownDifference = FieldDifference & { excuse: Excuse; note: string };
export type IgnoredDifference = FieldDifference & {
  rule: IgnoreRule;
  /**
   * Set for an ignore rule of Argo CD or Flux, where `field` is a JSON pointer or jq path. Unset for `driftmap.yaml`
   * rules.
   */
  by?: { object: ObjectId; name: string; field: string };
};

export type DriftNotice = {
  code: 'blame-unavailable' | 'helm-unavailable' | 'helm-unsettled' | 'not-comparable' | 'unseen' | 'unreadable';
  message: string;
};

export type Restore = {
  /** One POSIX shell command that restores every drifted field of the object, except those in `restoreNote`. */
  restore?: string;
  /** Whole sentences on what no command restores, and what to do about it. */
  restoreNote?: string;
};

export type DriftReport = Restore & {
  id: ObjectId;
  declaration: DeclarationSource;
  /** One for each finding. */
  fields: FieldDrift[];
  shown: ShownDifference[];
  ignored: IgnoredDifference[];
  notices: DriftNotice[];
  gitOps?: GitOpsStatus;
};

export type DriftSummary = {
  /** Objects, by what they were compared against. `none` counts those with hand edits and no declaration. */
  compared: Record<DeclarationSource['type'], number>;
  /** The objects with a drift finding, sorted. */
  drifted: ObjectId[];
  ignored: { fields: number; objects: { id: ObjectId; fields: number }[] };
  notices: DriftNotice[];
};

/** The comparison of one object, from which its report and findings are made. */
export type DriftResult = Pick<DriftReport, 'declaration' | 'fields' | 'shown' | 'ignored' | keyof Restore> & {
  /** The object is declared, but its kind cannot be listed in its namespace. */
  isUnseen?: true;
  /** The object is a hook or a Job with a TTL that has run and been deleted. */
  hasRun?: true;
  /** The paths and values of `fields`, by finding id. They hold digests, so they stay on the server. */
  places?: Record<string, DriftedPlace>;
  /** Why the object could not be compared. */
  failure?: string;
};
