import { boundsOf, type Box, type Point, type Size } from '@/lib/views/geometry';

export type Viewport = Point & { zoom: number };

const MARGIN = 24;
/** Below this zoom, names are hard to read, so a larger map opens on its most important part. */
const LEAST_READABLE_ZOOM = 0.72;
const FRAMING_ZOOM = 0.9;
const MOST_OPENING_ZOOM = 1.15;

export function fittingZoom(bounds: Size, pane: Size): number {
  return Math.min((pane.width - 2 * MARGIN) / bounds.width, (pane.height - 2 * MARGIN) / bounds.height);
}

/** Shows the whole map if that is readable, and else as much as fits around `interest`. */
export function openingViewport(bounds: Box, pane: Size, interest?: Box, leastZoom = LEAST_READABLE_ZOOM): Viewport {
  const zoom = Math.min(Math.max(fittingZoom(bounds, pane), leastZoom), MOST_OPENING_ZOOM);
  const along = (axis: 'x' | 'y', extent: 'width' | 'height'): number => {
    const slack = pane[extent] - bounds[extent] * zoom;
    const atStart = MARGIN - bounds[axis] * zoom;
    if (slack >= 0) return slack / 2 - bounds[axis] * zoom;
    if (interest === undefined) return atStart;
    // Keep the start of the map in view, unless that would leave `interest` out of view.
    if (atStart + (interest[axis] + interest[extent]) * zoom <= pane[extent] - MARGIN) return atStart;
    const centred = pane[extent] / 2 - (interest[axis] + interest[extent] / 2) * zoom;
    return Math.max(Math.min(centred, atStart), atStart + slack - 2 * MARGIN);
  };
  return { x: along('x', 'width'), y: along('y', 'height'), zoom };
}

/** Shows the highlighted boxes at a readable zoom, with as much of the map as fits. The first box has priority. */
export function framing(bounds: Box, pane: Size, lit: readonly [Box, ...Box[]]): Viewport {
  const fits = ({ width, height }: Box): boolean =>
    width * LEAST_READABLE_ZOOM <= pane.width - 2 * MARGIN && height * LEAST_READABLE_ZOOM <= pane.height - 2 * MARGIN;
  const frame = lit.reduce((held, box) => (fits(boundsOf([held, box])) ? boundsOf([held, box]) : held));
  if (fits(bounds)) return openingViewport(bounds, pane);
  return openingViewport(bounds, pane, frame, Math.min(openingViewport(frame, pane).zoom, FRAMING_ZOOM));
}

/** The first of the viewports that show the most boxes. */
export function showingMost(
  boxes: readonly Box[],
  pane: Size,
  viewports: readonly [Viewport, ...Viewport[]],
): Viewport {
  const shownBy = (viewport: Viewport): number => boxes.filter((box) => isInView(box, pane, viewport)).length;
  return viewports.reduce((best, viewport) => (shownBy(viewport) > shownBy(best) ? viewport : best));
}

export function isInView(box: Box, pane: Size, viewport: Viewport): boolean {
  const { x, y } = revealing(box, pane, viewport);
  return x === viewport.x && y === viewport.y;
}

/** The least pan that brings a box into view. */
export function revealing(box: Box, pane: Size, viewport: Viewport): Viewport {
  const along = (axis: 'x' | 'y', extent: 'width' | 'height'): number => {
    const start = box[axis] * viewport.zoom + viewport[axis];
    const end = start + box[extent] * viewport.zoom;
    if (start < 0) return viewport[axis] + MARGIN - start;
    return end > pane[extent] ? viewport[axis] + pane[extent] - MARGIN - end : viewport[axis];
  };
  return { x: along('x', 'width'), y: along('y', 'height'), zoom: viewport.zoom };
}
