import { describe, expect, it } from 'vitest';
import { clusterOf } from '@/lib/testing/cluster';
import { fixture, id, inspect, READY } from './testing/fixture';

describe('selectors', () => {
  it.each(['{}', '{selector: {}}', '{selector: null}', '{type: ExternalName, selector: {app: web}}'])(
    'a Service with the spec %s selects nothing',
    (spec) => {
      const service = inspect(`Service web: {spec: ${spec}}\nPod web: {labels: {app: web}}`);
      expect(service).toMatchObject({ edges: [], findings: [], state: 'static' });
    },
  );

  it("a Service with a selector does not follow another's endpoints", () => {
    const { edges } = inspect(`
Service web: {spec: {selector: {app: web}}}
EndpointSlice web-1: {labels: {kubernetes.io/service-name: web}, endpoints: [{targetRef: {kind: Pod, name: db}}]}
Pod db: {}`);
    expect(edges).toEqual([]);
  });

  it('an empty podSelector takes every pod of its namespace, labelled or not', () => {
    const { edges } = inspect(
      'NetworkPolicy all: {spec: {podSelector: {}}}\nPod a, Pod other/c: {}\nPod b: {labels: {x: y}}',
    );
    expect(edges).toEqual(['governs Pod a', 'governs Pod b']);
  });

  it.each([
    ['In, values: [eu, us]', ['eu', 'us']],
    ['NotIn, values: [eu]', ['none', 'us']],
    ['Exists', ['eu', 'us']],
    ['DoesNotExist', ['none']],
  ])('matchExpressions with %s are ANDed with matchLabels', (expression, names) => {
    const { edges } = inspect(`
NetworkPolicy p: {spec: {podSelector: {matchLabels: {app: web}, matchExpressions: [{key: zone, operator: ${expression}}]}}}
Pod eu: {labels: {app: web, zone: eu}}
Pod us: {labels: {app: web, zone: us}}
Pod none: {labels: {app: web}}
Pod db-us: {labels: {app: db, zone: us}}
Pod db: {labels: {app: db}}`);
    expect(edges).toEqual(names.map((name) => `governs Pod ${name}`));
  });

  it.each([
    ['{spec: {selector: {}}}', ['governs Pod a']],
    ['{apiVersion: policy/v1beta1, spec: {selector: {}}}', []],
    ['{spec: {}}', []],
  ])('a budget %s', (body, edges) => {
    expect(inspect(`PodDisruptionBudget b: ${body}\nPod a: {}`).edges).toEqual(edges);
  });

  it('a Service selects a pod that is yet to start, and none that has finished', () => {
    const db = clusterOf(
      fixture(`
Service web: {spec: {selector: {app: web}}}
Pod waiting: {labels: {app: web}, status: {phase: Pending}}
Pod done: {labels: {app: web}, status: {phase: Succeeded, podIP: 10.0.0.3}}
Pod evicted: {labels: {app: web}, status: {phase: Failed}}`),
    ).read();
    expect(db.outgoing(id('Service web')).map(({ to }) => to)).toEqual([id('Pod waiting')]);
    expect(['waiting', 'done', 'evicted'].map((name) => db.incoming(id(`Pod ${name}`)).length)).toEqual([1, 0, 0]);
  });

  it('a Service says which of its pods the EndpointSlices leave out', () => {
    const { details } = inspect(`
Service web: {spec: {selector: {app: web}}}
Pod up: {labels: {app: web}, ${READY}}
Pod slow: {labels: {app: web}, status: {phase: Running, podIP: 10.0.0.2}}
Pod waiting: {labels: {app: web}, status: {phase: Pending}}
Pod done: {labels: {app: web}, status: {phase: Succeeded, podIP: 10.0.0.3}}`);
    expect(details['Selected pods']).toEqual({
      Ready: 'up',
      'Not ready': 'slow',
      'No endpoint: no address': 'waiting',
      'No endpoint: finished': 'done',
    });
  });
});

it("keeps Knative's Service apart from the core one", () => {
  const db = clusterOf(
    fixture(`
Ingress web: {spec: {defaultBackend: {service: {name: web}}}}
serving.knative.dev/Service web: {spec: {selector: {app: web}}}
Pod web: {labels: {app: web}}`),
  ).read();
  const knative = id('serving.knative.dev/Service web');
  expect([...db.incoming(knative), ...db.outgoing(knative)]).toEqual([]);
  expect(db.presence(id('Service web'))).toBe('missing');
});

describe('owners', () => {
  const ownersOf = (yaml: string, dependent: string) =>
    clusterOf(fixture(yaml))
      .read()
      .incoming(id(dependent))
      .map(({ from }) => from);
  const ownedBy = (...owners: string[]) => `{metadata: {ownerReferences: [${owners.join(', ')}]}}`;
  const job = (name: string, uid = `uid-${name}`) => `{apiVersion: batch/v1, kind: Job, name: ${name}, uid: ${uid}}`;

  it.each([
    ['Deployment', 'ReplicaSet'],
    ['ReplicaSet', 'Pod'],
    ['StatefulSet', 'Pod'],
    ['StatefulSet', 'ControllerRevision'],
    ['DaemonSet', 'Pod'],
    ['DaemonSet', 'ControllerRevision'],
    ['CronJob', 'Job'],
    ['Job', 'Pod'],
    ['ReplicationController', 'Pod'],
    ['Service', 'EndpointSlice'],
    ['Node', 'Pod'],
    ['example.com/Widget', 'Secret'],
  ])('a %s owns the %s that names it, and not a namesake', (owner, dependent) => {
    const db = clusterOf(fixture(`${owner} a, ${dependent} a: {}\n${dependent} b: {owner: ${owner} a}`)).read();
    expect(db.outgoing(id(`${owner} a`))).toEqual([
      { from: id(`${owner} a`), to: id(`${dependent} b`), type: 'owns', field: 'metadata.ownerReferences[uid=uid-a]' },
    ]);
  });

  it('link by uid, not by name', () => {
    expect(ownersOf(`Job a: {}\nPod p: ${ownedBy(job('a', 'earlier'))}`, 'Pod p')).toEqual([]);
  });

  it('may be several', () => {
    expect(ownersOf(`Job a, Job b: {}\nPod p: ${ownedBy(job('a'), job('b'))}`, 'Pod p')).toEqual([
      id('Job a'),
      id('Job b'),
    ]);
  });

  it('may be absent, which is no finding', () => {
    expect(ownersOf('Secret s: {owner: Job gone}', 'Secret s')).toEqual([id('Job gone')]);
    expect(inspect('Secret s: {owner: Job gone}').findings).toEqual([]);
  });

  it('may be circular', () => {
    const circle = 'Job a: {owner: Job b}\nJob b: {owner: Job a}';
    expect([inspect(circle, 'Job a'), inspect(circle, 'Job b')]).toMatchObject([
      { edges: ['owns Job b'], state: 'progressing' },
      { edges: ['owns Job a'], state: 'progressing' },
    ]);
  });
});
