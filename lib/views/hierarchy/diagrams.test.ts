import { describe, expect, it } from 'vitest';
import { CATEGORIES } from '@/lib/k8s/vocabulary';
import { KindCatalog } from '@/lib/kinds/catalog';
import { boundsOf, type Box } from '@/lib/views/geometry';
import { CATEGORY_DIAGRAMS } from './diagrams';
import { GLOSSARY } from './glossary';
import { fitWidth, placeCategory, placePoster } from './placement';
import { POSTER } from './poster';

const catalog = new KindCatalog();

/** Ownership is declared by the dependent's metadata for any kind, so the kind table has no rows for it. */
const OWNED_BY_CONTROLLERS = [
  'Deployment ReplicaSet',
  'ReplicaSet Pod',
  'StatefulSet Pod',
  'DaemonSet Pod',
  'DaemonSet ControllerRevision',
  'CronJob Job',
  'Job Pod',
  'ReplicationController Pod',
  'Service EndpointSlice',
];

const overlaps = (a: Box, b: Box) =>
  a.x < b.x + b.width - 0.01 &&
  b.x < a.x + a.width - 0.01 &&
  a.y < b.y + b.height - 0.01 &&
  b.y < a.y + a.height - 0.01;

const DRAWINGS = [
  { name: 'poster', shape: POSTER, place: (width: number) => placePoster({ width, height: width / 2 }) },
  ...CATEGORIES.map((name) => ({
    name,
    shape: CATEGORY_DIAGRAMS[name],
    place: (width: number) => placeCategory(name, width),
  })),
];

describe.each(DRAWINGS)('the $name diagram', ({ shape, place }) => {
  it('draws only kinds and relationships that the kind table has', () => {
    expect(shape.cards.filter(({ kind }) => !catalog.find(kind))).toEqual([]);
    const unfounded = shape.arrows.filter(([from, type, to]) =>
      type === 'owns'
        ? !OWNED_BY_CONTROLLERS.includes(`${from} ${to}`)
        : !catalog
            .get(GLOSSARY[from])
            .relationships?.some((row) => row.type === type && (row.to.length === 0 || row.to.includes(GLOSSARY[to]))),
    );
    expect(unfounded).toEqual([]);
  });

  it.each([fitWidth(0), fitWidth(Infinity)])('keeps cards and arrows clear of each other at %i px', (width) => {
    const { cards, arrows } = place(width);
    expect(arrows).toHaveLength(shape.arrows.length);
    const parts = [
      ...cards.map(({ label, box }) => ({ name: label, box })),
      ...arrows.flatMap(({ arrow, route }) =>
        route.slice(1).map((_, index) => ({
          name: arrow.join(' '),
          box: boundsOf(route.slice(index, index + 2).map((point) => ({ ...point, width: 0, height: 0 }))),
        })),
      ),
    ];
    const clashes = parts.flatMap((a, index) =>
      parts.slice(index + 1).flatMap((b) => (overlaps(a.box, b.box) ? [`${a.name} / ${b.name}`] : [])),
    );
    expect(clashes).toEqual([]);
  });
});

it('puts each kind of the poster inside the region of its category', () => {
  const { cards, regions } = placePoster({ width: 1184, height: 600 });
  for (const { kind, box } of cards) {
    const around = regions.filter((region) => overlaps(region.box, box)).map(({ category }) => category);
    expect(around, kind).toEqual([catalog.get(kind).category]);
  }
});

it('draws every kind of the glossary in its own category', () => {
  const undrawn = Object.values(GLOSSARY).filter(
    (kind) => !CATEGORY_DIAGRAMS[catalog.get(kind).category].cards.some((card) => card.kind === kind),
  );
  expect(undrawn).toEqual([]);
});
