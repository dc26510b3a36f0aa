import { runsBackward } from '@/lib/k8s/edge-types';
import { compareNames } from '@/lib/k8s/text';
import { CATEGORIES } from '@/lib/k8s/vocabulary';
import type { Card, MapView } from '@/lib/views/map/map-view';
import { cardSize, type CardSize } from './card-size';

export type Block = CardSize & {
  key: string;
  /** The block summarizes several folded cards. */ isFold: boolean;
  frame?: string;
  /** Holds other blocks. */ isFrame?: true;
  /** Traffic from outside the cluster enters here. */ isEntry?: boolean;
};
/** Wires with the same `from` and `bundle` leave the card as one line. `reversed` wires point leftwards. */
export type Wire = { key: string; from: string; to: string; bundle: string; reversed: boolean };

/** The inputs of a layout. States are not among them, so a state change needs no new layout. */
export type Structure = { blocks: Block[]; wires: Wire[]; anchor?: string };

const ENTRY_KINDS = ['Ingress', 'Gateway', 'Route', 'IngressRoute', 'HTTPProxy'];
const SHAPE_ORDER: readonly Card['shape'][] = ['namespace', 'application', 'object', 'pods', 'fold'];

export function structureOf({ cards, links, anchor }: MapView): Structure {
  const blocks = Object.values(cards)
    .sort(compareCards)
    .map((card): Block => ({
      key: card.key,
      isFold: card.shape === 'fold',
      frame: card.frame,
      isEntry: card.shape === 'object' && ENTRY_KINDS.includes(card.kind),
      ...cardSize(card),
    }));
  const wires = Object.values(links)
    .sort((a, b) => compareNames(a.key, b.key))
    .map(({ key, from, to, type, inferred }): Wire => {
      return { key, from, to, reversed: runsBackward(type), bundle: `${type} ${inferred}` };
    });
  return { blocks, wires, anchor };
}

function compareCards(a: Card, b: Card): number {
  return (
    SHAPE_ORDER.indexOf(a.shape) - SHAPE_ORDER.indexOf(b.shape) ||
    CATEGORIES.indexOf(a.category) - CATEGORIES.indexOf(b.category) ||
    compareNames(a.key, b.key)
  );
}
