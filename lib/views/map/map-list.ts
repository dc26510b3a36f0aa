import { groupBy, unique } from '@/lib/k8s/collections';
import { EDGE_TYPES } from '@/lib/k8s/edge-types';
import { compareStates } from '@/lib/k8s/state-counts';
import { compareNames } from '@/lib/k8s/text';
import type { Card, Link, MapView } from './map-view';

/** The card at the other end of a line. */
export type ListedLink = {
  card: Card;
  inferred: boolean;
  leadsToCause: boolean;
  broken?: Link['broken'];
  fields: string[];
};
export type ListedCard = { card: Card; isLit: boolean; relations: { verb: string; links: ListedLink[] }[] };

/** The map as a list: highlighted or focused cards first, then the rest worst first, each with all its links. */
export function listOf({ cards, links, anchor, lit = [] }: MapView): ListedCard[] {
  const ends = Object.values(links).flatMap(({ from, to, type, inferred, cause, broken, evidence }) => {
    const [source, target] = [cards[from], cards[to]];
    if (source === undefined || target === undefined) return [];
    const { forward, backward } = EDGE_TYPES[type];
    const shared = { inferred, broken, fields: unique(evidence.map(({ field }) => field)) };
    return [
      { at: from, isIncoming: false, verb: forward, link: { card: target, leadsToCause: !!cause, ...shared } },
      { at: to, isIncoming: true, verb: backward, link: { card: source, leadsToCause: false, ...shared } },
    ];
  });
  ends.sort(
    (a, b) =>
      Number(a.isIncoming) - Number(b.isIncoming) ||
      compareNames(a.verb, b.verb) ||
      compareCards(a.link.card, b.link.card),
  );
  const endsAt = groupBy(ends, ({ at }) => at);
  const leads = ({ key }: Card): number => Number(lit.includes(key)) * 2 + Number(key === anchor);
  return Object.values(cards)
    .sort((a, b) => leads(b) - leads(a) || compareCards(a, b))
    .map((card) => ({
      card,
      isLit: lit.includes(card.key),
      relations: [...groupBy(endsAt.get(card.key) ?? [], ({ verb }) => verb)].map(([verb, own]) => ({
        verb,
        links: own.map(({ link }) => link),
      })),
    }));
}

/** Absent, and needed. */
export function isMissing({ presence, optional }: Card): boolean {
  return presence === 'missing' && !optional;
}

function isTroubled({ state, warning, drift }: Card): boolean {
  return state === 'degraded' || state === 'progressing' || warning !== undefined || drift !== undefined;
}

function compareCards(a: Card, b: Card): number {
  return (
    Number(isMissing(b)) - Number(isMissing(a)) ||
    Number(isTroubled(b)) - Number(isTroubled(a)) ||
    compareStates(a.state, b.state) ||
    compareNames(a.name, b.name) ||
    compareNames(a.key, b.key)
  );
}
