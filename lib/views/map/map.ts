import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Edge } from '@/lib/k8s/wire';
import { markedIfBroken } from './broken-calls';
import { causeEdges, linksByRule } from './cause-chains';
import { clusterMap } from './cluster-map';
import { applyFilter, compileFilter, type Filter } from './filter';
import { focusMap } from './focus-map';
import { foldToLimit } from './fold';
import { canGroup, frameKeyOf, frameOf, groupingsOf, subjectOf } from './groups';
import { addCardsFor, cardsHolding } from './lighting';
import { linksOf, withoutShortcuts } from './links';
import type { Card, Grouping, Lens, MapFilter, MapView } from './map-view';
import { namespaceMap } from './namespace-map';
import { releaseMap } from './release-map';
import type { Sketch } from './sketch';

export type MapQuery = MapFilter & {
  namespace?: string;
  focus?: ObjectId;
  lens: Lens;
  limit: number;
  group?: Grouping;
  release?: ObjectId;
};

/** The map at one of its levels: choose the objects, put them on cards, link the cards, fold to the limit. */
export function mapView(
  db: ClusterView,
  { namespace, focus, lens, limit, group, release, ...asked }: MapQuery,
  lit: readonly ObjectId[] = [],
): MapView {
  const filter = release === undefined ? compileFilter(db, asked) : undefined;
  const [level, sketch] = sketchOf(db, { namespace, focus, lens, limit, group, release }, filter);
  const hidden =
    filter &&
    (level === 'cluster'
      ? clusterMap(db, lens).cards.size - sketch.cards.size
      : applyFilter(db, sketch, filter, focus));
  const home =
    focus === undefined ? (release === undefined ? namespace : commonestNamespace(sketch)) : parseId(focus).namespace;
  if (level !== 'cluster') addCardsFor(db, sketch, lit);
  const anchor = focus === undefined ? undefined : sketch.cardOf.get(focus);
  const cardOf = (id: ObjectId): string => sketch.cardOf.get(id) ?? id;
  const holders = cardsHolding(db, sketch, lit);
  const litCards = unique([...holders.values()]);
  const isShown = (id: ObjectId): boolean => sketch.cardOf.has(id) && sketch.cards.has(cardOf(id));
  const shownEdges = filter ? sketch.edges.filter(({ from, to }) => isShown(from) && isShown(to)) : sketch.edges;
  const edges = shownEdges.map((edge) => markedIfBroken(db, edge));
  const isNeeded = ({ optional, inferred, broken }: Edge): boolean =>
    broken?.severity === 'warning' || !(optional ?? inferred);
  const needed = new Set(edges.filter(isNeeded).map(({ to }) => to));
  const named = new Set(edges.map(({ to }) => to));
  const finish = (card: Card): Card => {
    const namespace = card.namespace === home ? undefined : card.namespace;
    const optional = (card.presence !== 'present' && named.has(card.key) && !needed.has(card.key)) || undefined;
    return namespace === card.namespace && !optional ? card : { ...card, namespace, optional };
  };
  const isGrouped = group !== undefined && canGroup(level, lens, group);
  const framed = (card: Card): Card => {
    const subject = subjectOf(card);
    return { ...card, frame: card.frame ?? (group && subject && frameKeyOf(db, group, subject)) };
  };
  const finished = [...sketch.cards.values()].map((card) => finish(isGrouped ? framed(card) : card));
  const { cards, foldOf } = foldToLimit(
    finished,
    finished.length > limit ? linksOf(shownEdges, cardOf) : [],
    release === undefined ? { namespace, focus, lens, limit, group } : { focus: release, limit },
    anchor,
    new Set(litCards),
  );
  const drawnAs = (id: ObjectId): string => foldOf.get(cardOf(id)) ?? cardOf(id);
  const links = [
    // Inferred links come first, so that a declared link between the same cards replaces them.
    ...(focus === undefined ? [] : linksByRule(db, focus, (id) => (isShown(id) ? drawnAs(id) : undefined))),
    ...withoutShortcuts(linksOf(edges, drawnAs, causeEdges(db))),
  ];
  return {
    level,
    frames: isGrouped
      ? Object.fromEntries(cards.flatMap(({ frame }) => (frame ? [[frame, frameOf(db, group, frame)]] : [])))
      : undefined,
    groupings: groupingsOf(db, level, lens, cards),
    filtered: filter && { hidden: hidden ?? 0, unknownKinds: filter.unknownKinds },
    cards: Object.fromEntries(cards.map((card) => [card.key, card])),
    links: Object.fromEntries(links.map((link) => [link.key, link])),
    anchor,
    lit: litCards.length > 0 ? unique(litCards.map((key) => foldOf.get(key) ?? key)) : undefined,
    holders:
      lit.length > 0 ? Object.fromEntries([...holders].map(([id, key]) => [id, foldOf.get(key) ?? key])) : undefined,
    folded: foldOf.size,
  };
}

function commonestNamespace({ cards }: Sketch): string | undefined {
  const groups = [...groupBy(cards.values(), ({ namespace }) => namespace)].filter(([namespace]) => namespace);
  return groups.sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

export function sketchOf(
  db: ClusterView,
  { namespace, focus, release, ...options }: MapQuery,
  filter?: Filter,
): [MapView['level'], Sketch] {
  const { lens } = options;
  if (release !== undefined) return ['release', releaseMap(db, release)];
  if (focus !== undefined) return ['focus', focusMap(db, focus, lens)];
  if (namespace !== undefined) return ['namespace', namespaceMap(db, namespace, options)];
  return ['cluster', clusterMap(db, lens, filter)];
}
