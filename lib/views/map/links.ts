import { groupBy, reachable } from '@/lib/k8s/collections';
import { EDGE_TYPES } from '@/lib/k8s/edge-types';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Edge } from '@/lib/k8s/wire';
import type { Link } from './map-view';

const MOST_EVIDENCE = 4;
const TYPE_ORDER: readonly string[] = Object.keys(EDGE_TYPES);

/** Folds all the edges from one card to another into one link. An edge within a card is not drawn. */
export function linksOf(
  edges: readonly Edge[],
  cardOf: (id: ObjectId) => string,
  leadsToCause?: (edge: Edge) => boolean,
): Link[] {
  const between = edges.filter(({ from, to }) => cardOf(from) !== cardOf(to));
  return [...groupBy(between, ({ from, to }) => `${cardOf(from)} > ${cardOf(to)}`)].map(([key, group]) => {
    const [first] = group.sort((a, b) => TYPE_ORDER.indexOf(a.type) - TYPE_ORDER.indexOf(b.type));
    const declarations = [...groupBy(group, ({ type, field }) => `${type} ${field}`).values()];
    return {
      key,
      from: cardOf(first.from),
      to: cardOf(first.to),
      type: first.type,
      inferred: group.every(({ inferred }) => inferred),
      cause: (leadsToCause && group.some(leadsToCause)) || undefined,
      broken:
        group.find(({ broken }) => broken?.severity === 'warning')?.broken ??
        group.find(({ broken }) => broken)?.broken,
      count: declarations.length,
      evidence: declarations.slice(0, MOST_EVIDENCE).map(([{ type, field, note }]) => ({ type, field, note })),
    };
  });
}

/** Drops a link that a drawn chain already implies, such as from a claim to the class that its volume also names. */
export function withoutShortcuts(links: readonly Link[]): Link[] {
  const uses = groupBy(
    links.filter(({ type }) => EDGE_TYPES[type].family === 'use'),
    ({ from }) => from,
  );
  const next = (key: string): string[] => uses.get(key)?.map(({ to }) => to) ?? [];
  const isShortcut = ({ from, to }: Link): boolean =>
    !reachable([to], next).has(from) &&
    reachable(
      next(from).filter((key) => key !== to),
      next,
    ).has(to);
  return links.filter((link) => link.type !== 'uses' || link.cause || !isShortcut(link));
}
