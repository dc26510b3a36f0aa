import { describe, expect, it, vi } from 'vitest';
import { ANALYSES } from '@/lib/analysis';
import type { Rule } from '@/lib/analysis/health/cluster-view';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { packedCluster } from '@/lib/testing/packed-cluster';
import { findings, incidents } from './findings';
import {
  app,
  condition,
  CRASHING,
  make,
  minutesAgo,
  node,
  ownedBy,
  service,
  unready,
  unschedulable,
  waiting,
} from './root-cause/testing/objects';

const WEB = 'apps/Deployment/shop/web';
const readsKey = (key: string) => ({ env: [{ name: 'V', valueFrom: { configMapKeyRef: { name: 'config', key } } }] });
const NO_CONFIG = {
  container: readsKey('url'),
  status: waiting('CreateContainerConfigError', 'configmap "config" not found'),
};
const STRANDED = { spec: { nodeName: 'node-1' }, status: unready({ state: { running: {} } }) };

const incidentsOf = (...objects: (KubeObject | KubeObject[])[]) => incidents(clusterOf(objects.flat()).read());
const sentencesOf = (...objects: (KubeObject | KubeObject[])[]) =>
  incidentsOf(...objects).map(({ sentence }) => sentence);

describe('grouping', () => {
  it('makes one incident of every symptom of a cause, and loses none', () => {
    const ingress = make('networking.k8s.io/v1', 'Ingress', 'shop/front', {
      spec: { defaultBackend: { service: { name: 'web', port: { number: 443 } } } },
      status: { loadBalancer: { ingress: [{ ip: '203.0.113.1' }] } },
    });
    const db = clusterOf([
      ...app('shop/web', { ...NO_CONFIG, replicas: 12 }),
      ...app('shop/worker', { ...NO_CONFIG, replicas: 8 }),
      ...app('shop/started-earlier', { container: readsKey('port') }),
      service('shop/web'),
      ingress,
    ]).read();
    const [incident, ...others] = incidents(db);
    expect(others).toEqual([]);
    expect(incident).toMatchObject({
      severity: 'error',
      sentence: 'web has 0 of 12 ready because its pods need key url in ConfigMap config, which does not exist',
      culprit: 'core/ConfigMap/shop/config',
      chain: [WEB, 'apps/ReplicaSet/shop/web-rs', 'core/Pod/shop/web-0', 'core/ConfigMap/shop/config'],
      affected: [
        WEB,
        'apps/Deployment/shop/worker',
        'core/Service/shop/web',
        'apps/Deployment/shop/started-earlier',
        'networking.k8s.io/Ingress/shop/front',
      ],
    });
    const [cause, ...symptoms] = findings(db, []);
    expect(cause).toMatchObject({
      id: incident!.id,
      rule: 'missing-reference',
      object: WEB,
      message: incident!.sentence,
    });
    expect(cause).not.toHaveProperty('cause');
    expect(symptoms.length).toBeGreaterThan(40);
    expect(new Set(symptoms.map((symptom) => symptom.cause))).toEqual(new Set([incident!.id]));
    const own = db.notable().flatMap((id) => db.findingsOf(id));
    expect([cause!, ...symptoms].map(({ id }) => id).sort()).toEqual(own.map(({ id }) => id).sort());
  });

  it('keeps unrelated causes apart, also within one workload', () => {
    expect(
      sentencesOf(
        app('shop/cart', { status: CRASHING }),
        app('shop/web', { status: CRASHING, container: readsKey('url') }),
        app('staging/web', NO_CONFIG),
      ),
    ).toEqual([
      'cart has 0 of 2 ready because its pods keep crashing: container app exits with code 1',
      'web has 0 of 2 ready because its pods keep crashing: container app exits with code 1',
      'web has 0 of 2 ready because its pods need key url in ConfigMap config, which does not exist',
      'Deployment web needs key url in ConfigMap config, which does not exist',
    ]);
  });

  it('tells different keys of one ConfigMap apart', () => {
    const config = make('v1', 'ConfigMap', 'shop/config');
    expect(
      sentencesOf(config, app('shop/a', { container: readsKey('x') }), app('shop/b', { container: readsKey('y') })),
    ).toEqual([
      'Deployment a needs key x in ConfigMap config, which has no such key',
      'Deployment b needs key y in ConfigMap config, which has no such key',
    ]);
  });

  it('dates an incident by its earliest evidence, and keeps a cause that lies outside the namespace', () => {
    const db = clusterOf([
      node('node-1', 'Unknown'),
      ...app('shop/web', STRANDED),
      ...app('blog/web', STRANDED),
    ]).read();
    expect(incidents(db)).toMatchObject([{ id: 'degraded core/Node/_/node-1', since: minutesAgo(45) }]);
    const [cause, ...symptoms] = findings(db, ['shop']);
    expect(cause?.object).toBe('core/Node/_/node-1');
    expect(symptoms.map(({ object }) => object.split('/')[2])).toEqual(['shop', 'shop', 'shop', 'shop']);
    expect(findings(db, ['other'])).toEqual([]);
  });

  it('keeps its id while pods are replaced', () => {
    const cluster = clusterOf(app('shop/web', { status: CRASHING }));
    const [before] = incidents(cluster.read());
    cluster.remove(before!.culprit);
    expect(incidents(cluster.read())).toMatchObject([{ id: before!.id, culprit: 'core/Pod/shop/web-1' }]);
  });

  it('joins a Service that selects nothing to its own explanation', () => {
    expect(incidentsOf(service('shop/web'))).toMatchObject([
      {
        sentence: expect.stringContaining('selects nothing'),
        findings: [{ rule: 'selects-nothing' }, { rule: 'degraded' }],
      },
    ]);
  });
});

