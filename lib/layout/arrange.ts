import { connectedPieces, groupBy } from '@/lib/k8s/collections';
import { boundsOf, type Box, type Size } from '@/lib/views/geometry';
import { layered, type LayoutEngine, type Placement } from './layered';
import { pack } from './pack';
import type { Block, Structure } from './structure';

export type Arrangement = Placement & { bounds: Box };

const GRID_GAP = { x: 16, y: 6 };
/** What a map gets in a window of 1440 by 900. */
const USUAL_ROOM = { width: 1376, height: 775 };
const MOST_GRID_COLUMNS = 24;

/**
 * Lays out each connected component, and packs them to the shape of `room`: entry points first, then by size. Cards
 * without edges follow in a grid, and folded cards come last.
 */
export async function arrange(
  engine: LayoutEngine,
  { blocks, wires, anchor }: Structure,
  room: Size = USUAL_ROOM,
): Promise<Arrangement> {
  const byKey = new Map(blocks.map((block) => [block.key, block]));
  const groups = connectedPieces(byKey.keys(), wires).map((keys) => blocks.filter(({ key }) => keys.includes(key)));
  const isPiece = (group: Block[]): boolean => group.length > 1 || group.some(({ isFrame }) => isFrame);
  const entries = (group: Block[]): number => Number(group.some(({ isEntry }) => isEntry));
  const pieces = await Promise.all(
    groups
      .filter(isPiece)
      .sort((a, b) => entries(b) - entries(a) || b.length - a.length)
      .map(async (group) => {
        const own = wires.filter(({ from }) => group.some(({ key }) => key === from));
        return group.length > 1 ? layered(engine, group, own) : grid(group, 1);
      }),
  );
  const loose = groups.filter((group) => !isPiece(group)).flat();
  const grids = Array.from({ length: Math.min(loose.length, MOST_GRID_COLUMNS) }, (_, index) => grid(loose, index + 1));
  const extent = (placement: Placement): Box => extentOf(placement, blocks);
  const { places, choice } = pack(pieces.map(extent), grids.map(extent), room);
  const placements = [...pieces, ...grids.slice(choice, choice + 1)];
  for (const [index, placement] of placements.entries()) {
    const [from, to] = [extent(placement), places[index]];
    if (to) move(placement, to.x - from.x, to.y - from.y);
  }
  const whole: Placement = {
    boxes: new Map(placements.flatMap(({ boxes }) => [...boxes])),
    routes: new Map(placements.flatMap(({ routes }) => [...routes])),
  };
  // The focused card is the origin, so it stays in place when cards around it come and go.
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

function grid(blocks: readonly Block[], columns: number): Placement {
  const boxes = new Map<string, Box>();
  let y = 0;
  for (const section of groupBy(blocks, ({ isFold }) => isFold).values()) {
    const width = Math.max(...section.map((block) => block.width));
    for (let start = 0; start < section.length; start += columns) {
      const row = section.slice(start, start + columns);
      for (const [index, { key, height }] of row.entries()) {
        boxes.set(key, { x: index * (width + GRID_GAP.x), y, width, height });
      }
      y += Math.max(...row.map(({ height, below }) => height + below)) + GRID_GAP.y;
    }
  }
  return { boxes, routes: new Map() };
}
