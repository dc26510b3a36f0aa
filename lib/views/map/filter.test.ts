import { expect, it } from 'vitest';
import { app, CRASHING, make, node, service } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { clusterOf } from '@/lib/testing/cluster';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { mapView, type MapQuery } from './map';

const team = (name: string) => ({ labels: { team: name } });
const env = [{ name: 'API_URL', value: 'https://api.shop.svc' }];
const db = clusterOf([
  make('v1', 'Namespace', 'shop', {}, team('sales')),
  node('n1'),
  node('n2'),
  ...app('shop/web', { container: { env }, spec: { nodeName: 'n1' }, metadata: team('front') }),
  ...app('shop/api', { status: CRASHING, spec: { nodeName: 'n2' }, metadata: team('back') }),
  ...app('shop/queue', { metadata: team('back') }),
  make('v1', 'Pod', 'shop/debug', { spec: { nodeName: 'n1' } }),
  service('shop/web'),
  service('shop/api'),
  make('v1', 'ConfigMap', 'shop/notes', {}, team('back')),
  ...app('depot/cart'),
]).read();

const mapOf = (query: Partial<MapQuery>) => mapView(db, { lens: 'relationships', limit: 40, ...query });
const namesOn = (query: Partial<MapQuery>) =>
  Object.values(mapOf(query).cards)
    .map(({ name }) => name)
    .sort();

it.each([
  [{ labels: 'app=web' }, ['web']],
  [{ labels: 'team=back' }, ['api', 'notes', 'queue']],
  [{ labels: 'app in (web, api)' }, ['api', 'web']],
  [{ labels: 'app!=web' }, ['api', 'debug', 'notes', 'queue']],
  [{ kinds: 'svc, ConfigMap' }, ['api', 'notes', 'web']],
  [{ states: 'degraded' }, ['api']],
  [{ labels: 'team=back', kinds: 'deploy', states: 'converged' }, ['queue']],
  [{ kinds: 'nonsense' }, []],
])('a namespace filtered by %j shows %j', (filter, names) => {
  expect(namesOn({ namespace: 'shop', ...filter })).toEqual(names);
});

it('says what a filter leaves out, and draws no line to it', () => {
  expect(Object.keys(mapOf({ namespace: 'shop', labels: 'team' }).links)).toHaveLength(1);
  const { links, filtered } = mapOf({ namespace: 'shop', labels: 'app=web', kinds: 'deploy,nonsense' });
  expect(links).toEqual({});
  expect(filtered).toEqual({ hidden: namesOn({ namespace: 'shop' }).length - 1, unknownKinds: ['nonsense'] });
  expect(mapOf({ namespace: 'shop', labels: ' ' }).filtered).toBeUndefined();
});

it('keeps the focus whatever the filter', () => {
  const { cards, anchor } = mapOf({ focus: 'apps/Deployment/shop/queue', kinds: 'pod' });
  expect(Object.values(cards).map(({ name }) => name)).toEqual(['queue', '2 pods']);
  expect(anchor).toBe('apps/Deployment/shop/queue');
});

it.each([
  [{ labels: 'app=cart' }, 'depot', '4 matching objects'],
  [{ kinds: 'pods', states: 'degraded' }, 'shop', '2 matching objects'],
])('the cluster filtered by %j shows %s with %s', (filter, name, line) => {
  expect(Object.values(mapOf(filter).cards)).toMatchObject([{ name, line }]);
});

function groupsOn(query: Partial<MapQuery>) {
  const { cards, frames } = mapOf(query);
  return Object.values(cards)
    .flatMap(({ frame, name }) => (frame === undefined ? [] : `${frames?.[frame]?.title}: ${name}`))
    .sort();
}

it('groups by a label, and offers those that the cards have', () => {
  expect(groupsOn({ namespace: 'shop', group: 'label:team' })).toEqual([
    'team=back: Other members',
    'team=back: api',
    'team=back: queue',
    'team=front: web',
  ]);
  expect(groupsOn({ group: 'label:team' })).toEqual(['team=sales: shop']);
  expect(mapOf({ namespace: 'shop' }).groupings).toEqual(['release', 'node', 'label:app', 'label:team']);
  expect(mapOf({}).groupings).toEqual(['label:team']);
});

it('groups pods by Node', () => {
  expect(groupsOn({ namespace: 'shop', group: 'node' })).toEqual([
    'No Node: queue',
    'Node n1: debug',
    'Node n1: web',
    'Node n2: api',
  ]);
  expect(groupsOn({ namespace: 'shop', group: 'node', states: 'degraded' })).toEqual(['Node n2: api']);
});

it.each([{ labels: 'app=(' }, { states: 'broken' }, { group: 'label:' }, { group: 'zone' }])('refuses %j', (query) => {
  expect(screenQuerySchema.safeParse(query).success).toBe(false);
});
