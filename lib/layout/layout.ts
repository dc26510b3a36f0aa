import { groupBy } from '@/lib/k8s/collections';
import { compareNames } from '@/lib/k8s/text';
import type { Box, Size } from '@/lib/views/geometry';
import { arrange, move, type Arrangement } from './arrange';
import type { LayoutEngine } from './layered';
import type { Structure, Wire } from './structure';

export type Layout = Arrangement & { frames: Map<string, Box> };

/** The room around a frame's cards, with its title above them. */
const FRAME = { top: 38, side: 14, bottom: 8, leastWidth: 300 };

/** Each frame is laid out by itself, and then as one block. A wire to a card in another frame ends at that frame. */
export async function layOut(engine: LayoutEngine, { blocks, wires, anchor }: Structure, room?: Size): Promise<Layout> {
  const frameOf = new Map(blocks.map(({ key, frame }) => [key, frame]));
  const isInside = ({ from, to }: Wire): boolean =>
    frameOf.get(from) !== undefined && frameOf.get(from) === frameOf.get(to);
  const groups = groupBy(blocks, ({ frame }) => frame);
  const outer = [...(groups.get(undefined) ?? [])];
  const contents = new Map<string, Arrangement>();
  for (const [frame, members] of [...groups].sort(([a = ''], [b = '']) => compareNames(a, b))) {
    if (frame === undefined) continue;
    const own = wires.filter((wire) => isInside(wire) && frameOf.get(wire.from) === frame);
    const content = await arrange(engine, { blocks: members, wires: own });
    const [width, height] = [content.bounds.width + 2 * FRAME.side, content.bounds.height + FRAME.top + FRAME.bottom];
    contents.set(`frame ${frame}`, content);
    outer.splice(contents.size - 1, 0, {
      key: `frame ${frame}`,
      isFold: false,
      isFrame: true,
      isEntry: members.some(({ isEntry }) => isEntry),
      width: Math.max(width, FRAME.leastWidth),
      height,
      below: FRAME.side,
    });
  }
  const lift = (key: string): string => (frameOf.get(key) === undefined ? key : `frame ${frameOf.get(key) ?? ''}`);
  const between = wires
    .filter((wire) => !isInside(wire))
    .map((wire) => ({ ...wire, from: lift(wire.from), to: lift(wire.to) }));
  // A route may have edges in both directions to one frame. Draw both forwards, or one wire would circle the frame.
  const forward = new Set(between.filter(({ reversed }) => !reversed).map(({ from, to }) => `${from} ${to}`));
  for (const wire of between) wire.reversed &&= !forward.has(`${wire.from} ${wire.to}`);
  const whole = await arrange(engine, { blocks: outer, wires: between, anchor }, room);
  const frames = new Map<string, Box>();
  for (const [key, content] of contents) {
    const box = whole.boxes.get(key);
    if (box === undefined) continue;
    whole.boxes.delete(key);
    frames.set(key.slice('frame '.length), box);
    move(content, box.x + FRAME.side - content.bounds.x, box.y + FRAME.top - content.bounds.y);
    for (const [card, place] of content.boxes) whole.boxes.set(card, place);
    for (const [wire, route] of content.routes) whole.routes.set(wire, route);
  }
  return { ...whole, frames };
}
