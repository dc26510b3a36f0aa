import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';
import { ancestorsOf, roleOf, runsPods } from '@/lib/store/family';
import { objectCard } from './cards';
import type { Sketch } from './sketch';

/** Adds cards and edges for objects that the map omits, or shows only inside another card. */
export function addCardsFor(db: ClusterView, sketch: Sketch, ids: readonly ObjectId[]): void {
  const { topology } = db;
  const held = cardsHolding(db, sketch, ids);
  const isKnown = (id: ObjectId): boolean => (topology.get(id) ?? db.implied(id)) !== undefined || topology.isNamed(id);
  const hasCard = (id: ObjectId): boolean => {
    const card = sketch.cards.get(held.get(id) ?? '');
    // A Service stays on its application's card, because traffic lines join applications.
    const isAtHome = runsPods(topology, id) || db.category(parseId(id).kindKey) === 'networking';
    return card !== undefined && (card.id === id || isAtHome);
  };
  const added = ids.filter((id) => !hasCard(id) && isKnown(id));
  if (added.length === 0) return;
  for (const id of added) {
    if (runsPods(topology, id) && topology.get(id)) sketch.addLifted(id);
    else sketch.add(objectCard(db, id), [id]);
  }
  const keyOf = ({ from, to, type, field }: Edge): string => `${from} ${to} ${type} ${field}`;
  const edges = new Map(added.flatMap((id) => [...db.outgoing(id), ...db.incoming(id)]).map((e) => [keyOf(e), e]));
  for (const edge of sketch.edges) edges.delete(keyOf(edge));
  const isTelling = (id: ObjectId): boolean => roleOf(topology, id) !== 'bookkeeping' || added.includes(id);
  sketch.connect([...edges.values()].filter(({ from, to }) => isTelling(from) && isTelling(to)));
}

/** The card that holds each object: its own, else its controller's, else its namespace's. */
export function cardsHolding(
  { topology }: ClusterView,
  { cards, cardOf }: Sketch,
  ids: readonly ObjectId[],
): Map<ObjectId, string> {
  const keyOf = (id: ObjectId): string | undefined => {
    const summary = topology.get(id);
    const owners = summary && !cardOf.has(id) ? ancestorsOf(topology, summary).map((owner) => owner.id) : [];
    const home = objectId(NAMESPACE, null, parseId(id).namespace ?? '');
    const holders = [id, ...owners].map((each) => cardOf.get(each) ?? each);
    return holders.find((key) => cards.has(key)) ?? (cards.get(home)?.shape === 'namespace' ? home : undefined);
  };
  return new Map(
    ids.flatMap((id) => {
      const key = keyOf(id);
      return key === undefined ? [] : [[id, key] as const];
    }),
  );
}
