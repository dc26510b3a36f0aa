// What pages are told about drift. It is plain JSON, with no Secret value and no digest.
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
  /** Only hand edits can be told, from `managedFields`. */
  | { type: 'none' };

export type FieldDifference = {
  /** `absent` (declared, and not in the cluster) and `undeclared` are about the whole object, and have no field. */
  change: Change | 'absent' | 'undeclared';
  field?: string;
  declared?: Json;
  live?: Json;
  /** The values are a Secret's, and are left out. */
  secret?: true;
  /** The latest writer first. A removed field has none. */
  managers: string[];
  /** On drift, with `--audit-log`. */
  audit?: Attribution;
  /** RFC 3339. A manager has one time for all its fields, so the write may have been earlier. */
  noLaterThan?: string;
  location?: { file: string; line: number };
  /** Set when `declared` is the value in this baseline. `absent` and `undeclared` then mean removed and added since. */
  baseline?: string;
};

export type FieldDrift = FieldDifference & {
  /** The id of its finding. */
  id: string;
  /** A command for this field alone, where that works whatever else has drifted. */
  restore?: string;
  /** Set when a controller would undo the restore. `reason` is a whole sentence. */
  undo?: { by: string; reason: string };
  accepted?: Accepted;
};

/** `note` is a whole sentence. */
export type ShownDifference = FieldDifference & { excuse: Excuse; note: string };
export type IgnoredDifference = FieldDifference & {
  rule: IgnoreRule;
  /** Set for a rule of Argo CD's or Flux's, whose `field` is then a JSON pointer or a jq path. Others are in `driftmap.yaml`. */
  by?: { object: ObjectId; name: string; field: string };
};

export type DriftNotice = {
  code: 'blame-unavailable' | 'helm-unavailable' | 'helm-unsettled' | 'not-comparable' | 'unseen' | 'unreadable';
  message: string;
};

export type Restore = {
  /** One command for a POSIX shell that restores every drifted field of the object, but for those in `restoreNote`. */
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
  /** It is declared, and its kind cannot be seen there. */
  isUnseen?: true;
  /** It is declared to run once and go, and has gone. */
  hasRun?: true;
  /** Of `fields`, by id. They hold digests, and stay on the server. */
  places?: Record<string, DriftedPlace>;
  /** Why it could not be compared. */
  failure?: string;
};
