// What pages, routes and reports are told about controllers. It is plain JSON.
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Node } from '@/lib/k8s/wire';
import type { Part } from './index/cohorts';

/** A `writer` is a manager that nothing shows to reconcile. It may be a script. */
export const CONTROLLER_TYPES = ['operator', 'gitops', 'built-in', 'writer'] as const;
export type ControllerType = (typeof CONTROLLER_TYPES)[number];

export type Evidence = 'managers' | 'owners' | 'leases' | 'events' | 'rbac' | 'pods' | 'kind';

/** `evidence` is a clause, such as "Lease kube-scheduler is being renewed". `witness` is where to look. */
export type Liveness = { state: 'alive' | 'down' | 'unknown'; evidence: string; witness?: ObjectId };

export type KindWritten = {
  kind: KindKey;
  objects: number;
  parts: Part[];
  /** `managedFields` does not name it: it follows from the kind, the owner or RBAC. */
  inferred?: true;
};

export type ControllerSummary = {
  /** Unique, where two names need not be. */
  key: string;
  name: string;
  type: ControllerType;
  /** The names under which it writes. */
  managers: string[];
  foundBy: Evidence[];
  /** Always an inference, for the reason in `workloadEvidence`. Several are replicas, or equally likely. */
  workloads: Node[];
  workloadEvidence?: string;
  /** The process that a built-in controller is part of. */
  process?: string;
  /** A ServiceAccount, User or Group. It is inferred too. */
  identity?: Node;
  leases: Node[];
  /** Those of the custom kinds that it reconciles. */
  definitions: Node[];
  liveness: Liveness;
  /** The most objects first. */
  writes: KindWritten[];
  objects: number;
  /** Of the objects whose status it answers for, those that have a gap, or are progressing or degraded. */
  diverging: { total: number; worst: Node[] };
  /** Over the last five minutes. Undefined where no write has been watched, as in files. */
  writesPerMinute?: number;
  loops: { object: Node; rule: string; message: string }[];
};

export type Right = {
  /** As kubectl spells it: `deployments.apps`, `pods/status`, `*.*`. */
  resource: string;
  verbs: string[];
  /** Null for the whole cluster. */
  namespaces: string[] | null;
  /** Where it is limited to objects of these names. */
  names?: string[];
  bindings: ObjectId[];
  /** The kinds that it covers and that the controller has been seen to write. */
  seen: KindKey[];
};

export type ControllerReach = {
  /** What RBAC lets it write. */
  rights: Right[];
  /** Clauses, such as "read Secrets in every namespace". */
  risks: { risk: string; binding: ObjectId }[];
  /** A sentence on why it may be able to do more. */
  caveat?: string;
};

export type ControllerDetail = {
  /** By kind, from a few objects of each. */
  fields: Record<KindKey, { paths: string[]; examples: Node[] }>;
  /** Undefined where its identity is not known. */
  reach?: ControllerReach;
};

export type Controller = ControllerSummary & ControllerDetail;
