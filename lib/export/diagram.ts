import { countsInWords, countStates } from '@/lib/k8s/state-counts';
import { counted } from '@/lib/k8s/text';
import { showsState, type Presence, type State } from '@/lib/k8s/vocabulary';
import type { Edge } from '@/lib/k8s/wire';
import { dotted } from '@/lib/kinds/card-text';
import {
  exportedStateOf,
  footerOf,
  frameCaption,
  fullNameOf,
  morePodsOf,
  MOST_PARTS,
  partLabel,
  statusOf,
} from '@/lib/views/map/card-face';
import type { Card, Link, MapView } from '@/lib/views/map/map-view';
import type { UnfoldedGraph } from '@/lib/views/unfolded-graph';

/** The input of the Mermaid and DOT exports. Its strings come from a cluster, so each format must escape them. */
export type Diagram = {
  boxes: { key: string; lines: string[]; state: State; presence: Presence; frame?: string }[];
  arrows: Arrow[];
  frames?: { key: string; title: string }[];
};
type Arrow = {
  from: string;
  to: string;
  label: string;
  dashed: boolean;
  /** A call that cannot succeed ends in a cross or a bar. */
  isBroken: boolean;
  colour?: string;
};

export const STATE_OUTLINES: Record<State, string> = {
  degraded: '#d92d20',
  progressing: '#b76e00',
  terminating: '#7a5af8',
  unknown: '#8a919e',
  suspended: '#3e73c4',
  converged: '#12894f',
  static: '#8a919e',
};

export function diagramOfGraph({ nodes, edges }: UnfoldedGraph): Diagram {
  const arrows = edges.map(arrowOf);
  return {
    boxes: nodes.map(({ id, kind, namespace, name, state, presence }) => {
      const lines = [kind, namespace === null ? name : `${namespace}/${name}`, ...stateLines(state, presence)];
      return { key: id, lines, state, presence };
    }),
    arrows: [...new Map(arrows.map((arrow) => [`${arrow.from} ${arrow.label} ${arrow.to}`, arrow])).values()],
  };
}

/** A map as it is on screen, folds, frames and all. */
export function diagramOfMap({ cards, links, frames = {} }: MapView): Diagram {
  return {
    boxes: Object.values(cards).map((card) => {
      const { key, presence, frame } = card;
      return { key, lines: linesOf(card), state: exportedStateOf(card), presence, frame };
    }),
    arrows: Object.values(links).map(arrowOf),
    frames: Object.entries(frames).map(([key, frame]) => ({ key, title: frameCaption(frame) })),
  };
}

/** What a card draws, with words for its dots, icons and bar. */
function linesOf(card: Card): string[] {
  const { kind, shape, line, counts, pods, parts = [], drift } = card;
  const drawnPods = pods && countsInWords(countStates([...pods.dots, ...pods.out].map(({ state }) => state)));
  const status = statusOf(card)?.word;
  return [
    kind,
    fullNameOf(card),
    line,
    status,
    drawnPods && drawnPods !== status && `Pods · ${drawnPods} ${morePodsOf(pods) ?? ''}`.trim(),
    shape === 'namespace' && countsInWords(counts),
    ...footerOf(card).map(({ text, pod }) => dotted(pod?.name, text)),
    drift !== undefined && `drift in ${counted(drift, 'field')}`,
    ...parts.slice(0, MOST_PARTS).map(partLabel),
  ].flatMap((text) => (text ? [text] : []));
}

function arrowOf(link: Link | Edge): Arrow {
  const { from, to, type, inferred = false, broken } = link;
  const isCause = 'cause' in link && link.cause === true && !broken;
  const label = `${broken ? 'broken call' : type}${inferred ? ' (inferred)' : ''}`;
  return {
    from,
    to,
    label: isCause ? `${label}, leads to the cause` : label,
    dashed: inferred,
    isBroken: broken !== undefined,
    colour: isCause || broken ? STATE_OUTLINES[broken?.severity === 'info' ? 'unknown' : 'degraded'] : undefined,
  };
}

function stateLines(state: State, presence: Presence): string[] {
  if (!showsState({ presence, state })) return [presence];
  return state === 'static' ? [] : [state];
}
