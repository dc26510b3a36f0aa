import type { Category } from '@/lib/k8s/vocabulary';
import { boundsOf, type Box, type Point, type Size } from '@/lib/views/geometry';
import type { Diagram, DiagramArrow, DiagramCard } from './diagram';
import { CATEGORY_DIAGRAMS } from './diagrams';
import { POSTER, REGIONS, ROWS_PER_BAND, type Region } from './poster';

export type PlacedCard = DiagramCard & { box: Box };
export type PlacedArrow = { arrow: DiagramArrow; route: Point[] };
export type Placed = Size & { cards: PlacedCard[]; arrows: PlacedArrow[] };

type Grid = { left: number; pitch: number; card: Size; top: (row: number) => number };

/** Narrower than this, names would not fit their cards, so the drawing is scaled down instead. */
const LEAST_WIDTH = 1150;
const LEAST_SCALE = 0.85;
const GREATEST_WIDTH = 1600;
export const REGION_HEADER = 52;
const REGION_PADDING = 10;
const REGION_GAP = 8;
const BAND_GAP = 22;
/** The poster's Pod is set in from its columns, to leave room for a verb on each side. */
const POD_INSET = 60;

export function fitWidth(room: number): number {
  return Math.min(Math.max(room, LEAST_WIDTH), GREATEST_WIDTH);
}

/** How much a drawing must shrink to fit, or undefined if it could then not be read. */
export function fitScale(room: number): number | undefined {
  const scale = Math.min(1, room / LEAST_WIDTH);
  return scale < LEAST_SCALE ? undefined : scale;
}

export function placeCategory(category: Category, width: number): Placed {
  const shape = CATEGORY_DIAGRAMS[category];
  const gap = width * 0.05;
  const pitch = (width + gap) / shape.columns;
  const cards = placeCards(shape, {
    left: 0,
    pitch,
    card: { width: pitch - gap, height: 64 },
    top: (row) => row * 100,
  });
  return { width, height: boundsOf(cards.map(({ box }) => box)).height, cards, arrows: routeArrows(shape, cards) };
}

/** Fills the room given. The lower band has its titles underneath, clear of the arrows between the bands. */
export function placePoster(room: Size): Placed & { regions: (Region & { box: Box })[] } {
  const height = Math.min(Math.max(room.height, 560), 800);
  const bandHeight = (height - BAND_GAP) / 2;
  const cardHeight = height < 700 ? 46 : 64;
  const rowPitch = (bandHeight - REGION_HEADER - REGION_PADDING - cardHeight) / (ROWS_PER_BAND - 1);
  const pitch = (room.width + REGION_GAP) / POSTER.columns;
  const cards = placeCards(POSTER, {
    left: REGION_PADDING,
    pitch,
    card: { width: pitch - REGION_GAP - 2 * REGION_PADDING, height: cardHeight },
    top: (row) =>
      (row < ROWS_PER_BAND ? REGION_HEADER : bandHeight + BAND_GAP + REGION_PADDING) + (row % ROWS_PER_BAND) * rowPitch,
  }).map(({ box, ...card }) => ({
    ...card,
    box: card.span > 1 ? { ...box, x: box.x + POD_INSET, width: box.width - 2 * POD_INSET } : box,
  }));
  const regions = REGIONS.map((region) => ({
    ...region,
    box: {
      x: region.column * pitch,
      y: region.band * (bandHeight + BAND_GAP),
      width: region.span * pitch - REGION_GAP,
      height: bandHeight,
    },
  }));
  return { width: room.width, height, cards, arrows: routeArrows(POSTER, cards), regions };
}

function placeCards({ cards }: Diagram, { left, pitch, card: size, top }: Grid): PlacedCard[] {
  return cards.map((card) => ({
    ...card,
    box: {
      x: left + card.column * pitch,
      y: top(card.row),
      width: size.width + (card.span - 1) * pitch,
      height: size.height,
    },
  }));
}

function routeArrows({ arrows }: Diagram, cards: readonly PlacedCard[]): PlacedArrow[] {
  return arrows.flatMap((arrow) => {
    const [from, to] = [arrow[0], arrow[2]].map((end) => cards.find(({ label }) => label === end)?.box);
    const twins = arrows.filter((other) => other[0] === arrow[0] && other[2] === arrow[2]);
    return from && to ? [{ arrow, route: route(from, to, (twins.indexOf(arrow) + 1) / (twins.length + 1)) }] : [];
  });
}

/** The route is straight where the cards face each other. `share` spreads out arrows that join the same sides. */
function route(from: Box, to: Box, share: number): Point[] {
  const [left, right] = [Math.max(from.x, to.x), Math.min(from.x + from.width, to.x + to.width)];
  if (left < right) {
    const narrower = from.width < to.width ? from : to;
    const centre = narrower.x + narrower.width / 2;
    const x = share === 0.5 && centre > left && centre < right ? centre : left + (right - left) * share;
    const isDown = from.y < to.y;
    return [
      { x, y: isDown ? from.y + from.height : from.y },
      { x, y: isDown ? to.y : to.y + to.height },
    ];
  }
  const isRight = from.x < to.x;
  const start = { x: isRight ? from.x + from.width : from.x, y: from.y + from.height / 2 };
  const end = { x: isRight ? to.x : to.x + to.width, y: to.y + to.height / 2 };
  if (start.y === end.y) return [start, end];
  const x = end.x + (isRight ? -1 : 1) * (REGION_PADDING + REGION_GAP / 2);
  return [start, { x, y: start.y }, { x, y: end.y }, end];
}
