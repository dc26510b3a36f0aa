// The JSON about controllers that pages, routes and reports use.
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Node } from '@/lib/k8s/wire';
import type { Part } from './index/cohorts';

/** A `writer` is a field manager with no sign of being a controller, such as a script. */
export const CONTROLLER_TYPES = ['operator', 'gitops', 'built-in', 'writer'] as const;
export type ControllerType = (typeof CONTROLLER_TYPES)[number];

export type Evidence = 'managers' | 'owners' | 'leases' | 'events' | 'rbac' | 'pods' | 'kind';

/** `evidence` is a clause, such as "Lease kube-scheduler is being renewed". `witness` is the object that shows it. */
export type Liveness = { state: 'alive' | 'down' | 'unknown'; evidence: string; witness?: ObjectId };

export type KindWritten = {
  kind: KindKey;
  objects: number;
  parts: Part[];
  /** Inferred from the kind, the owner or RBAC, because `managedFields` does not name the controller. */
  inferred?: true;
};

export type ControllerSummary = {
  /** Unique, unlike `name`. */
  key: string;
  name: string;
  type: ControllerType;
  /** The controller's field manager names. */
  managers: string[];
  foundBy: Evidence[];
  /**
   * Always inferred, for the reason in `workloadEvidence`. Several workloads are replicas, or equally likely matches.
   */
  workloads: Node[];
  workloadEvidence?: string;
  /** The process that a built-in controller is part of. */
  process?: string;
  /** The inferred ServiceAccount, User or Group. */
  identity?: Node;
  leases: Node[];
  /** The CRDs of the kinds that the controller reconciles. */
  definitions: Node[];
  liveness: Liveness;
  /** Sorted by number of objects, highest first. */
  writes: KindWritten[];
  objects: number;
  /**
   * The objects whose status the controller writes, and that are progressing, degraded or short of their desired state.
   */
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
  /** The rule's `resourceNames`, if it has any. */
  names?: string[];
  bindings: ObjectId[];
  /** The kinds under this right that the controller has been seen to write. */
  seen: KindKey[];
};

export type ControllerReach = {
  /** What RBAC lets the controller write. */
  rights: Right[];
  /** Clauses, such as "read Secrets in every namespace". */
  risks: { risk: string; binding: ObjectId }[];
  /** A sentence on why the controller may have more rights than are listed. */
  caveat?: string;
};

export type ControllerDetail = {
  /** By kind, from a few objects of each. */
  fields: Record<KindKey, { paths: string[]; examples: Node[] }>;
  /** Undefined if the controller's identity is unknown. */
  reach?: ControllerReach;
};

export type Controller = ControllerSummary & ControllerDetail;
