import ELK from 'elkjs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { boundsOf } from '@/lib/views/geometry';
import { arrange } from './arrange';
import { pack } from './pack';
import { fittingZoom } from './viewport';

const ROOM = { width: 1376, height: 775 };
const size = (width: number, height: number) => ({ width, height });

it('fits the groups of a mesh application in a laptop window at a readable zoom', () => {
  const groups = [size(700, 500), size(945, 412), size(945, 310), size(935, 210)];
  const { places } = pack(groups, [size(232, 190), size(480, 92)], ROOM);
  expect(places[0]).toMatchObject({ x: 0, y: 0 });
  expect(fittingZoom(boundsOf(places), ROOM)).toBeGreaterThan(0.72);
});

it('follows the shape of the window', () => {
  const groups = Array.from({ length: 6 }, () => size(600, 300));
  const columnsIn = (width: number, height: number) =>
    new Set(pack(groups, [], { width, height }).places.map(({ x }) => x)).size;
  expect([columnsIn(700, 1400), columnsIn(1376, 775), columnsIn(2400, 700)]).toEqual([1, 2, 3]);
});

it('never puts one rectangle on another', () => {
  const sizes = fc.array(
    fc.record({ width: fc.integer({ min: 100, max: 1500 }), height: fc.integer({ min: 70, max: 900 }) }),
  );
  const property = fc.property(sizes, sizes, (groups, lastShapes) => {
    const { places } = pack(groups, lastShapes, ROOM);
    expect(places).toHaveLength(groups.length + Math.min(1, lastShapes.length));
    const overlapping = places.filter((a) =>
      places.some(
        (b) => a !== b && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height,
      ),
    );
    expect(overlapping).toEqual([]);
  });
  fc.assert(property, { seed: 5, numRuns: 50 });
});

it('puts the entry point first, before a larger group', async () => {
  const blocks = ['a', 'b', 'c', 'ingress', 'web'].map((key) => ({
    key,
    ...size(200, 70),
    below: 22,
    isFold: false,
    isEntry: key === 'ingress',
  }));
  const wire = (from: string, to: string) => ({ key: from + to, from, to, bundle: '', reversed: false });
  const { boxes } = await arrange(new ELK(), {
    blocks,
    wires: [wire('a', 'b'), wire('b', 'c'), wire('ingress', 'web')],
  });
  expect(boxes.get('ingress')).toMatchObject({ x: 0, y: 0 });
});