describe('objects that name no fault', () => {
  const failed = { status: { conditions: [condition('Ready', 'False', { reason: 'Failed', message: 'It broke.' })] } };
  const database = make('example.com/v1', 'Database', 'shop/orders', failed);

  it('follows an operator down to its pods', () => {
    expect(sentencesOf(database, app('shop/db', { status: CRASHING, metadata: ownedBy(database) }))).toEqual([
      'Database orders is degraded because its pods keep crashing: container app exits with code 1',
    ]);
  });

  it('quotes the object when nothing is under it', () => {
    expect(sentencesOf(database)).toEqual(['Database orders is degraded: Failed: It broke']);
  });

  it('passes on the words of a dependent', () => {
    const backup = make('example.com/v1', 'Backup', 'shop/nightly', failed, ownedBy(database));
    expect(incidentsOf(database, backup)).toMatchObject([
      {
        id: 'degraded example.com/Backup/shop/nightly',
        sentence: 'Database orders is degraded because Backup nightly is degraded: Failed: It broke',
      },
    ]);
  });

  it('ends on owners that own each other', () => {
    const other = make('example.com/v1', 'Database', 'shop/other', failed, ownedBy(database));
    const found = incidentsOf({ ...database, metadata: { ...database.metadata, ...ownedBy(other) } }, other);
    expect(found.map((incident) => incident.findings.length)).toEqual([2]);
  });

  it('makes one incident of a workload and its stalled pods', () => {
    const found = incidentsOf(
      app('shop/web', { spec: { nodeName: 'n' }, status: waiting('ContainerCreating') }),
      service('shop/web'),
    );
    expect(found).toMatchObject([
      { severity: 'warning', sentence: 'web has 0 of 2 ready because its pods are stalled: ContainerCreating' },
    ]);
    expect(found[0]!.findings.length).toBeGreaterThan(2);
  });

  it('blames a lost node for a pod that cannot finish terminating, but not a crash for a finalizer', () => {
    const leaving = { deletionTimestamp: minutesAgo(20) };
    const pod = make('v1', 'Pod', 'shop/old', STRANDED, leaving);
    expect(sentencesOf(node('node-1', 'Unknown'), pod)).toEqual([
      'Pod old cannot finish being deleted because it is on Node node-1, whose kubelet has stopped reporting',
    ]);
    const held = app('shop/web', { status: CRASHING, metadata: { ...leaving, finalizers: ['example.com/hold'] } });
    expect(sentencesOf(held)).toEqual([
      'web has 0 of 2 ready because its pods keep crashing: container app exits with code 1',
      'Deployment web has been terminating for more than 10m, held by finalizer example.com/hold',
    ]);
  });
});

