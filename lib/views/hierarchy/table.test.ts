import { describe, expect, it } from 'vitest';
import type { KubeObject } from '@/lib/k8s/identity';
import { askedScope } from '@/lib/testing/asked-scope';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { screenQuerySchema } from '@/lib/views/screen-query';
import type { HierarchyQuery } from './query';
import { table } from './table';

/** 600 pods and 300 ConfigMaps in ten namespaces. Every seventh pod has failed, and a higher number is older. */
const OBJECTS = Array.from({ length: 900 }, (_, index): KubeObject => {
  const metadata = {
    name: `item-${String(index).padStart(3, '0')}`,
    namespace: `team-${index % 10}`,
    creationTimestamp: new Date(NOW - index * 1000).toISOString(),
  };
  return index < 600
    ? { apiVersion: 'v1', kind: 'Pod', metadata, status: { phase: index % 7 === 0 ? 'Failed' : 'Succeeded' } }
    : { apiVersion: 'v1', kind: 'ConfigMap', metadata };
});
const cluster = clusterOf([
  ...OBJECTS,
  { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: 'item-top' } },
]);

function everyRow(query: HierarchyQuery) {
  const ids: string[] = [];
  for (let row = 0; row <= 1000; row += 100) {
    const window = table(cluster.read(), { ...query, row });
    expect(window.ids.length).toBeLessThanOrEqual(200);
    window.ids.forEach((id, index) => (ids[window.start + index] = id));
  }
  return ids;
}

describe.each([
  ['name', 'core/Pod/team-0/item-000', 'scheduling.k8s.io/PriorityClass/_/item-top'],
  ['kind', 'core/ConfigMap/team-0/item-600', 'scheduling.k8s.io/PriorityClass/_/item-top'],
  ['namespace', 'core/ConfigMap/team-0/item-600', 'scheduling.k8s.io/PriorityClass/_/item-top'],
  ['state', 'core/Pod/team-0/item-000', 'scheduling.k8s.io/PriorityClass/_/item-top'],
  ['age', 'core/Pod/team-0/item-000', 'scheduling.k8s.io/PriorityClass/_/item-top'],
] as const)('sorted by %s', (sort, first, last) => {
  it('the windows hold every object once', () => {
    const ids = everyRow({ sort });
    expect([ids.length, new Set(ids).size, ids[0], ids.at(-1)]).toEqual([901, 901, first, last]);
  });

  it('descending is the reverse, and a filter keeps the order', () => {
    expect(everyRow({ sort, order: 'desc' })).toEqual(everyRow({ sort }).reverse());
    expect(everyRow({ sort, q: 'item' })).toEqual(everyRow({ sort }));
  });
});

it('puts each column in its own order', () => {
  const second = (sort: HierarchyQuery['sort'], row: number) => everyRow({ sort })[row];
  expect(second('namespace', 30)).toBe('core/Pod/team-0/item-000');
  expect(second('kind', 30)).toBe('core/ConfigMap/team-1/item-601');
  expect(second('state', 1)).toBe('core/Pod/team-0/item-070');
  expect(second('age', 1)).toBe('core/Pod/team-1/item-001');
});

it('reads only the objects near the window', () => {
  const { scope, asked } = askedScope();
  const db = cluster.reader.read(scope, NOW);
  table(db, { kind: 'core/Pod', row: 0 });
  asked.clear();
  table(db, { kind: 'core/Pod', row: 360 });
  expect([...asked]).toEqual([5, 6, 7, 8].map((team) => `core/Pod team-${team}`));
});

it('shows the last rows when asked for one past the end', () => {
  expect(table(cluster.read(), { kind: 'core/Pod', row: 99_999 }).start).toBe(400);
});

it('narrows by kind, category, namespace and filter', () => {
  const matching = (query: HierarchyQuery) => table(cluster.read(), query).matching;
  expect(matching({ kind: 'core/Pod' })).toEqual({ degraded: 86, converged: 514 });
  expect(matching({ kind: 'all', category: 'configuration', namespace: 'team-3' })).toEqual({ static: 30 });
  expect(matching({ kind: 'all', q: 'state:degraded ns:team-0' })).toEqual({ degraded: 9 });
  expect(matching({ kind: 'scheduling.k8s.io/PriorityClass', namespace: 'team-3' })).toEqual({ static: 1 });
});

it('names the kinds that it cannot see', () => {
  const partial = clusterOf([]);
  partial.graph.apply(
    { type: 'coverage', coverage: { kind: 'core/Secret', namespace: null, status: 'forbidden' } },
    NOW,
  );
  expect(table(partial.read(), { category: 'configuration' }).unseen).toEqual(['core/Secret']);
  expect(table(partial.read(), { category: 'storage' }).unseen).toEqual([]);
  expect(table(partial.read(), { kind: 'core/Secret' }).kind?.sight).toBe('unseen');
});

it.each([{ kind: 'pods' }, { category: 'things' }, { sort: 'size' }, { row: '-1' }])('refuses %o', (query) => {
  expect(screenQuerySchema.safeParse(query).error?.issues.map(({ path }) => path[0])).toEqual(Object.keys(query));
});
