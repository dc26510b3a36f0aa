import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate, unique } from '@/lib/k8s/collections';
import type { EdgeType } from '@/lib/k8s/edge-types';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { isRunningPod } from '@/lib/kinds/targets';
import type { Shown } from '@/lib/learn/model';
import { canSee, namedBy } from '@/lib/learn/telling/objects';
import { paragraph } from '@/lib/learn/telling/words';
import { isHub, isOldRevision, runsPods } from '@/lib/store/family';
import type { Lens, MapPlace } from '@/lib/views/map/map-view';
import { workloadGroupAround } from '@/lib/views/map/workload-groups';

/** `root` may be an owner that cannot be seen. `members` are the visible objects, without old revisions. */
export type App = { root: ObjectId; members: Summary[] };

/** An object that applications refer to, with those applications. */
export type Use = { id: ObjectId; users: ObjectId[]; types: EdgeType[]; note?: string };

/** What is being explained: a namespace with its applications, or one of them. */
export class Subject {
  readonly isNamespace: boolean;
  readonly namespace: string | null;
  readonly apps: App[];
  /** The application being explained, or undefined for a namespace. */
  readonly app: App | undefined;
  private roots?: Map<ObjectId, ObjectId>;

  constructor(
    readonly db: ClusterView,
    readonly id: ObjectId,
  ) {
    const { kindKey, namespace, name } = parseId(id);
    this.isNamespace = kindKey === NAMESPACE;
    this.namespace = this.isNamespace ? name : namespace;
    this.apps = this.isNamespace ? appsIn(db, name) : appAt(db, id);
    this.app = this.isNamespace ? undefined : this.apps[0];
  }

  /** A viewer may see inside a namespace, and not the Namespace itself. */
  get isThere(): boolean {
    const { topology } = this.db;
    if (!this.isNamespace) return this.app !== undefined;
    return topology.get(this.id) !== undefined || topology.runsIn(this.namespace).length > 0;
  }

  place(lens?: Lens): MapPlace {
    return {
      ...(this.app ? { focus: this.app.root } : { namespace: this.namespace ?? undefined }),
      ...(lens && { lens }),
    };
  }

  /** Whether finding none of these kinds here proves that there are none. */
  sees(...kinds: KindKey[]): boolean {
    return kinds.every((kind) => canSee(this.db, kind, this.namespace));
  }

  /** The application that an object is part of, if it is one of those explained. */
  rootOf(id: ObjectId): ObjectId | undefined {
    this.roots ??= new Map(
      this.apps.flatMap(({ root, members }) => [root, ...members.map((each) => each.id)].map((each) => [each, root])),
    );
    return this.roots.get(id);
  }

  /**
   * The objects that the applications refer to, most used first. Those that every pod gets, such as the root CA, are
   * left out.
   */
  uses(types: EdgeType[], ...kinds: KindKey[]): Use[] {
    const { topology } = this.db;
    const found = new Map<ObjectId, Use>();
    for (const { root, members } of this.apps) {
      for (const member of members) {
        if (member.facts.dormant && member.id !== root) continue;
        for (const type of types) {
          for (const { id, ifPresent, note } of namedBy(member, type, ...kinds)) {
            if ((ifPresent && !topology.get(id)) || (type === 'mounts' && isHub(topology, id))) continue;
            const use = getOrCreate(found, id, () => ({ id, users: [], types: [], note }));
            if (use.users.at(-1) !== root) use.users.push(root);
            if (!use.types.includes(type)) use.types.push(type);
          }
        }
      }
    }
    return [...found.values()].sort((a, b) => b.users.length - a.users.length);
  }
}

export function livePods({ members }: App): Summary[] {
  return members.filter(isRunningPod);
}

/** For a namespace in which nothing can be seen to run. `what` is such as "there are no calls". */
export function withoutApps(subject: Subject, what: string): Shown {
  return { text: paragraph(`With no application to be seen here, ${what} to show.`), place: subject.place(), lit: [] };
}

function appAround(db: ClusterView, summary: Summary): App {
  const { root, owned } = workloadGroupAround(db, summary);
  return { root, members: current(db, [db.topology.get(root) ?? [], owned].flat()) };
}

function current({ topology }: ClusterView, members: Summary[]): Summary[] {
  return members.filter((each) => !isOldRevision(topology, each));
}

function appAt(db: ClusterView, id: ObjectId): App[] {
  const { topology } = db;
  const summary = topology.get(id);
  if (summary) return [appAround(db, summary)];
  // An owner that cannot be listed is still known from the owner references of its pods and workloads.
  const { kindKey, namespace } = parseId(id);
  const owned = topology.covers(kindKey, namespace) ? [] : topology.dependents(id);
  if (!owned.some((each) => runsPods(topology, each.id) && !isOldRevision(topology, each))) return [];
  const members = unique(owned.flatMap((each) => [each, ...topology.descendants(each)]));
  return [{ root: id, members: current(db, members) }];
}

function appsIn(db: ClusterView, namespace: string): App[] {
  const { topology } = db;
  const apps = new Map<ObjectId, App>();
  const placed = new Set<Summary>();
  for (const run of topology.runsIn(namespace)) {
    for (const summary of run) {
      if (placed.has(summary) || !runsPods(topology, summary.id) || isOldRevision(topology, summary)) continue;
      const app = appAround(db, summary);
      apps.set(app.root, app);
      for (const member of app.members) placed.add(member);
    }
  }
  return [...apps.values()];
}
