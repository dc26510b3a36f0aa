export type Point = { x: number; y: number };
export type Size = { width: number; height: number };
export type Box = Point & Size;

const CORNER_RADIUS = 9;
const HEAD_LENGTH = 7;
const HEAD_HALF_WIDTH = 3.5;
const CROSS_ARM = 4.5;

export function boundsOf(boxes: readonly Box[]): Box {
  if (boxes.length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  return {
    x,
    y,
    width: Math.max(...boxes.map((box) => box.x + box.width)) - x,
    height: Math.max(...boxes.map((box) => box.y + box.height)) - y,
  };
}

/** SVG paths for a route: its line with rounded corners, and the arrowhead at its end. */
export function arrowAlong(route: readonly Point[]): { line: string; head: string } {
  const [first] = route;
  const [before, tip] = route.slice(-2);
  if (!first || !before || !tip) return { line: '', head: '' };
  const base = toward(tip, before, HEAD_LENGTH);
  const corners = route.slice(1, -1).map((corner, index) => {
    const [previous = corner, , next = corner] = route.slice(index, index + 3);
    const radius = Math.min(CORNER_RADIUS, distance(previous, corner) / 2, distance(corner, next) / 2);
    return `L${at(toward(corner, previous, radius))}Q${at(corner)} ${at(toward(corner, next, radius))}`;
  });
  const spread = HEAD_HALF_WIDTH / HEAD_LENGTH;
  const [dx, dy] = [(tip.y - base.y) * spread, (base.x - tip.x) * spread];
  return {
    line: `M${at(first)}${corners.join('')}L${at(base)}`,
    head: `M${at(tip)}L${at({ x: base.x + dx, y: base.y + dy })}L${at({ x: base.x - dx, y: base.y - dy })}Z`,
  };
}

/** The SVG path of a cross in the middle of a route's longest stretch. */
export function crossOn(route: readonly Point[]): string {
  const segments = route.slice(1).map((end, index) => ({ start: route[index] ?? end, end }));
  const longest = segments.sort((a, b) => distance(b.start, b.end) - distance(a.start, a.end))[0];
  if (longest === undefined) return '';
  const { x, y } = toward(longest.start, longest.end, distance(longest.start, longest.end) / 2);
  const stroke = (dy: number): string =>
    `M${at({ x: x - CROSS_ARM, y: y - dy })}L${at({ x: x + CROSS_ARM, y: y + dy })}`;
  return stroke(CROSS_ARM) + stroke(-CROSS_ARM);
}

function distance(a: Point, b: Point): number {
  return Math.hypot(b.x - a.x, b.y - a.y);
}

function toward(from: Point, to: Point, length: number): Point {
  const share = length / (distance(from, to) || 1);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

function at({ x, y }: Point): string {
  return `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;
}
