// Makes a step's text say where an object is, if the step's map has no card for it.
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import type { Card, MapView } from '@/lib/views/map/map-view';
import type { Block } from './model';
import { agree, called, paragraph, say, series } from './telling/words';

/** The objects that a text links to. */
export function objectsNamedIn(text: readonly Block[]): ObjectId[] {
  const spans = text.flatMap((block) =>
    'command' in block ? [] : 'list' in block ? block.list.flat() : block.paragraph,
  );
  return unique(spans.flatMap((span) => (typeof span !== 'string' && 'object' in span ? span.object : [])));
}

/** A card shows an object by its name, or a pod by its dot. */
function shows({ id, pods }: Card, object: ObjectId): boolean {
  return id === object || [...(pods?.dots ?? []), ...(pods?.out ?? [])].some((pod) => pod.id === object);
}

/** Sentences on which of `ids` are inside another object's card, or not on the map at all. */
export function whereElse({ cards, holders = {} }: MapView, ids: readonly ObjectId[]): Block[] {
  const cardOf = (id: ObjectId): Card | undefined => cards[holders[id] ?? ''];
  const hidden = ids.filter((id) => {
    const card = cardOf(id);
    return card === undefined || !shows(card, id);
  });
  const parts = hidden.filter((id) => cardOf(id)?.shape === 'application');
  const summed = new Set(unique(parts.map(cardOf)).length > 1 ? parts : []);
  const kinds = [...groupBy(summed, (id) => parseId(id).kind)].map(([kind, { length }]) => counted(length, kind));
  const others = hidden.filter((id) => !summed.has(id));
  const sentences = [...groupBy(others, cardOf)].map(([card, group]) => {
    const name = card?.id === undefined ? `“${card?.name ?? ''}”` : `of ${parseId(card.id).kind} ${card.name}`;
    const where = card ? `inside the card ${name}` : 'not on this map';
    return say`${series(group.map(called), Infinity)} ${agree(group.length, 'is', 'are')} ${where}.`;
  });
  return paragraph(
    summed.size > 0 && say`Of these, ${series(kinds, Infinity)} are inside the lit cards of their applications.`,
    ...sentences,
  );
}
