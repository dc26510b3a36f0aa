import { connectedPieces, groupBy } from '@/lib/k8s/collections';
import { boundsOf, type Box, type Point } from '@/lib/views/geometry';
import { layered, type LayoutEngine, type Placement } from './layered';
import type { Block, Structure } from './structure';

export type Arrangement = Placement & { bounds: Box };

const GRID_GAP = { x: 16, y: 6 };
const PIECE_GAP = { x: 72, y: 14 };
/** About the shape of the space that a map gets on a screen. */
const ASPECT_RATIO = 2;

/** Connected pieces are stacked in columns. Cards without edges are packed in a grid below them, folds last. */
export async function arrange(engine: LayoutEngine, { blocks, wires, anchor }: Structure): Promise<Arrangement> {
  const pieces = connectedPieces(
    blocks.map(({ key }) => key),
    wires,
  ).filter((keys) => keys.length > 1);
  const placements = await Promise.all(
    pieces
      .sort((a, b) => b.length - a.length)
      .map((keys) =>
        layered(
          engine,
          blocks.filter(({ key }) => keys.includes(key)),
          wires.filter(({ from }) => keys.includes(from)),
        ),
      ),
  );
  stack(placements, blocks);
  const whole: Placement = {
    boxes: new Map(placements.flatMap(({ boxes }) => [...boxes])),
    routes: new Map(placements.flatMap(({ routes }) => [...routes])),
  };
  const loose = blocks.filter(({ key }) => !whole.boxes.has(key));
  const width = gridWidth(loose, extentOf(whole, blocks));
  for (const section of groupBy(loose, ({ isFold, isFrame }) => (isFrame ? 'frames' : isFold)).values()) {
    const { height } = extentOf(whole, blocks);
    for (const [key, box] of grid(section, { x: 0, y: height + (height > 0 ? PIECE_GAP.y : 0) }, width)) {
      whole.boxes.set(key, box);
    }
  }
  // With the origin on the focused card, it stays where it is whatever comes and goes around it.
  const { x = 0, y = 0 } = whole.boxes.get(anchor ?? '') ?? {};
  move(whole, -x, -y);
  return { ...whole, bounds: extentOf(whole, blocks) };
}

function extentOf({ boxes, routes }: Placement, blocks: readonly Block[]): Box {
  return boundsOf([
    ...blocks.flatMap(({ key, below }) => {
      const box = boxes.get(key);
      return box ? [{ ...box, height: box.height + below }] : [];
    }),
    ...[...routes.values()].flat().map((point) => ({ ...point, width: 0, height: 0 })),
  ]);
}

export function move({ boxes, routes }: Placement, dx: number, dy: number): void {
  for (const point of [...boxes.values(), ...[...routes.values()].flat()]) {
    point.x += dx;
    point.y += dy;
  }
}

/** Tries each height at which a column could end, and takes the one that lets the map be drawn largest. */
function stack(placements: readonly Placement[], blocks: readonly Block[]): void {
  const extents = placements.map((placement) => extentOf(placement, blocks));
  let depth = 0;
  const tries = extents.map(({ height }) => stacked(extents, (depth += height + PIECE_GAP.y)));
  const span = (boxes: Box[]): number => Math.max(boundsOf(boxes).width / ASPECT_RATIO, boundsOf(boxes).height);
  const [best = []] = tries.sort((a, b) => span(a) - span(b));
  for (const [index, placement] of placements.entries()) {
    const [from, to] = [extents[index], best[index]];
    if (from && to) move(placement, to.x - from.x, to.y - from.y);
  }
}

function stacked(extents: readonly Box[], depth: number): Box[] {
  let [x, y, right] = [0, 0, 0];
  return extents.map(({ width, height }) => {
    if (y > 0 && y + height > depth) [x, y] = [right + PIECE_GAP.x, 0];
    const box = { x, y, width, height };
    y += height + PIECE_GAP.y;
    right = Math.max(right, x + width);
    return box;
  });
}

function gridWidth(loose: readonly Block[], layers: Box): number {
  const area = loose.reduce(
    (sum, { width, height, below }) => sum + (width + GRID_GAP.x) * (height + below + GRID_GAP.y),
    layers.width * layers.height,
  );
  return Math.max(layers.width, Math.sqrt(area * ASPECT_RATIO));
}

function grid(blocks: readonly Block[], corner: Point, room: number): Map<string, Box> {
  const width = Math.max(...blocks.map((block) => block.width));
  const columns = Math.max(1, Math.round((room + GRID_GAP.x) / (width + GRID_GAP.x)));
  const boxes = new Map<string, Box>();
  let y = corner.y;
  for (let start = 0; start < blocks.length; start += columns) {
    const row = blocks.slice(start, start + columns);
    for (const [index, { key, height }] of row.entries()) {
      boxes.set(key, { x: corner.x + index * (width + GRID_GAP.x), y, width, height });
    }
    y += Math.max(...row.map(({ height, below }) => height + below)) + GRID_GAP.y;
  }
  return boxes;
}
