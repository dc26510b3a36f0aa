import { describe, expect, it } from 'vitest';
import { findings, incidents } from '@/lib/analysis/incidents/findings';
import type { KubeObject } from '@/lib/k8s/identity';
import { formatDigest } from '@/lib/k8s/redaction';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { LoopDetector } from './detector';

const SETTINGS = 'core/ConfigMap/shop/settings';
const MINUTE = 60_000;

/** A cluster with a clock, in which each write comes `seconds` after the last. */
function watched() {
  const cluster = clusterOf([]);
  let now = NOW;
  const write = (object: object, seconds = 3) => cluster.upsert([object as KubeObject], (now += seconds * 1000));
  const drop = (id: string, seconds = 1) => cluster.remove(id, (now += seconds * 1000));
  const read = (later = 0) => cluster.read(now + later);
  const loops = (later = 0) => findings(read(later), []).filter(({ loop }) => loop);
  return { ...cluster, write, drop, read, loops, now: () => now };
}

function settings(mode: unknown, manager: string, { kind = 'ConfigMap', ...metadata }: Record<string, unknown> = {}) {
  const managedFields = [{ manager, operation: 'Update', fieldsV1: { 'f:data': { 'f:mode': {} } } }];
  const identity = { name: 'settings', namespace: 'shop', uid: 'one' };
  return { apiVersion: 'v1', kind, metadata: { ...identity, managedFields, ...metadata }, data: { mode } };
}

function afterWrites(turns: string, seconds = 3) {
  const cluster = watched();
  for (const turn of turns.split(' ')) cluster.write(settings(turn.split('=')[1], turn.split('=')[0]!), seconds);
  return cluster;
}

function node(isReady: boolean) {
  const conditions = [{ type: 'Ready', status: isReady ? 'True' : 'False' }];
  return { apiVersion: 'v1', kind: 'Node', metadata: { name: 'n1', uid: 'n1' }, status: { conditions } };
}

function pod(isReady: boolean, restartCount = 0, metadata = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'web-0', namespace: 'shop', uid: 'web-0', ...metadata },
    spec: { nodeName: 'n1', containers: [{ name: 'app' }] },
    status: {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: isReady ? 'True' : 'False' }],
      containerStatuses: [{ name: 'app', ready: isReady, restartCount, state: { running: {} } }],
    },
  };
}

describe('a field that changes', () => {
  it.each([
    ['x=a y=b x=a y=b', 3, ['fight']],
    ['x=a y=b x=a y=b', 120, ['fight']],
    ['x=a y=b x=a y=b', 400, []],
    ['x=a y=b x=a', 3, []],
    ['x=a y=b x=a y=c x=a', 30, ['fight']],
    ['x=a y=b x=c y=d x=e', 3, []],
    ['kubectl=z x=a y=b x=a', 3, ['fight']],
    ['kubectl=z x=a y=b x=a', 30, []],
    ['x=z x=a kubectl-edit=b x=a', 3, ['revert']],
    ['kubectl=a kubectl-patch=b kubectl=a kubectl-patch=b', 3, ['fight']],
    ['kubectl=a kubectl-patch=b kubectl=a kubectl-patch=b', 30, []],
    ['kubectl=z kubectl=a kubectl-patch=b kubectl=a', 3, []],
    ['kubectl=a kubectl-patch=b kubectl=a kubectl-patch=b kubectl=a kubectl-patch=b kubectl=a', 60, ['fight']],
    ['x=a x=b x=a x=b', 3, ['fight']],
    ['x=a x=b x=a x=b', 60, []],
    ['x=a kubectl-edit=b x=a', 3, ['revert']],
    ['x=a kubectl-edit=b x=a x=c', 3, []],
    ['x=a kubectl-edit=b x=a kubectl-edit=b', 3, ['fight']],
    ['x=a kubectl-edit=b kubectl-patch=a', 3, []],
    ['x=a x=b kubectl=a x=c', 3, []],
    ['helm=a kubectl-edit=b helm=a', 3, []],
    ['helm=a helm=b kubectl=a helm=b', 3, []],
    ['kubectl=a kubectl=b kubectl=a kubectl=b kubectl=a kubectl=b kubectl=a', 3, ['fight']],
    ['k3s=a k3s=b k3s=a k3s=b k3s=a k3s=b k3s=a', 3, []],
  ])('as %s, every %d s, is %j', (turns, seconds, rules) => {
    const { loops } = afterWrites(turns, seconds);
    expect(loops().map(({ rule }) => rule)).toEqual(rules);
  });

  it('in a pod template, by a rollback and a second try, is no fight', () => {
    const { write, loops } = watched();
    for (const [hostname, manager] of ['a kubectl', 'b kubectl-set', 'a kubectl', 'b kubectl-set'].map((turn) =>
      turn.split(' '),
    )) {
      const fieldsV1 = { 'f:spec': { 'f:template': { 'f:spec': { 'f:hostname': {} } } } };
      const metadata = { name: 'web', namespace: 'shop', managedFields: [{ manager, operation: 'Update', fieldsV1 }] };
      write({ apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { template: { spec: { hostname } } } });
    }
    expect(loops()).toEqual([]);
  });
});

