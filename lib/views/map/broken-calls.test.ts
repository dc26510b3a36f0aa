import { expect, it } from 'vitest';
import { app, service } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { diagramOfGraph, diagramOfMap } from '@/lib/export/diagram';
import { toDot } from '@/lib/export/dot';
import { toMermaid } from '@/lib/export/mermaid';
import { unfoldedGraph } from '@/lib/views/unfolded-graph';
import { withBrokenCalls } from './broken-calls';
import { mapView, type MapQuery } from './map';

const [WEB, SERVICE] = ['apps/Deployment/shop/web', 'core/Service/depot/cart'];
const PLACES: Partial<MapQuery>[] = [
  {},
  { namespace: 'shop' },
  { namespace: 'depot' },
  { focus: WEB },
  { focus: SERVICE },
];

function shop() {
  const web = app('shop/web', { container: { env: [{ name: 'CART_URL', value: 'https://cart.depot.svc' }] } });
  const cluster = clusterOf([...web, ...app('depot/cart'), service('depot/cart')]);
  const db = () => cluster.read(NOW + 60_000);
  const mapAt = (place: Partial<MapQuery>) => mapView(db(), { lens: 'relationships', limit: 40, ...place });
  const brokenAt = (place: Partial<MapQuery>) =>
    Object.values(mapAt(place).links).flatMap(({ broken }) => broken ?? []);
  return { ...cluster, db, mapAt, brokenAt };
}

it.each(PLACES)('draws a call as broken, also when its Service is gone, at %j', (place) => {
  const { upsert, remove, brokenAt } = shop();
  expect(brokenAt(place)).toEqual([]);
  upsert(app('depot/cart', { replicas: 0 }));
  expect(brokenAt(place)).toEqual([{ reason: 'Deployment cart is scaled to zero', severity: 'warning' }]);
  remove(SERVICE);
  expect(brokenAt(place)).toEqual([{ reason: 'it does not exist', severity: 'warning' }]);
});

it('exports a broken call as such', () => {
  const { remove, db, mapAt } = shop();
  remove(SERVICE);
  expect(mapAt({ namespace: 'shop' }).cards[SERVICE]).toMatchObject({ presence: 'missing' });
  for (const diagram of [
    diagramOfMap(mapAt({ namespace: 'shop' })),
    diagramOfGraph(withBrokenCalls(db(), unfoldedGraph(db(), ['shop']))),
  ]) {
    expect(toDot(diagram)).toContain(
      `-> "${SERVICE}" [label="broken call (inferred)", style=dashed, color="#d92d20", arrowhead=tee]`,
    );
    expect(toMermaid(diagram)).toMatch(/n\d+ -\.-x\|"broken call[^]*linkStyle \d+ stroke:#d92d20/);
  }
});
