import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { ancestorsOf } from '@/lib/store/family';
import type { Sketch } from './sketch';

/** The card that holds each object: its own, else that of what controls it, else that of its namespace. */
export function cardsHolding({ topology }: ClusterView, { cards, cardOf }: Sketch, ids: readonly ObjectId[]): string[] {
  const keyOf = (id: ObjectId): string | undefined => {
    const summary = topology.get(id);
    const owners = summary && !cardOf.has(id) ? ancestorsOf(topology, summary).map((owner) => owner.id) : [];
    const home = objectId(NAMESPACE, null, parseId(id).namespace ?? '');
    const holders = [id, ...owners].map((each) => cardOf.get(each) ?? each);
    return holders.find((key) => cards.has(key)) ?? (cards.get(home)?.shape === 'namespace' ? home : undefined);
  };
  return unique(ids.flatMap((id) => keyOf(id) ?? []));
}