it('groups the drift of an object, apart from its failures and from rules that it does not know', () => {
  const absent = 'core/ConfigMap/shop/gone';
  const finding = (rule: string, object: string, more: Partial<Finding> = {}): Finding => {
    const id = [rule, object, more.field].join(' ');
    return { id, rule, object, severity: 'warning', message: `Of ${id.trim()}`, ...more };
  };
  const drifts = ['spec.paused', 'spec.replicas'].map((field) =>
    finding('drift', WEB, { field, managers: ['kubectl'] }),
  );
  const added = [...drifts, finding('drift', absent), finding('novel', WEB)];
  const texts = { title: '', summary: '', help: '' };
  const rule: Rule = { id: 'novel', severity: 'warning', level: 'object', ...texts, find: () => added };
  const plugins = [...ANALYSES, { name: 'novel', rules: [rule] }];
  const db = clusterOf(app('shop/web', { status: CRASHING }), { plugins }).read();
  expect(incidents(db)).toMatchObject([
    { sentence: expect.stringContaining('keep crashing') },
    { sentence: 'Deployment web has drifted in spec.paused and spec.replicas, changed by kubectl' },
    { sentence: `Of drift ${absent}`, culprit: absent },
    { sentence: `Of novel ${WEB}`, culprit: WEB },
  ]);
  expect(findings(db, []).slice(-4)).toEqual([...added.slice(0, 3), { ...added[3], suspects: [] }]);
});

describe('a narrow scope', () => {
  const without = (kind: string, objects: KubeObject[]) =>
    incidents(clusterOf(objects).reader.read({ key: kind, allows: (each) => each !== kind }, NOW));

  it('does not learn the state of a hidden Node', () => {
    const found = without('core/Node', [node('node-1', 'Unknown'), ...app('shop/web', STRANDED)]);
    expect(JSON.stringify(found)).not.toMatch(/node-1|kubelet/);
  });

  it('has only the word of the kubelet on a hidden ConfigMap', () => {
    expect(without('core/ConfigMap', app('shop/web', NO_CONFIG))).toMatchObject([
      {
        sentence: 'web has 0 of 2 ready because its pods cannot start: configmap "config" not found',
        culprit: 'core/Pod/shop/web-0',
      },
    ]);
  });

  it('does not name a hidden pod', () => {
    const found = without('core/Pod', [...app('shop/web', { status: CRASHING }), service('shop/web')]);
    expect(JSON.stringify(found)).not.toMatch(/web-0|crash/i);
  });
});

it('looks at no healthy object, and decompresses no more bodies for more failing pods', () => {
  const work = (healthy: number, failing: number) => {
    const objects = [
      ...app('shop/fine', { replicas: healthy }),
      ...app('shop/web', { status: CRASHING, replicas: failing }),
    ];
    const { reader, unpackedBy } = packedCluster([...objects, service('shop/web')]);
    // The viewer's scope is asked about each object that is looked up.
    const allows = vi.fn(() => true);
    const db = reader.read({ key: 'counted', allows }, NOW);
    allows.mockClear();
    const unpacked = unpackedBy(() => expect(incidents(db)).toHaveLength(1));
    return { lookups: allows.mock.calls.length, unpacked: unpacked.length };
  };
  const small = work(1, 10);
  expect(work(1000, 10)).toEqual(small);
  const large = work(1, 1000);
  expect(large.unpacked).toBe(small.unpacked);
  expect(large.lookups).toBeLessThanOrEqual(small.lookups * 100);
});

it('decompresses each Node once, however many workloads fit on none', () => {
  const tooBig = { container: { resources: { requests: { cpu: '64' } } }, status: unschedulable('1 Insufficient cpu') };
  const workloads = ['a', 'b', 'c'].flatMap((name) => app(`shop/${name}`, tooBig));
  const { read, unpackedBy } = packedCluster([node('node-1'), node('node-2'), ...workloads]);
  const db = read();
  const unpacked = unpackedBy(() => expect(incidents(db)).toHaveLength(3));
  expect(unpacked.filter((id) => id.startsWith('core/Node/'))).toEqual(['core/Node/_/node-1', 'core/Node/_/node-2']);
});