describe('a fight', () => {
  it('has its evidence, and clears at its deadline', () => {
    const { loops, read, now } = afterWrites('x=a y=b x=a y=b x=a');
    expect(loops()).toMatchObject([
      {
        severity: 'warning',
        message:
          'data.mode of ConfigMap settings has flipped 4 times between a and b, about every 3s, written by x and y',
        managers: ['x', 'y'],
        since: '2026-01-01T12:00:06Z',
        loop: { count: 4, periodMs: 3000, steps: [{ value: 'b', manager: 'y' }, { value: 'a', manager: 'x' }, {}, {}] },
      },
    ]);
    expect(read().nextDeadline).toBe(now() + 30_000);
    expect([loops(29_999).length, loops(30_000).length]).toEqual([1, 0]);
  });

  it('over a Secret shows neither values nor digests', () => {
    const { write, loops } = watched();
    for (const side of 'abab') write(settings(formatDigest('f', side.repeat(32)), side, { kind: 'Secret' }));
    expect(loops()).toMatchObject([{ rule: 'fight', field: 'data.mode', managers: ['a', 'b'] }]);
    expect(JSON.stringify(loops())).not.toMatch(/aaaa|bbbb|digest/);
  });

  it('over long values shows where they differ', () => {
    const text = 'line\n'.repeat(1000);
    const { write, loops } = watched();
    for (const side of 'xyxy') write(settings(`${text}owner: ${side}\n${text}`, side));
    expect(loops()[0]!.message).toMatch(/^.{0,300}$/);
    expect(loops()[0]!.message).toMatch(/owner: x.*owner: y/);
  });

  it('explains the drift in its field', () => {
    const { write, read } = watched();
    const declared = JSON.stringify({ ...settings('x', ''), metadata: { name: 'settings', namespace: 'shop' } });
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': declared };
    for (const side of 'xyxy') write(settings(side, side, { annotations }));
    expect(incidents(read()).map((each) => each.findings.map(({ rule }) => rule))).toEqual([['fight', 'drift']]);
  });

  it('explains a loop of what the object owns, but not a fight of other writers', () => {
    const { write, read } = watched();
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'settings', uid: 'one', controller: true }];
    for (const [turn, side] of ['x', 'y', 'x', 'y'].entries()) {
      write(settings(side, side));
      write(settings('a', 'z', { name: 'copy', uid: `${turn}`, ownerReferences }));
      write(settings(side, `other-${side}`, { name: 'part', uid: 'part', ownerReferences }));
    }
    const rules = incidents(read()).map((each) => each.findings.map(({ rule }) => rule).join());
    expect(rules.sort()).toEqual(['fight', 'fight,recreation']);
  });

  it('is hidden from a viewer who may not see the object', () => {
    const { reader, now } = afterWrites('x=a y=b x=a y=b');
    const db = reader.read({ key: 'other', allows: (_, namespace) => namespace !== 'shop' }, now());
    expect([db.notable(), db.findingsOf(SETTINGS)]).toEqual([[], []]);
  });

  it('is not made of lists', () => {
    const { graph, write, loops } = watched();
    graph.apply({ type: 'coverage', coverage: { kind: 'core/ConfigMap', namespace: null, status: 'stale' } }, NOW);
    for (const side of 'xyxyxy') write(settings(side, side));
    expect(loops()).toEqual([]);
  });
});

describe('a recreation', () => {
  it('is reported while the object is gone', () => {
    const { write, drop, loops, read } = watched();
    for (const uid of 'abcd') {
      expect(loops()).toEqual([]);
      write(settings('a', 'x', { uid }));
      drop(SETTINGS);
    }
    expect(read().notable()).toEqual([SETTINGS]);
    expect(loops().map(({ message }) => message)).toEqual([
      'ConfigMap settings has been deleted and created again 3 times, about every 4s, created by x',
    ]);
  });

  it.each([
    [['a', 'a', 'a', 'a'], 1],
    [['a', 'b', 'a', 'b', 'a', 'b', 'a', 'b'], 0],
  ])('of a pod through the revisions %j makes %d findings', (revisions, count) => {
    const { write, loops } = watched();
    for (const [uid, revision] of revisions.entries()) {
      write(pod(true, 0, { uid: `${uid}`, labels: { 'controller-revision-hash': revision } }));
    }
    expect(loops()).toHaveLength(count);
  });
});

it('a generation that climbs while all else stays is a hot loop', () => {
  const { write, loops } = watched();
  for (let generation = 0; generation <= 10; generation++) write(settings('a', 'x', { generation }), 1);
  expect(loops()).toMatchObject([{ rule: 'hot-loop', field: 'metadata.generation', loop: { count: 10 } }]);
});

describe('flapping', () => {
  it('of a Node is one incident with that of its pods', () => {
    const { write, read } = watched();
    for (let turn = 0; turn < 8; turn++) for (const make of [node, pod]) write(make(turn % 2 === 0), 5);
    const flapping = incidents(read()).filter((each) => each.findings.some(({ loop }) => loop));
    expect(flapping).toMatchObject([
      {
        sentence: 'Node n1 has flipped 7 times between converged and degraded, about every 10s',
        affected: ['core/Node/_/n1', 'core/Pod/shop/web-0'],
      },
    ]);
  });

  it('is not what a crash loop does', () => {
    const { write, loops } = watched();
    for (let turn = 0; turn < 20; turn++) write(pod(turn % 2 === 0, Math.floor(turn / 2)));
    expect(loops()).toEqual([]);
  });
});

it('memory is bounded under a flood, keeps a suspect through it, and is released', () => {
  const { graph, write, loops } = afterWrites('x=a y=b x=a');
  for (let index = 0; index < 15_000; index++) {
    for (const mode of 'ab') write(settings(mode, 'x', { name: `other-${index}` }), 0);
  }
  expect(graph.index(LoopDetector).size).toBeLessThanOrEqual(10_001);
  write(settings('b', 'y'));
  expect(loops()).toHaveLength(1);
  write(node(true), (11 * MINUTE) / 1000);
  expect(graph.index(LoopDetector).size).toBe(0);
});
