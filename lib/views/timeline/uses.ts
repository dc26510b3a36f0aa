import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { EDGE_TYPES } from '@/lib/k8s/edge-types';
import type { ObjectId } from '@/lib/k8s/identity';
import { ancestorsOf, podsOf } from '@/lib/store/family';

/** Pods of one template use the same objects, except for their claims, so a sample is enough. */
const MOST_PODS = 20;

/** The objects that an object or its pods use, are reached through, or are governed by. */
export function usedBy(db: ClusterView, id: ObjectId): ObjectId[] {
  const { topology } = db;
  const summary = topology.get(id);
  if (summary === undefined) return [];
  const users = unique([summary, ...podsOf(topology, summary).slice(0, MOST_PODS)]);
  const used = users.flatMap((user) => [
    ...topology
      .declared(user)
      .filter(({ type }) => type === 'routes' || (EDGE_TYPES[type].family === 'use' && type !== 'runs-on'))
      .map(({ to }) => to),
    ...topology
      .incoming(user.id, (type) => type === 'selects' || type === 'governs' || type === 'scales')
      .flatMap(({ type, from }) => (type === 'owns' ? [] : from)),
  ]);
  return unique([...used, ...ancestorsOf(topology, summary).map((owner) => owner.id)]);
}
