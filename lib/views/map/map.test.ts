import ELK from 'elkjs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { app } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { sumCounts, totalOf } from '@/lib/k8s/state-counts';
import { layOut } from '@/lib/layout/layout';
import { structureOf } from '@/lib/layout/structure';
import { clusterOf, NOW, objects } from '@/lib/testing/cluster';
import { randomEvents } from '@/lib/testing/random-cluster';
import { mapView, type MapQuery } from './map';
import type { MapView } from './map-view';

const HEALTHY = '{ phase: Running, conditions: [{ type: Ready, status: "True" }] }';
const BROKEN = '{ phase: Pending, containerStatuses: [{ name: c, state: { waiting: { reason: ImagePullBackOff } } }] }';

function application(name: string, pods: string[]) {
  const spec = `{ nodeName: n1, containers: [{ name: c, envFrom: [{ configMapRef: { name: shared } }, { secretRef: { name: ${name} } }] }] }`;
  const owner = (kind: string, owner: string) =>
    `ownerReferences: [{ apiVersion: apps/v1, kind: ${kind}, name: ${owner}, uid: uid-${owner} }]`;
  const workload = (replicas: number) =>
    `spec: { replicas: ${replicas}, template: { metadata: { labels: { app: ${name} } }, spec: ${spec} } }, status: { replicas: ${replicas} }`;
  return [
    `{ apiVersion: apps/v1, kind: Deployment, metadata: { name: ${name}, namespace: n }, ${workload(pods.length)} }`,
    `{ apiVersion: apps/v1, kind: ReplicaSet, metadata: { name: ${name}-new, namespace: n, ${owner('Deployment', name)} }, ${workload(pods.length)} }`,
    `{ apiVersion: apps/v1, kind: ReplicaSet, metadata: { name: ${name}-old, namespace: n, ${owner('Deployment', name)} }, ${workload(0)} }`,
    `{ apiVersion: v1, kind: Service, metadata: { name: ${name}, namespace: n }, spec: { selector: { app: ${name} } } }`,
    `{ apiVersion: v1, kind: Secret, metadata: { name: ${name}, namespace: n } }`,
    ...pods.map(
      (status, index) =>
        `{ apiVersion: v1, kind: Pod, metadata: { name: ${name}-${index}, namespace: n, labels: { app: ${name} }, ${owner('ReplicaSet', `${name}-new`)} }, spec: ${spec}, status: ${status} }`,
    ),
  ];
}

function mapOf(documents: string[], query: Partial<MapQuery>, complete = true) {
  const shared = ['ConfigMap', 'ServiceAccount'].map(
    (kind) =>
      `{ apiVersion: v1, kind: ${kind}, metadata: { name: ${kind === 'ConfigMap' ? 'shared' : 'default'}, namespace: n } }`,
  );
  const node = '{ apiVersion: v1, kind: Node, metadata: { name: n1 } }';
  const cluster = clusterOf([...shared, node, ...documents].join('\n---\n'), { complete });
  return mapView(cluster.read(), { lens: 'relationships', limit: 40, ...query });
}

const names = ({ cards }: MapView) =>
  Object.values(cards)
    .map(({ kind, name }) => `${kind} ${name}`.trim())
    .sort();

describe('the map of a namespace', () => {
  it('gives an application what serves only it, and joins none through what they share', () => {
    const map = mapOf([...application('web', [HEALTHY]), ...application('api', [HEALTHY])], { namespace: 'n' });
    expect(names(map)).toEqual(['Deployment api', 'Deployment web', 'Other configuration', 'Other security']);
    expect(map.cards['apps/Deployment/n/web']?.parts?.map(({ kind }) => kind)).toEqual(['Service', 'Secret']);
    expect(map.links).toEqual({});
  });

  it('folds to its limit with exact counts, and keeps what is broken out of the folds', () => {
    const documents = Array.from({ length: 30 }, (_, n) =>
      application(`app${n}`, [n === 29 ? BROKEN : HEALTHY]),
    ).flat();
    const { cards, folded } = mapOf(documents, { namespace: 'n', limit: 10 });
    expect(Object.keys(cards)).toHaveLength(10);
    expect(folded).toBeGreaterThan(20);
    expect(cards['apps/Deployment/n/app29']?.state).toBe('degraded');
    expect(totalOf(sumCounts(Object.values(cards).map(({ counts }) => counts)))).toBe(documents.length + 2);
  });
});

