import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { POD, REPLICA_SET } from '@/lib/k8s/kind-keys';
import type { Role, Summary } from '@/lib/kinds/definition';
import type { Topology } from './topology';

export function roleOf(topology: Topology, id: ObjectId): Role | undefined {
  const summary = topology.get(id);
  const { role } = topology.definition(summary?.kindKey ?? parseId(id).kindKey);
  return role ?? (summary?.facts.customWorkload && 'workload');
}

export function isHub(topology: Topology, id: ObjectId): boolean {
  const identity = topology.get(id) ?? parseId(id);
  return topology.definition(identity.kindKey).isHub?.(identity) ?? false;
}

/** Whether the object is a pod or makes them. */
export function runsPods(topology: Topology, id: ObjectId): boolean {
  const role = roleOf(topology, id);
  return role === 'workload' || role === 'pod';
}

/** The chain of controller owners, nearest first. It stops at cluster-scoped owners, such as a mirror pod's Node. */
export function ancestorsOf(topology: Topology, summary: Summary): Summary[] {
  const chain = [summary];
  for (const link of chain) {
    const owner = topology.owners(link).find(({ namespace }) => namespace === summary.namespace);
    if (owner && !chain.includes(owner)) chain.push(owner);
  }
  return chain.slice(1);
}

/** The top of an object's chain of controllers: the Deployment of a pod, or the object itself. */
export function topOf(topology: Topology, summary: Summary): Summary {
  return ancestorsOf(topology, summary).at(-1) ?? summary;
}

/** A ReplicaSet that a rollout left behind. It has no pods, and is kept only for rolling back. */
export function isOldRevision(topology: Topology, summary: Summary): boolean {
  if (summary.kindKey !== REPLICA_SET || !summary.facts.dormant) return false;
  return topology.owners(summary).length > 0 && !topology.dependents(summary.id).some(({ kindKey }) => kindKey === POD);
}

/** The object itself if it is a pod, else the pods below it. */
export function podsOf(topology: Topology, subject: Summary): Summary[] {
  return [subject, ...topology.descendants(subject)].filter(({ kindKey }) => kindKey === POD);
}

/** The workloads above a pod or workload, nearest first. */
export function workloadsAbove(topology: Topology, id: ObjectId): ObjectId[] {
  const summary = topology.get(id);
  if (summary === undefined || !runsPods(topology, id)) return [];
  const chain = ancestorsOf(topology, summary).map((ancestor) => ancestor.id);
  const end = chain.findIndex((ancestor) => !runsPods(topology, ancestor));
  return end === -1 ? chain : chain.slice(0, end);
}
