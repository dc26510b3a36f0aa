import { describe, expect, it } from 'vitest';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { plainText } from '@/lib/learn/plain-text';
import { application, undrawn, within } from '@/lib/learn/testing/examples';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { CATEGORY_WALKTHROUGHS } from '.';

const STEPS = CATEGORY_WALKTHROUGHS.flatMap(({ id, steps }) =>
  steps.map((step) => ({ ...step, key: `${id}/${step.key}` })),
);

function show(db: ClusterView, key: string, namespace?: string) {
  const step = STEPS.find((each) => each.key === key);
  if (!step) throw new Error(`No step ${key}`);
  return step.show(db, 'other', namespace);
}

const lines = (db: ClusterView, key: string) => plainText(show(db, key).text).split('\n');

describe('without an example', () => {
  it('teaches each idea in an empty cluster, and says that there is none', () => {
    const db = clusterOf([]).read();
    expect(new Set(STEPS.map((step) => step.show(db).lacking))).toEqual(new Set(['none']));
    expect(lines(db, 'workloads/cron-job')).toEqual([
      'A CronJob makes a new Job each time its schedule comes round, and keeps the last few so that you can see how they went.',
      'This cluster has no CronJob.',
    ]);
  });

  it('never calls absent what a dump or a viewer cannot see', () => {
    for (const db of [clusterOf([], { complete: false }).read(), clusterOf([]).reader.read(within('team'), NOW)]) {
      expect(new Set(STEPS.map((step) => step.show(db).lacking))).toEqual(new Set(['unseen']));
      expect(lines(db, 'storage/snapshot').at(-1)).toBe(
        'No VolumeSnapshot can be seen from here, though there may be one.',
      );
    }
  });
});

it('names what a dump has only as owners, where other steps draw them', () => {
  const pod = (name: string) =>
    `{ apiVersion: v1, kind: Pod, metadata: { name: ${name}-a, namespace: team, ownerReferences: [{ apiVersion: apps/v1, kind: DaemonSet, name: ${name} }] } }`;
  const db = clusterOf(['proxy', 'logs'].map(pod).join('\n---\n'), { complete: false }).read();
  expect(lines(db, 'workloads/daemon-set').slice(1)).toEqual([
    'DaemonSets cannot be read from here, but other objects name 2: logs and proxy.',
  ]);
  expect(show(db, 'workloads/daemon-set')).toMatchObject({ lacking: 'unseen', lit: ['apps/DaemonSet/team/logs'] });
});

it('keeps each rule of a NetworkPolicy with its own ports', () => {
  const db =
    clusterOf(`{ apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: { name: db, namespace: team }, spec: {
    ingress: [{ from: [{ podSelector: { matchLabels: { app: web } } }] }, { ports: [{ port: 9187 }] }],
    egress: [{ ports: [{ port: 53, protocol: UDP }] }] } }`).read();
  expect(lines(db, 'networking/network-policy').slice(2, -1)).toEqual([
    'It allows incoming connections:',
    'from pods with app=web in this namespace, on any port',
    'from anywhere, on 9187/TCP',
    'It allows outgoing connections to anywhere, on 53/UDP.',
  ]);
});

it('makes what it can of one Deployment', () => {
  const db = clusterOf(application('web')).read();
  expect(STEPS.filter((step) => !step.show(db).lacking).map(({ key }) => key)).toEqual([
    'workloads/deployment',
    'workloads/pod',
    'security/subject',
    'infrastructure/namespaces',
  ]);
  expect(STEPS.flatMap((step) => undrawn(db, step.show(db)))).toEqual([]);
  expect(lines(db, 'workloads/deployment')).toContain(
    'Deployment web in team asks for 1 replica. Its ReplicaSet web-1 has 1 pod, which is ready.',
  );
});

it('does not say that a Deployment has no pods to a viewer who may not see them', () => {
  const db = clusterOf(application('web')).reader.read(within('team', 'apps/Deployment'), NOW);
  expect(lines(db, 'workloads/deployment')).toContain(
    'Deployment web in team asks for 1 replica. Its ReplicaSets cannot be seen from here.',
  );
});

describe('the choice of an example', () => {
  const places = ['kube-system', 'cert-manager', 'zoo'];
  const clusterWith = (namespaces: string[]) =>
    clusterOf(namespaces.map((namespace) => application('web', { namespace })).join('')).read();
  const chosen = (db: ClusterView, namespace?: string) => show(db, 'workloads/deployment', namespace).lit[0];

  it('takes the team’s before an add-on’s, and that before Kubernetes’ own', () => {
    const choices = [1, 2, 3].map((count) => chosen(clusterWith(places.slice(0, count))));
    expect(choices).toEqual(places.map((namespace) => `apps/Deployment/${namespace}/web`));
  });

  it('takes the chosen namespace first, and goes elsewhere if that has none', () => {
    const db = clusterWith(places);
    expect([chosen(db, 'kube-system'), chosen(db, 'empty')]).toEqual([
      'apps/Deployment/kube-system/web',
      'apps/Deployment/zoo/web',
    ]);
  });

  it('falls back on a pod whose controller is of a custom kind', () => {
    const db = clusterOf(`${application('web')}
---
apiVersion: v1
kind: Pod
metadata: { name: db-1, namespace: team, ownerReferences: [{ apiVersion: example.com/v1, kind: Database, name: db }] }
spec: { containers: [{ name: db, envFrom: [{ secretRef: { name: login } }] }] }`).read();
    expect(lines(db, 'configuration/env')).toContain(
      'Pod db-1 in team makes a variable of every key in Secret login (which does not exist).',
    );
  });
});

it.each([
  ['{}', 'is a single run'],
  ['{ completions: 3 }', 'has a fixed count: 3 pods must succeed, one at a time'],
  ['{ completions: 6, parallelism: 2 }', 'has a fixed count: 6 pods must succeed, up to 2 at a time'],
  ['{ parallelism: 4 }', 'is a work queue with 4 workers'],
])('names the pattern of a Job with %s', (spec, words) => {
  const job = `{ apiVersion: batch/v1, kind: Job, metadata: { name: load, namespace: team }, spec: ${spec} }`;
  expect(lines(clusterOf(job).read(), 'workloads/job').at(-1)).toBe(`Job load in team ${words}.`);
});

it('follows a request through a Gateway, and metrics through a ServiceMonitor', () => {
  const db = clusterOf(`${application('web')}
---
{ apiVersion: v1, kind: Service, metadata: { name: web, namespace: team, labels: { app: web } }, spec: { selector: { app: web } } }
---
{ apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: { name: public, namespace: edge } }
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: { name: site, namespace: team }
spec: { hostnames: [a.example], parentRefs: [{ name: public, namespace: edge }], rules: [{ backendRefs: [{ name: web }] }] }
---
{ apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: { name: all, namespace: team }, spec: { selector: { matchLabels: { app: web } } } }`).read();
  expect([lines(db, 'networking/entry').at(-1), lines(db, 'observability/prometheus').at(-1)]).toEqual([
    'HTTPRoute site in team sends requests for a.example to Service web. Behind that is 1 pod, which is ready. It belongs to Deployment web. The proxy in front is Gateway public in edge.',
    'ServiceMonitor all in team tells Prometheus what to scrape. It selects Service web.',
  ]);
  expect(STEPS.flatMap((step) => undrawn(db, step.show(db)))).toEqual([]);
});
