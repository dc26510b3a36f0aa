import fc from 'fast-check';
import { expect, it } from 'vitest';
import { app, make } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { compareNames } from '@/lib/k8s/text';
import { structureOf } from '@/lib/layout/structure';
import { clusterOf } from '@/lib/testing/cluster';
import { table } from '@/lib/views/hierarchy/table';
import { objectCard, withoutName } from './cards';
import { mapView } from './map';
import { listOf } from './map-list';

it.each([
  ['data.checkout of ConfigMap flags has flipped 11 times', 'data.checkout has flipped 11 times'],
  ['helm changed data.a of ConfigMap flags to 2', 'helm changed data.a to 2'],
  ['ConfigMap flags has been written 9 times', 'has been written 9 times'],
  ['Pod web needs ConfigMap flags to start', 'Pod web needs ConfigMap flags to start'],
  ['data.a of ConfigMap flags-2 has flipped', 'data.a of ConfigMap flags-2 has flipped'],
])('on the card of ConfigMap flags, "%s" reads "%s"', (message, footer) => {
  expect(withoutName(message, 'core/ConfigMap/shop/flags')).toBe(footer);
});

it.each([
  ['apps/v1', 'Deployment', { readyReplicas: 3 }, '3/3 ready'],
  ['apps/v1', 'Deployment', { readyReplicas: 4 }, '3 wanted, 4 ready'],
  ['apps/v1', 'DaemonSet', { desiredNumberScheduled: 3, numberReady: 4 }, '3 nodes wanted, 4 ready'],
  ['example.com/v1', 'Cache', { readyReplicas: 4 }, '3 wanted, 4 ready'],
])('%s %s with %j says "%s"', (apiVersion, kind, status, line) => {
  const db = clusterOf([make(apiVersion, kind, 'shop/web', { spec: { replicas: 3 }, status })]).read();
  expect(objectCard(db, `${apiVersion.replace('/v1', '')}/${kind}/shop/web`).line).toBe(line);
});

it('sorts the numbers in names by value, on the map, in its list and in tables', () => {
  const teams = ['team-1', 'team-2', 'team-10'];
  const db = clusterOf(teams.flatMap((team) => app(`${team}/db`, { replicas: 11 }))).read();
  const map = mapView(db, { lens: 'relationships', limit: 40 });
  expect(structureOf(map).blocks.map(({ key }) => map.cards[key]?.name)).toEqual(teams);
  expect(listOf(map).map(({ card }) => card.name)).toEqual(teams);

  const pods = Array.from({ length: 11 }, (_, index) => `db-${index}`);
  const { cards } = mapView(db, { namespace: 'team-1', lens: 'relationships', limit: 40 });
  expect(cards['apps/Deployment/team-1/db']?.pods?.dots.map(({ name }) => name)).toEqual(pods.slice(0, 5));
  const ids = teams.flatMap((team) => pods.map((pod) => `core/Pod/${team}/${pod}`));
  for (const query of [{}, { q: 'db' }, { sort: 'state' }, { sort: 'age' }] as const) {
    expect(table(db, { kind: 'core/Pod', ...query }).ids).toEqual(ids);
  }
  expect(table(db, { kind: 'core/Pod', namespace: 'team-1', sort: 'name' }).ids).toEqual(ids.slice(0, 11));
});

it('compares names as if their numbers were padded to one length', () => {
  const name = fc.string({ unit: fc.constantFrom('a', '-', '1', '2', '9'), maxLength: 6 });
  const padded = (text: string) => text.replace(/\d+/g, (digits) => digits.padStart(7, '0'));
  const property = fc.property(fc.array(name), (names) => {
    expect(names.toSorted(compareNames).map(padded)).toEqual(names.map(padded).sort());
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});