describe('the map of an object', () => {
  it('leads to a cause that no field names', () => {
    const refusal =
      'pods "web-x" is forbidden: exceeded quota: compute, requested: pods=1, used: pods=1, limited: pods=1';
    const quota = '{ apiVersion: v1, kind: ResourceQuota, metadata: { name: compute, namespace: shop } }';
    const db = clusterOf([...app('shop/web', { refusal }), ...objects(quota)]).read();
    const { cards, links } = mapView(db, { focus: 'apps/Deployment/shop/web', lens: 'relationships', limit: 40 });
    const way = Object.values(links)
      .filter(({ cause }) => cause)
      .map(({ from, to, inferred }) => [cards[from]?.kind, cards[to]?.kind, inferred]);
    expect(way.sort()).toEqual([
      ['Deployment', 'ReplicaSet', false],
      ['Deployment', 'ResourceQuota', true],
    ]);
  });

  const focus = 'apps/Deployment/n/web';

  it('folds healthy pods into a strip and old ReplicaSets away, and leaves hubs out', () => {
    const map = mapOf(application('web', [HEALTHY, BROKEN, HEALTHY]), { focus });
    const expected = [
      'ConfigMap shared',
      'Deployment web',
      'Pod 3 pods',
      'ReplicaSet web-new',
      'Secret web',
      'Service web',
    ];
    expect(names(map)).toEqual(expected);
    const { pods } = Object.values(map.cards).find(({ shape }) => shape === 'pods')!;
    expect([pods?.dots.map(({ name }) => name), pods?.out.map(({ name }) => name)]).toEqual([
      ['web-0', 'web-2'],
      ['web-1'],
    ]);
    expect(map.cards[focus]?.line).toContain('1 old revision');
  });

  it('does not count the current revision as old when it is scaled to zero', () => {
    expect(mapOf(application('web', []), { focus }).cards[focus]?.line).toMatch(/ 1 old revision$/);
  });

  it('shows a hub when the focus is on one of its pods', () => {
    expect(names(mapOf(application('web', [HEALTHY]), { focus: 'core/Pod/n/web-0' }))).toContain('Node n1');
  });

  it('keeps its structure when states change', () => {
    const structure = (pods: string[]) => structureOf(mapOf(application('web', pods), { focus }));
    expect(structure([BROKEN, BROKEN, HEALTHY])).toEqual(structure([HEALTHY, HEALTHY, HEALTHY]));
  });

  it('lights the way to a cause, and nothing else', () => {
    const lit = (pods: string[]) =>
      Object.values(mapOf(application('web', pods), { focus }).links).filter(({ cause }) => cause);
    expect(lit([HEALTHY])).toEqual([]);
    expect(lit([HEALTHY, BROKEN]).map(({ type }) => type)).toEqual(['owns', 'owns']);
  });
});

describe.each([
  ['Deployment', /^{ apiVersion: apps\/v1, kind: Deployment/, 'apps/Deployment/n/web'],
  ['ReplicaSet', /^{ apiVersion: apps/, 'apps/ReplicaSet/n/web-new'],
])('what an unseen %s owns', (_, hidden, owner) => {
  const documents = application('web', [HEALTHY, BROKEN, HEALTHY]).filter((text) => !hidden.test(text));

  it('is one application, with its Service and its worst state', () => {
    const { cards } = mapOf(documents, { namespace: 'n' }, false);
    expect(Object.values(cards).filter(({ shape }) => shape !== 'fold')).toMatchObject([
      { id: owner, presence: 'unseen', state: 'degraded', line: '3 pods', pods: { total: 3 } },
    ]);
    expect(cards[owner]?.reason).toMatch(/^ImagePullBackOff · /);
    expect(cards[owner]?.parts?.map(({ kind }) => kind)).toContain('Service');
    expect(totalOf(sumCounts(Object.values(cards).map(({ counts }) => counts)))).toBe(documents.length + 2);
  });

  it('is one card in a lens', () => {
    const { cards } = mapOf(documents, { namespace: 'n', lens: 'networking' }, false);
    expect(Object.keys(cards).sort()).toEqual([owner, 'core/Service/n/web']);
  });

  it('is on the map of that owner', () => {
    const map = mapOf(documents, { focus: owner }, false);
    expect(map.anchor).toBe(owner);
    expect(names(map)).toEqual(expect.arrayContaining(['Pod 3 pods', 'Service web']));
  });
});

it('lays any map out with no card on another, and every link from its card to its card', async () => {
  const engine = new ELK();
  const places = fc.constantFrom<Partial<MapQuery>>(
    { namespace: 'one' },
    { namespace: 'one', lens: 'networking' },
    { focus: 'core/Pod/one/a' },
  );
  const property = fc.asyncProperty(randomEvents, places, async (events, place) => {
    const cluster = clusterOf([]);
    for (const event of events) cluster.graph.apply(event, NOW);
    const structure = structureOf(mapView(cluster.read(), { lens: 'relationships', limit: 40, ...place }));
    const { boxes, routes } = await layOut(engine, structure);
    const grown = structure.blocks.map(({ key, below }) => ({
      ...boxes.get(key)!,
      height: boxes.get(key)!.height + below,
    }));
    const overlapping = grown.filter((a) =>
      grown.some(
        (b) => a !== b && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height,
      ),
    );
    expect(overlapping).toEqual([]);
    for (const { key, from, to } of structure.wires) {
      for (const [point, box] of [
        [routes.get(key)!.at(0)!, boxes.get(from)!],
        [routes.get(key)!.at(-1)!, boxes.get(to)!],
      ] as const) {
        expect(Math.min(Math.abs(point.x - box.x), Math.abs(point.x - box.x - box.width))).toBeLessThan(1);
        expect(Math.abs(point.y - box.y - box.height / 2)).toBeLessThanOrEqual(box.height / 2);
      }
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});

it('shows an agent and the nodes that it covers in the observability lens', () => {
  const spec = '{ nodeName: n1, containers: [{ name: c, image: "fluent/fluent-bit:3" }] }';
  const documents = [
    `{ apiVersion: apps/v1, kind: DaemonSet, metadata: { name: logs, namespace: ops }, spec: { template: { spec: ${spec} } } }`,
    `{ apiVersion: v1, kind: Pod, metadata: { name: logs-1, namespace: ops, ownerReferences: [{ apiVersion: apps/v1, kind: DaemonSet, name: logs, uid: uid-logs }] }, spec: ${spec} }`,
  ];
  expect(names(mapOf(documents, { lens: 'observability' }))).toEqual(['Namespace ops']);
  expect(names(mapOf(documents, { namespace: 'ops', lens: 'observability' }))).toEqual(['DaemonSet logs', 'Node n1']);
});
