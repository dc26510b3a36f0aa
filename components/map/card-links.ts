import type { Location } from '@/components/navigation/use-location';
import { isRollUp } from '@/lib/views/map/card-face';
import type { Card, MapFilter } from '@/lib/views/map/map-view';

/** The filter in the URL. It is kept between map levels, but dropped when focusing on an object. */
export function filterIn(location: Location): MapFilter {
  return { labels: location.get('labels'), kinds: location.get('kinds'), states: location.get('states') };
}

/** The URL of the map that a card opens. */
export function opensOf({ opens }: Card, location: Location): string | undefined {
  if (opens === undefined) return undefined;
  const lens = opens.lens ?? location.get('lens');
  const selected = location.get('selected') && opens.focus;
  const filter = opens.focus === location.get('focus') ? filterIn(location) : {};
  return location.to('/map', { ...filter, ...opens, lens: lens === 'relationships' ? undefined : lens, selected });
}

/** Where a card's name leads: to the inspector, unless it stands for many objects. */
export function targetOf(card: Card, location: Location): string | undefined {
  return isRollUp(card) || card.id === undefined ? opensOf(card, location) : location.with({ selected: card.id });
}
