import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Identity } from '@/lib/api/account';
import { getOrCreate } from '@/lib/k8s/collections';
import { objectId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, GROUP, NAMESPACE, ROLE, ROLE_BINDING, USER } from '@/lib/k8s/kind-keys';
import { EVERYTHING, type Incarnation } from '@/lib/k8s/scope';
import type { Summary } from '@/lib/kinds/definition';
import type { GraphChange } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';
import { namespaceNames } from '@/lib/views/tallies';
import type { Engine } from '@/server/engine/engine';
import type { KindNamespace } from '@/server/history/protocol';
import { incarnationOf } from './incarnations';
import type { Ground, Resource } from './survey';

const BINDINGS = [ROLE_BINDING, CLUSTER_ROLE_BINDING];
const RBAC = [ROLE, CLUSTER_ROLE, ...BINDINGS];

/**
 * Uses Driftmap's own view of the cluster to choose the kinds and namespaces for a viewer's access reviews, and when to
 * repeat them.
 */
export class RbacProbeTargets {
  private readonly kinds = new Map<KindKey, Resource>();
  private namespaces = new Map<string, Set<KindKey>>();
  /** The targets that are the same for all viewers. Undefined once invalidated. */
  private shared?: Omit<Ground, 'bound'>;
  /** The creation time last given for each namespace whose Namespace object could not be read. */
  private readonly estimates = new Map<string, number>();

  constructor(private readonly engine: Pick<Engine, 'readStates'>) {}

  /** Whether all roles and bindings are watched, so that any RBAC change would be seen. */
  get isRbacWatched(): boolean {
    const { topology } = this.engine.readStates(EVERYTHING);
    return RBAC.every((kind) => topology.covers(kind, null));
  }

  /** Adds kinds and namespaces whose objects exist only in history. */
  remember(places: readonly KindNamespace[]): void {
    for (const { kind, namespace } of places) getOrCreate(this.namespaces, namespace, () => new Set()).add(kind);
    this.shared = undefined;
  }

  incarnationOf(namespace: string): Incarnation {
    const incarnation = incarnationOf(this.engine.readStates(EVERYTHING).topology, namespace);
    if (incarnation.uid === undefined) this.estimates.set(namespace, incarnation.createdAt);
    else this.estimates.delete(namespace);
    return incarnation;
  }

  /**
   * True if the change needs new access reviews: a new kind or namespace, a kind's first object in a namespace, or a
   * change of the oldest object that dates a namespace.
   */
  notice(change: GraphChange): boolean {
    if (change.type === 'coverage') this.shared = undefined;
    if (change.type !== 'object') return change.type === 'coverage' && !this.kinds.has(change.kind);
    const summary = change.after ?? change.before;
    if (summary === undefined || (change.before && change.after)) return false;
    const { kindKey, namespace } = summary;
    const isNew = namespace === null ? kindKey === NAMESPACE : !this.namespaces.get(namespace)?.has(kindKey);
    if (isNew) this.shared = undefined;
    const isOldest = (summary.createdAt ?? Infinity) <= (this.estimates.get(namespace ?? '') ?? -Infinity);
    return isOldest || (isNew && change.after !== undefined);
  }

  groundOf(identity: Identity): Ground {
    const db = this.engine.readStates(EVERYTHING);
    const bound = new Set(bindingsOf(identity, db.topology).flatMap(({ namespace }) => namespace ?? []));
    return { ...(this.shared ??= this.chart(db)), bound };
  }

  /** The namespaces in which these changed roles and bindings affect the viewer. Null means cluster-wide. */
  placesTouched(identity: Identity, changed: readonly Summary[]): Set<string | null> {
    const subjects = subjectsOf(identity);
    const ids = new Set(changed.map(({ id }) => id));
    const bindings = [
      ...changed.filter((each) => names(each, subjects)),
      ...bindingsOf(identity, this.engine.readStates(EVERYTHING).topology).filter((binding) => names(binding, ids)),
    ];
    return new Set(bindings.map(({ namespace }) => namespace));
  }

  private chart(db: ClusterView): Omit<Ground, 'bound'> {
    const { topology, counts } = db;
    const names = new Set(namespaceNames(db));
    for (const { kind, namespace, resource } of topology.coverage()) {
      if (resource) this.kinds.set(kind, resource);
      if (namespace !== null) names.add(namespace);
    }
    const known = this.namespaces;
    this.namespaces = new Map([...names].map((name) => [name, known.get(name) ?? new Set()]));
    for (const [name, held] of this.namespaces) for (const kind of counts.get(name)?.keys() ?? []) held.add(kind);
    const blind = new Set([...names].filter((name) => !topology.covers(ROLE_BINDING, name)));
    return { kinds: this.kinds, namespaces: this.namespaces, blind };
  }
}

/** The role or binding that has changed, before and after. */
export function rbacIn(change: GraphChange): Summary[] {
  if (change.type !== 'object' || !RBAC.includes((change.after ?? change.before)?.kindKey ?? '')) return [];
  return [change.before, change.after].filter((summary) => summary !== undefined);
}

function subjectsOf({ user, groups }: Identity): Set<ObjectId> {
  return new Set([objectId(USER, null, user), ...groups.map((group) => objectId(GROUP, null, group))]);
}

function bindingsOf(identity: Identity, topology: Topology): Summary[] {
  return [...subjectsOf(identity)]
    .flatMap((subject) => topology.referrers(subject))
    .filter(({ kindKey }) => BINDINGS.includes(kindKey));
}

function names({ references }: Summary, ids: ReadonlySet<ObjectId>): boolean {
  return references.some((reference) => 'id' in reference && ids.has(reference.id));
}
