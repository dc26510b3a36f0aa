'use client';
import { Background, Position, ReactFlow, type Node, type NodeHandle } from '@xyflow/react';
import { useMemo, useRef, useState, type FocusEvent, type MouseEvent, type ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { useLocation } from '@/components/navigation/use-location';
import type { Viewport } from '@/lib/layout/viewport';
import { CardNode } from './card-node';
import { FRAME_PREFIX, FrameNode } from './frame-node';
import { Legend } from './legend';
import { LinkEdge, type LinkEdgeType } from './link-edge';
import { LinkTip, type PointedLink } from './link-tip';
import { MapFooter } from './map-footer';
import { OutOfView } from './out-of-view';
import type { LaidOut } from './use-layout';
import { keyOf, LEAST_ZOOM, useMapViewport } from './use-map-viewport';
import { ZoomControls } from './zoom-controls';

const NODE_TYPES = { card: CardNode, frame: FrameNode };
const EDGE_TYPES = { link: LinkEdge };
/** Links follow the layout's routes, but React Flow draws none until it knows the handles at their ends. */
const HANDLES: NodeHandle[] = [
  { type: 'source', position: Position.Right, x: 0, y: 0 },
  { type: 'target', position: Position.Left, x: 0, y: 0 },
];

export function MapCanvas({ structure, layout }: LaidOut): ReactNode {
  const location = useLocation();
  const pane = useRef<HTMLDivElement>(null);
  const viewport = useMapViewport(layout, pane);
  const [opening, setOpening] = useState<Viewport>();
  // The opening viewport is worked out once, as soon as the pane can be measured.
  const onPane = (element: HTMLDivElement | null): void => {
    pane.current = element;
    if (element && opening === undefined) setOpening(viewport.opening());
  };

  const [pointedCard, setPointedCard] = useState<string>();
  const [pointedLink, setPointedLink] = useState<PointedLink>();
  const selected = location.get('selected');
  const selectedCard = useScreen(({ map }) => map && keyOf(map, selected));
  const activeCard = pointedCard ?? selectedCard;

  const nodes = useMemo(
    () => [
      ...[...layout.frames].map(([key, { x, y, ...size }]): Node => {
        const look = { zIndex: -1, style: { pointerEvents: 'none' } } as const;
        return {
          id: FRAME_PREFIX + key,
          type: 'frame',
          position: { x, y },
          ...size,
          measured: size,
          ...look,
          data: {},
        };
      }),
      ...[...layout.boxes].map(([id, { x, y, width, height }]): Node => {
        const size = { width, height };
        return { id, type: 'card', position: { x, y }, ...size, measured: size, handles: HANDLES, data: {} };
      }),
    ],
    [layout],
  );
  const pointedKey = pointedLink?.key;
  const edges = useMemo(() => {
    const isPointing = pointedCard !== undefined || pointedKey !== undefined;
    return structure.wires.map(({ key, from, to }): LinkEdgeType => {
      const isActive = pointedKey === undefined ? from === activeCard || to === activeCard : key === pointedKey;
      const emphasis = isActive ? 'strong' : isPointing ? 'faint' : 'plain';
      return {
        id: key,
        type: 'link',
        source: from,
        target: to,
        data: { route: layout.routes.get(key) ?? [], emphasis },
      };
    });
  }, [structure, layout, activeCard, pointedCard, pointedKey]);

  const pointAt = ({ clientX, clientY }: MouseEvent, { id }: LinkEdgeType): void =>
    setPointedLink({ key: id, x: clientX, y: clientY });
  const onFocus = ({ target }: FocusEvent): void => {
    const key = target.closest<HTMLElement>('.react-flow__node')?.dataset.id;
    if (key !== undefined && target.matches(':focus-visible')) viewport.reveal(key);
  };
  return (
    <>
      <div ref={onPane} onFocus={onFocus} className="relative min-h-0 grow overflow-clip">
        {opening && (
          <ReactFlow
            nodes={nodes}
            edges={edges}
            nodeTypes={NODE_TYPES}
            edgeTypes={EDGE_TYPES}
            defaultViewport={opening}
            minZoom={LEAST_ZOOM}
            maxZoom={2}
            nodesDraggable={false}
            nodesConnectable={false}
            nodesFocusable={false}
            edgesFocusable={false}
            elementsSelectable={false}
            zoomOnDoubleClick={false}
            deleteKeyCode={null}
            onMove={(event) => event && viewport.onUserMove()}
            onNodeMouseEnter={(_, { id, type }) => type === 'card' && setPointedCard(id)}
            onNodeMouseLeave={() => setPointedCard(undefined)}
            onEdgeMouseEnter={pointAt}
            onEdgeMouseMove={pointAt}
            onEdgeMouseLeave={() => setPointedLink(undefined)}
            onPaneClick={() => selected !== undefined && location.go(location.with({ selected: undefined }))}
          >
            <Background gap={20} size={1.25} color="var(--color-line-strong)" className="opacity-60" />
          </ReactFlow>
        )}
        {opening && <OutOfView layout={layout} onFit={() => viewport.fitAll()} />}
        {pointedLink && <LinkTip pointed={pointedLink} />}
      </div>
      <MapFooter legend={<Legend />}>
        <ZoomControls onMove={() => viewport.onUserMove()} onFit={() => viewport.fitAll()} />
      </MapFooter>
    </>
  );
}
