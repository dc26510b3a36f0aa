import type { EdgeType } from '@/lib/k8s/edge-types';
import type { ObjectEvent } from '@/lib/k8s/events';
import type { Field } from '@/lib/k8s/field';
import type { Identity, KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Labels, Selector } from '@/lib/k8s/selector';
import type { Category, Presence, State } from '@/lib/k8s/vocabulary';
import type { Edge, Finding } from '@/lib/k8s/wire';
import type { Facts } from './facts';
import type { Health } from './health';

/** Everything Driftmap knows about one kind. */
export type KindDefinition = {
  key: KindKey;
  category: Category;
  /** The category is only the default, which the kind's CRD may improve on: ask `ClusterView.category`. */
  uncategorized?: true;
  namespaced: boolean;
  /** The resource's name in the API, where it is not the plain lower-case plural of the kind. */
  plural?: string;
  shortNames?: readonly string[];
  /** The kind's role on the map. Without one, it is drawn as a dependency of applications. */
  role?: Role;
  /** Not an API object: it exists only because other objects refer to it, like an RBAC User. */
  implied?: true;
  /** Used by so much that it would join everything to everything: a Node, the default ServiceAccount. */
  isHub?: (identity: Identity) => boolean;
  relationships?: readonly Relationship[];
  /** Spec against status, from the object alone. A kind with neither this nor `healthInContext` is static. */
  health?: (object: Field) => Health;
  /** Refines health using related objects or the current time. Undefined keeps the object's own health. */
  healthInContext?: (subject: Summary, ctx: RuleContext) => Health | undefined;
  /** What `driftmap.yaml` allows before an object is stalled, in milliseconds: for this kind, and for every kind. */
  stalledAfter?: { kind?: number; general?: number };
  /** Findings particular to this kind. Missing objects and keys are found for every kind. */
  check?: (subject: Summary, ctx: RuleContext) => LocalFinding[];
  /** The line on its card: "3/5 ready". */
  describe?: (object: Field) => string | undefined;
  facts?: (object: Field) => Facts;
  /** What the inspector lists about it, such as a pod's containers. */
  details?: (subject: Summary, ctx: RuleContext) => DetailSection[];
};

/** In the map's order, left to right. `bookkeeping` (EndpointSlices, revisions) shows only in focus or its lens. */
export type Role = 'gateway' | 'route' | 'service' | 'policy' | 'workload' | 'pod' | 'bookkeeping';

export type DetailSection = {
  title: string;
  rows: { label: string; value: string; state?: State }[];
  /** The section is long and rarely needed, so it starts collapsed, below the others. */
  folded?: true;
};

/** One row of the relationship table, from which edges, the hierarchy's diagrams and the docs are all made. */
export type Relationship = {
  type: EdgeType;
  /** The kinds it can end at; empty for any. */
  to: readonly KindKey[];
  /** Where it is declared, for the docs, such as "`spec.selector`". */
  declaredBy: string;
} & (
  | {
      /** Read from the object alone and indexed both ways. Prefer this. */
      declared: (object: Field, self: Identity) => Target[];
    }
  | {
      /**
       * For edges that are numerous or depend on other objects, and so are computed on demand. A string names an edge
       * provider.
       */
      computed: ((subject: Summary, ctx: RuleContext) => (NamedTarget | TargetSet)[]) | string;
      /** Whether all targets are in the subject's namespace, so that a query about another namespace can skip them. */
      isLocal?: (subject: Summary) => boolean;
    }
);

type TargetBase = Pick<Edge, 'field' | 'inferred' | 'note'>;
/** A set of targets that many subjects may share. It is listed once for all subjects that give the same `name`. */
export type TargetSet = TargetBase & {
  kind: KindKey;
  /** Must identify the set exactly: "pods with app=web in shop". */
  name: string;
  members(): Summary[];
};
export type NamedTarget = TargetBase &
  Pick<Edge, 'optional' | 'key'> & {
    id: ObjectId;
    /** A guess that makes an edge only if the object is there. */
    ifPresent?: true;
    /** An equally valid target. The reference is reported as missing only if both are absent. */
    alternative?: ObjectId;
  };
/** A null namespace searches them all. */
export type SelectedTarget = TargetBase & {
  kind: KindKey;
  namespace: string | null;
  selector: Selector;
  /** Skips dormant objects, as a Service skips finished pods. */
  skipsDormant?: true;
};
export type Target = NamedTarget | SelectedTarget;
export type Reference = Target & { type: EdgeType };

/** What a rule's context and the topology both offer. */
export type Lookups = Pick<RuleContext, 'get' | 'list' | 'targets'>;

export type OwnerReference = { kind: KindKey; name: string; uid?: string; controller: boolean };

/** The small part of an object that the graph keeps parsed. It is a pure function of the object. */
export type Summary = Identity & {
  id: ObjectId;
  kindKey: KindKey;
  uid?: string;
  createdAt?: number;
  /** False for a manifest that never reached a cluster. */
  applied: boolean;
  labels: Labels;
  owners: readonly OwnerReference[];
  references: readonly Reference[];
  /** From the object alone; `ClusterView.health` takes its neighbours into account. */
  health: Health;
  line?: string;
  facts: Facts;
};

export type LocalFinding = Omit<Finding, 'id' | 'object' | 'cause'>;

/**
 * What a rule may read besides its subject. Results are limited to the viewer's scope, and their order is
 * deterministic. Reads are tracked, so the rule runs again when a result changes.
 */
export type RuleContext = {
  /** Whether the source delivers heartbeats, such as Lease renewals. If not, an old renewal time proves nothing. */
  readonly seesHeartbeats: boolean;
  get(id: ObjectId): Summary | undefined;
  /** Parses the whole object: fine for a few, too slow for every pod. Use `facts` there. */
  body(id: ObjectId): Field;
  presence(id: ObjectId): Presence;
  /** Whether the kind is fully listed in the namespace, so that an object which is not found does not exist. */
  covers(kind: KindKey, namespace: string | null): boolean;
  /** A null namespace means all. */
  list(kind: KindKey, namespace: string | null, selector?: Selector): Summary[];
  /** The workloads whose pod templates the selector matches. */
  listByTemplate(kind: KindKey, namespace: string | null, selector: Selector): Summary[];
  /** The existing objects that one of the subject's references resolves to. */
  targets(reference: Target): Summary[];
  /** The objects that name this one in a declared reference. */
  referrers(id: ObjectId): Summary[];
  owners(summary: Summary): Summary[];
  /** Everything that the subject owns, however indirectly. */
  descendants(): Summary[];
  /** Newest first. */
  events(summary: Summary): ObjectEvent[];
  /** Whether that time has come. If it has not, the rule runs again when it does. */
  reached(time: number): boolean;
};
