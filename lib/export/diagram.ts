import { showsState, type Presence, type State } from '@/lib/k8s/vocabulary';
import type { Edge } from '@/lib/k8s/wire';
import type { Link, MapView } from '@/lib/views/map/map-view';
import type { UnfoldedGraph } from '@/lib/views/unfolded-graph';

/** What the text formats draw. Its strings come from a cluster, and each format must keep them text. */
export type Diagram = {
  boxes: { key: string; lines: string[]; state: State; presence: Presence }[];
  arrows: Arrow[];
};
type Arrow = {
  from: string;
  to: string;
  label: string;
  dashed: boolean;
  /** The colour of a call that cannot succeed, which ends in a cross or a bar. */
  broken?: string;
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
      const lines = [kind, namespace === null ? name : `${namespace}/${name}`, ...statusOf(state, presence)];
      return { key: id, lines, state, presence };
    }),
    arrows: [...new Map(arrows.map((arrow) => [`${arrow.from} ${arrow.label} ${arrow.to}`, arrow])).values()],
  };
}

/** A map as it is on screen, folds and all. */
export function diagramOfMap({ cards, links }: MapView): Diagram {
  return {
    boxes: Object.values(cards).map(({ key, kind, namespace, name, line, state, presence, change }) => {
      const lines = [
        kind,
        namespace === undefined ? name : `${namespace}/${name}`,
        change ?? line ?? '',
        ...statusOf(state, presence),
      ];
      return { key, lines: lines.filter((text) => text !== ''), state, presence };
    }),
    arrows: Object.values(links).map(arrowOf),
  };
}

function arrowOf({ from, to, type, inferred = false, broken }: Link | Edge): Arrow {
  const label = broken ? 'broken call' : type;
  const colour = broken && STATE_OUTLINES[broken.severity === 'info' ? 'unknown' : 'degraded'];
  return {
    from,
    to,
    label: inferred ? `${label} (inferred)` : label,
    dashed: inferred,
    ...(colour && { broken: colour }),
  };
}

function statusOf(state: State, presence: Presence): string[] {
  if (!showsState({ presence, state })) return [presence];
  return state === 'static' ? [] : [state];
}
