import { unique } from '@/lib/k8s/collections';
import { boundsOf, type Box, type Point, type Size } from '@/lib/views/geometry';
import { fittingZoom } from './viewport';

const GAP = { x: 56, y: 14 };
const WIDTHS_TRIED = 16;
/** A single column is easiest to read, and is kept while it fits at this zoom. */
const COMFORTABLE_ZOOM = 0.9;

/** The position of each rectangle, and `choice`, the index in `lastShapes` of the shape that the last one takes. */
export type Packing = { places: Box[]; choice: number };

/**
 * Packs rectangles so that they can be drawn as large as possible in `room`. The first is at the top left. A last one
 * may follow, which can take any of `lastShapes`.
 */
export function pack(sizes: readonly Size[], lastShapes: readonly Size[], room: Size): Packing {
  const narrowest = Math.max(0, ...sizes.map(({ width }) => width));
  const all = [...sizes, ...lastShapes.slice(0, 1)];
  const area = all.reduce((sum, { width, height }) => sum + (width + GAP.x) * (height + GAP.y), 0);
  const widest = Math.max(2 * narrowest + GAP.x, 1.6 * Math.sqrt((area * room.width) / room.height));
  const widths = Array.from(
    { length: WIDTHS_TRIED + 1 },
    (_, step) => narrowest + ((widest - narrowest) * step) / WIDTHS_TRIED,
  );
  const tries = unique(sizes.length === 0 ? [0] : widths).flatMap((width) => {
    const placed: Box[] = [];
    for (const size of sizes) placed.push(highestPlace(size, placed, width));
    const packings = lastShapes.map((shape, choice) => ({
      places: [...placed, highestPlace(shape, placed, width)],
      choice,
    }));
    return packings.length > 0 ? packings : [{ places: placed, choice: 0 }];
  });
  const scored = tries.map((packing) => {
    const bounds = boundsOf(packing.places);
    const zoom = fittingZoom(bounds, room);
    const isPlain = zoom >= COMFORTABLE_ZOOM && packing.places.every(({ x }) => x === 0);
    return { packing, zoom, isPlain, height: bounds.height };
  });
  scored.sort((a, b) => Number(b.isPlain) - Number(a.isPlain) || b.zoom - a.zoom || a.height - b.height);
  return scored[0]?.packing ?? { places: [], choice: 0 };
}

/** The highest free place beside or below a placed rectangle, and of those the leftmost. */
function highestPlace({ width, height }: Size, placed: readonly Box[], mostWidth: number): Box {
  const corners = placed.flatMap((box): Point[] => {
    const [right, bottom] = [box.x + box.width + GAP.x, box.y + box.height + GAP.y];
    return [
      { x: right, y: box.y },
      { x: box.x, y: bottom },
      { x: 0, y: bottom },
    ];
  });
  const isFree = ({ x, y }: Point): boolean =>
    placed.every(
      (box) =>
        x >= box.x + box.width + GAP.x ||
        y >= box.y + box.height + GAP.y ||
        box.x >= x + width + GAP.x ||
        box.y >= y + height + GAP.y,
    );
  const { x = 0, y = 0 } =
    corners
      .filter((corner) => corner.x === 0 || corner.x + width <= mostWidth)
      .sort((a, b) => a.y - b.y || a.x - b.x)
      .find(isFree) ?? {};
  return { x, y, width, height };
}
