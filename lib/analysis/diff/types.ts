import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import type { Category } from '@/lib/k8s/vocabulary';

/** A side that does not set the field has no value. */
export type DiffField = { field: string; left?: Json; right?: Json };
export type DiffPair = { left: ObjectId; right: ObjectId; fields: DiffField[] };
export type Diff = { onlyLeft: ObjectId[]; onlyRight: ObjectId[]; different: DiffPair[] };

/** What was read for one side. `at` is set for a past moment and for a baseline, in RFC 3339. */
export type DiffSource = { source: string; namespace?: string; baseline?: string; at?: string };
/** `label` names only what distinguishes this side from the other. */
export type DiffSideInfo = DiffSource & { label: string };

/** Each side has a line for each image or resource. */
export type WorkloadCell = { left: string[]; right: string[]; differs: boolean };

/** A workload that both sides have. */
export type WorkloadRow = {
  left: ObjectId;
  right: ObjectId;
  image: WorkloadCell;
  replicas: WorkloadCell;
  resources: WorkloadCell;
  /** The variables, arguments, volumes, ConfigMaps and Secrets that differ. */
  config: string[];
  /** The workload's ConfigMaps and Secrets that could not be compared. */
  unseenConfig: string[];
  /** The number of differing fields that no other column covers. */
  otherFields: number;
};

export type DiffReport = Diff & {
  left: DiffSideInfo;
  right: DiffSideInfo;
  /** How many pairs of objects were compared. */
  compared: number;
  /** Workloads that differ come first. */
  workloads: WorkloadRow[];
  /** Each side's objects that the other side may or may not have, because it lacks a full list of the kind. */
  unpaired: { left: ObjectId[]; right: ObjectId[] };
  /** What could not be compared, for which `diff` exits 2. */
  unchecked: string[];
  /** Limits that are known beforehand, such as kinds that RBAC forbids. */
  notes: string[];
  categories: Record<KindKey, Category>;
};
