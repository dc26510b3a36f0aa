import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { causeEdges, linksByRule } from './cause-chains';
import { clusterMap } from './cluster-map';
import { focusMap } from './focus-map';
import { foldToLimit } from './fold';
import { cardsHolding } from './lighting';
import { linksOf, withoutShortcuts } from './links';
import type { Card, Lens, MapView } from './map-view';
import { namespaceMap } from './namespace-map';
import type { Sketch } from './sketch';

export type MapQuery = { namespace?: string; focus?: ObjectId; lens: Lens; limit: number };

/** The map at one of its three levels: choose the objects, put them on cards, link the cards, fold to the limit. */
export function mapView(
  db: ClusterView,
  { namespace, focus, lens, limit }: MapQuery,
  lit: readonly ObjectId[] = [],
): MapView {
  const [level, sketch] = sketchOf(db, { namespace, focus, lens, limit });
  const home = focus === undefined ? namespace : parseId(focus).namespace;
  const anchor = focus === undefined ? undefined : sketch.cardOf.get(focus);
  const cardOf = (id: ObjectId): string => sketch.cardOf.get(id) ?? id;
  const litCards = cardsHolding(db, sketch, lit);
  const needed = new Set(sketch.edges.filter((edge) => !(edge.optional ?? edge.inferred)).map(({ to }) => to));
  const named = new Set(sketch.edges.map(({ to }) => to));
  const finish = (card: Card): Card => {
    const namespace = card.namespace === home ? undefined : card.namespace;
    const optional = (card.presence !== 'present' && named.has(card.key) && !needed.has(card.key)) || undefined;
    return namespace === card.namespace && !optional ? card : { ...card, namespace, optional };
  };
  const finished = [...sketch.cards.values()].map(finish);
  const { cards, foldOf } = foldToLimit(
    finished,
    finished.length > limit ? linksOf(sketch.edges, cardOf) : [],
    { namespace, focus, lens, limit },
    anchor,
    new Set(litCards),
  );
  const drawnAs = (id: ObjectId): string => foldOf.get(cardOf(id)) ?? cardOf(id);
  const links = [
    // They come first, so that a declared link between the same cards replaces one.
    ...(focus === undefined ? [] : linksByRule(db, focus, (id) => (sketch.cardOf.has(id) ? drawnAs(id) : undefined))),
    ...withoutShortcuts(linksOf(sketch.edges, drawnAs, causeEdges(db))),
  ];
  return {
    level,
    cards: Object.fromEntries(cards.map((card) => [card.key, card])),
    links: Object.fromEntries(links.map((link) => [link.key, link])),
    anchor,
    lit: litCards.length > 0 ? unique(litCards.map((key) => foldOf.get(key) ?? key)) : undefined,
    folded: foldOf.size,
  };
}

export function sketchOf(db: ClusterView, { namespace, focus, lens, limit }: MapQuery): [MapView['level'], Sketch] {
  if (focus !== undefined) return ['focus', focusMap(db, focus, lens)];
  if (namespace !== undefined) return ['namespace', namespaceMap(db, namespace, { lens, limit })];
  return ['cluster', clusterMap(db, lens)];
}
