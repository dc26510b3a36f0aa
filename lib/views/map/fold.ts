import { connectedPieces, groupBy } from '@/lib/k8s/collections';
import { sumCounts, totalOf, worstOf } from '@/lib/k8s/state-counts';
import { compareNames, counted, pluralOf } from '@/lib/k8s/text';
import { isMissing } from './map-list';
import { MOST_CARDS, type Card, type Link, type MapPlace } from './map-view';

export type Folding = { cards: Card[]; /** The fold that took each card. */ foldOf: Map<string, string> };

/** Folds the least important cards until the rest fit. A folded card keeps exact counts and the worst state. */
export function foldToLimit(
  cards: Card[],
  links: readonly Link[],
  place: MapPlace,
  anchor?: string,
  lit?: ReadonlySet<string>,
): Folding {
  const limit = place.limit ?? MOST_CARDS;
  if (cards.length <= limit) return { cards, foldOf: new Map() };

  const ranked = mostTellingFirst(cards, links, anchor, lit);
  const foldKeys = new Set(ranked.slice(limit - 1).map(foldKey));
  let kept = limit - 1;
  while (kept > 1 && kept + foldKeys.size > limit) {
    kept -= 1;
    for (const card of ranked.slice(kept, kept + 1)) foldKeys.add(foldKey(card));
  }

  const groups = [...groupBy(ranked.slice(kept), foldKey)];
  const opens = limit < MOST_CARDS ? { ...place, limit: MOST_CARDS } : undefined;
  const foldOf = new Map<string, string>();
  for (const [key, group] of groups) if (group.length > 1) for (const card of group) foldOf.set(card.key, key);
  return {
    cards: [
      ...ranked.slice(0, kept),
      ...groups.flatMap(([key, group]) => (group.length > 1 ? foldCard(key, group, opens) : group)),
    ],
    foldOf,
  };
}

/**
 * Failing cards first, then whole connected components so that the diagram stays readable. Kubernetes' own come last.
 */
function mostTellingFirst(
  cards: readonly Card[],
  links: readonly Link[],
  anchor?: string,
  lit?: ReadonlySet<string>,
): Card[] {
  const urgency = (card: Card): number => {
    if (card.key === anchor) return 4;
    if (lit?.has(card.key)) return 3;
    if (card.state === 'degraded' || isMissing(card)) return 2;
    return Number(card.warning !== undefined || card.drift !== undefined || card.shape === 'fold');
  };
  const starts = cards.map((card) => ({ card, urgency: urgency(card), rank: 0, place: 0 }));
  starts.sort((a, b) => b.urgency - a.urgency || compareNames(a.card.key, b.card.key));
  const byKey = new Map(starts.map((each) => [each.card.key, each]));
  let place = 0;
  for (const keys of connectedPieces(byKey.keys(), links)) {
    const members = keys.map((key) => byKey.get(key)).filter((each) => each !== undefined);
    const isStock = members.some(({ card }) => /^(system[:-]|kube-)/.test(card.name));
    const rank = members.some((each) => each.urgency) ? 0 : isStock ? 3 : members.length > 1 ? 1 : 2;
    for (const member of members) [member.rank, member.place] = [rank, place++];
  }
  return starts.sort((a, b) => b.urgency - a.urgency || a.rank - b.rank || a.place - b.place).map(({ card }) => card);
}

function foldKey({ upstream, category, shape }: Card): string {
  return `~fold ${upstream ? 'upstream' : ''} ${shape === 'namespace' ? shape : category}`;
}

function foldCard(key: string, group: [Card, ...Card[]], opens: MapPlace | undefined): Card {
  const [first] = group;
  const counts = sumCounts(group.map((card) => card.counts));
  const isOneKind = group.every(({ kind }) => kind === first.kind);
  const noun = isOneKind ? first.kind : group.every(({ shape }) => shape === 'application') ? 'application' : 'card';
  const size = first.kind === 'Pod' && isOneKind ? totalOf(counts) : group.length;
  const missing = group.filter(isMissing).length;
  return {
    key,
    shape: 'fold',
    kind: isOneKind ? first.kind : '',
    name: `${size.toLocaleString('en-US')} more ${pluralOf(noun)}`,
    category: first.category,
    presence: 'present',
    state: worstOf(counts),
    line: counted(totalOf(counts), 'object'),
    warning: missing > 0 ? `${missing} missing` : undefined,
    counts,
    opens,
  };
}
