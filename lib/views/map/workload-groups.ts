import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { MultiMap } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NODE, POD, REPLICA_SET } from '@/lib/k8s/kind-keys';
import { matches } from '@/lib/k8s/selector';
import { SelectorIndex } from '@/lib/k8s/selector-index';
import type { Edge } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { isHub, roleOf, runsPods, topOf } from '@/lib/store/family';
import type { Topology } from '@/lib/store/topology';

/** A top-level workload, what it owns, and the `parts` that only it uses. */
export type WorkloadGroup = { root: ObjectId; owned: Summary[]; parts: ObjectId[] };

export function membersOf({ root, owned, parts }: WorkloadGroup): ObjectId[] {
  return [root, ...owned.map(({ id }) => id), ...parts];
}

/** Enough to reach a Role from a pod: ServiceAccount, binding, Role. */
const MOST_HOPS = 3;

/**
 * Selector edges end at pods. For a workload without pods (a manifest, or one scaled to zero), these edges stand in for
 * those that its pods would have.
 */
export function templateEdges(topology: Topology, objects: readonly Summary[], workloads = objects): Edge[] {
  const isIdle = (summary: Summary): boolean =>
    summary.facts.templateLabels !== undefined &&
    !topology.owners(summary).some(({ facts }) => facts.templateLabels) &&
    !topology.hasDescendant(summary, POD);
  const idle = workloads.filter(isIdle);
  if (idle.length === 0) return [];
  const selecting = objects.flatMap(({ id, references }) =>
    references.flatMap((reference) =>
      'id' in reference || reference.kind !== POD ? [] : { ...reference, from: id, edges: [] as Edge[] },
    ),
  );
  const index = SelectorIndex.of(selecting, ({ selector }) => selector);
  for (const { id: to, namespace: home, facts } of idle) {
    const labels = facts.templateLabels ?? {};
    for (const { from, type, field, selector, namespace, edges } of index.candidates(labels)) {
      if ((namespace ?? home) === home && matches(selector, labels))
        edges.push({ from, to, type, field, note: 'matches its pod template' });
    }
  }
  return selecting.flatMap(({ edges }) => edges);
}

/**
 * The application that a pod or workload belongs to, without its parts. Pods or ReplicaSets with the same unseen owner
 * (forbidden, or not in a dump) still form one application, named after that owner.
 */
export function workloadGroupAround(db: ClusterView, summary: Summary): WorkloadGroup {
  const { topology } = db;
  const top = topOf(topology, summary);
  const owner = unseenOwnerOf(db, top);
  if (owner !== undefined) {
    const siblings = topology.dependents(owner).filter(isReplica);
    const owned = siblings.flatMap((sibling) => [sibling, ...topology.descendants(sibling)]);
    if (siblings.length > 1) return { root: owner, owned, parts: [] };
  }
  return { root: top.id, owned: topology.descendants(top), parts: [] };
}

export function unseenOwnerOf(db: ClusterView, top: Summary): ObjectId | undefined {
  const owner = isReplica(top) && db.topology.ownerEdges(top.id)[0]?.from;
  return owner && parseId(owner).namespace === top.namespace && db.presence(owner) === 'unseen' ? owner : undefined;
}

/** A Node's static pods are different programs, not replicas. */
function isReplica({ kindKey, owners }: Summary): boolean {
  return (kindKey === POD || kindKey === REPLICA_SET) && !owners.some(({ kind }) => kind === NODE);
}

/** Groups a namespace into applications. Shared objects and routes belong to no application. */
export function workloadGroupsOf(
  db: ClusterView,
  objects: readonly Summary[],
  edges: readonly Edge[],
): WorkloadGroup[] {
  const { topology } = db;
  const applications = new Map<ObjectId, WorkloadGroup>();
  const home = new Map<ObjectId, WorkloadGroup>();
  for (const summary of objects) {
    if (home.has(summary.id) || !runsPods(topology, summary.id)) continue;
    const application = workloadGroupAround(db, summary);
    application.owned = application.owned.filter(({ id }) => !home.has(id));
    applications.set(application.root, application);
    for (const id of membersOf(application)) home.set(id, application);
  }

  const namespace = objects[0]?.namespace ?? CLUSTER_SCOPE;
  const mayJoin = (id: ObjectId): boolean => {
    const role = roleOf(topology, id);
    return parseId(id).namespace === namespace && role !== 'route' && role !== 'gateway' && !isHub(topology, id);
  };
  // Calling a Service, or being a policy's peer, does not make an object part of the application.
  let ties = edges.filter(
    ({ type, to, optional }) => type !== 'calls' && type !== 'allows' && (!optional || topology.get(to)),
  );
  const shared = new Set<ObjectId>();
  for (let hop = 0; hop < MOST_HOPS; hop += 1) {
    const claims = new MultiMap<ObjectId, WorkloadGroup>();
    const claimed = new Set<ObjectId>();
    const claim = (id: ObjectId, by: ObjectId): void => {
      const application = home.get(by);
      if (application === undefined || home.has(id) || shared.has(id)) return;
      claims.add(id, application);
      claimed.add(id);
    };
    ties = ties.filter(({ from, to }) => [from, to].some((id) => !home.has(id) && !shared.has(id)));
    for (const { from, to } of ties) {
      claim(from, to);
      claim(to, from);
    }
    for (const id of [...claimed].filter(mayJoin)) {
      const [application, rival] = claims.get(id);
      if (application === undefined || rival !== undefined) {
        shared.add(id);
        continue;
      }
      application.parts.push(id);
      home.set(id, application);
    }
  }
  return [...applications.values()];
}
