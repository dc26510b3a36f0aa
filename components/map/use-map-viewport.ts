'use client';
import { useReactFlow } from '@xyflow/react';
import { useEffect, useEffectEvent, useRef, type RefObject } from 'react';
import { useScreen, useSourceStatus } from '@/components/live/live-screen';
import { useLocation } from '@/components/navigation/use-location';
import type { Layout } from '@/lib/layout/layout';
import { framing, openingViewport, revealing, showingMost, type Viewport } from '@/lib/layout/viewport';
import type { Size } from '@/lib/views/geometry';
import type { MapView } from '@/lib/views/map/map-view';
import { glide } from './motion';
import { useFraming } from './use-framing';

export const LEAST_ZOOM = 0.1;

export type MapViewport = { opening(): Viewport; fitAll(): void; reveal(key: string): void; onUserMove(): void };

/** Until the user moves the map, the viewport follows the first sync, and then moves only to keep cards in view. */
export function useMapViewport(layout: Layout, pane: RefObject<HTMLElement | null>): MapViewport {
  const flow = useReactFlow();
  const selected = useLocation().get('selected');
  const selectedKey = useScreen(({ map }) => map && keyOf(map, selected));
  const interest = useScreen(({ map }) => map && (map.anchor ?? worstKey(map)));
  const lit = useScreen(({ map }) => map?.lit);
  const isSyncing = useSourceStatus()?.light === 'syncing';
  const isTouched = useRef(false);
  const wasSyncing = useRef(isSyncing);
  /** The opening viewport, which is restored when a rollout has ended. */
  const home = useRef<Viewport>(undefined);

  const size = (): Size => pane.current?.getBoundingClientRect() ?? { width: 0, height: 0 };
  const withSelected = (viewport: Viewport): Viewport => {
    const box = layout.boxes.get(selectedKey ?? '');
    return box ? revealing(box, size(), viewport) : viewport;
  };
  const opening = (): Viewport => {
    const [first, ...rest] = (lit ?? []).flatMap((key) => layout.boxes.get(key) ?? []);
    const viewport = first
      ? framing(layout.bounds, size(), [first, ...rest])
      : openingViewport(layout.bounds, size(), layout.boxes.get(interest ?? ''));
    return withSelected(viewport);
  };
  const follow = (): void => {
    const current = flow.getViewport();
    // The bounds count as a box, since they hold the footers below the cards.
    const boxes = [...layout.boxes.values(), layout.bounds];
    const next = showingMost(boxes, size(), [withSelected(home.current ?? current), withSelected(current), opening()]);
    if (next.x !== current.x || next.y !== current.y || next.zoom !== current.zoom)
      void flow.setViewport(next, glide());
  };
  const reveal = (key: string | undefined): void => {
    const box = layout.boxes.get(key ?? '');
    const current = flow.getViewport();
    const next = box ? revealing(box, size(), current) : current;
    if (next.x !== current.x || next.y !== current.y) void flow.setViewport(next, glide());
  };

  const onLayout = useEffectEvent(() => {
    const isFirst = home.current === undefined;
    if (isFirst || wasSyncing.current) home.current = opening();
    if (wasSyncing.current && !isTouched.current) void flow.setViewport(opening());
    else if (!isFirst && !isTouched.current && lit === undefined) follow();
    wasSyncing.current = isSyncing;
  });
  useEffect(() => onLayout(), [layout]);
  useEffect(() => {
    // Keep fitting for a second after the sync ends, so that the final layout is fitted too.
    const timer = setTimeout(() => (wasSyncing.current &&= isSyncing), 1000);
    return () => clearTimeout(timer);
  }, [isSyncing]);

  useFraming(lit, layout, pane, (isNewSubject) => {
    if (isNewSubject) isTouched.current = false;
    if (!isTouched.current) void flow.setViewport(opening(), glide());
  });

  // Opening the inspector narrows the map, and must not hide the selected card.
  const onSelect = useEffectEvent(() => reveal(selectedKey));
  const shown = useRef(selected);
  useEffect(() => {
    if (shown.current !== selected) onSelect();
    shown.current = selected;
  }, [selected]);

  return {
    opening,
    reveal,
    fitAll: () => {
      isTouched.current = true;
      void flow.setViewport(openingViewport(layout.bounds, size(), undefined, LEAST_ZOOM), glide());
    },
    onUserMove: () => (isTouched.current = true),
  };
}

export function keyOf({ cards }: MapView, id: string | undefined): string | undefined {
  if (id === undefined) return undefined;
  return Object.values(cards).find(
    (card) => card.id === id || [...(card.pods?.dots ?? []), ...(card.pods?.out ?? [])].some((pod) => pod.id === id),
  )?.key;
}

function worstKey({ cards }: MapView): string | undefined {
  return Object.values(cards).find(({ state }) => state === 'degraded')?.key;
}
