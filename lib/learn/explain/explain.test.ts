import { expect, it } from 'vitest';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { plainText } from '@/lib/learn/plain-text';
import { application, undrawn, within } from '@/lib/learn/testing/examples';
import { clusterOf, NOW, objects } from '@/lib/testing/cluster';
import { explain } from './explain';

const TEAM = 'core/Namespace/_/team';
const WEB = 'apps/Deployment/team/web';

/** Each step's text by its key, once it is known that its map draws all that it lights. */
function told(db: ClusterView, id: string, keys?: string[]) {
  const steps = explain(id).steps.filter(({ key }) => keys?.includes(key) ?? true);
  const shown = steps.map((step) => [step.key, step.show(db)] as const);
  expect(shown.flatMap(([, each]) => undrawn(db, each))).toEqual([]);
  return Object.fromEntries(shown.map(([key, { text }]) => [key, plainText(text)]));
}

it('explains an empty namespace', () => {
  expect(told(clusterOf('{ apiVersion: v1, kind: Namespace, metadata: { name: team } }').read(), TEAM)).toEqual({
    runs: 'Nothing runs in Namespace team.',
    'way-in': 'It has no Service, so nothing here can be reached by name.',
    calls: 'With no application to be seen here, there are no calls to show.',
    config: 'With no application to be seen here, there is no config in use to show.',
    data: 'With no application to be seen here, there is no data in use to show.',
    identity: 'Nothing here names a ServiceAccount.',
    deploys: 'With no application to be seen here, there is no source to show.',
    wrong: 'Nothing needs attention now.',
  });
});

it('claims no load balancer before there is one, and leaves out the API server’s Service', () => {
  const db = clusterOf(`${application('web', { namespace: 'default' })}
---
{ apiVersion: v1, kind: Service, metadata: { name: web, namespace: default }, spec: { type: LoadBalancer, selector: { app: web } } }
---
{ apiVersion: v1, kind: Service, metadata: { name: kubernetes, namespace: default } }`).read();
  expect(told(db, 'core/Namespace/_/default', ['way-in'])['way-in']).toBe(
    'Service web asks for a load balancer, in front of Deployment web.\nInside the cluster, Service web answers at web.default.svc.',
  );
});

it('gives a line to each application that calls a Service', () => {
  const container = "env: [{ name: DB_URL, value: 'http://db:5432' }]";
  const db = clusterOf(`${application('api', { container })}${application('web', { container })}
---
{ apiVersion: v1, kind: Service, metadata: { name: db, namespace: team }, spec: { ports: [{ port: 5432 }] } }`).read();
  expect(told(db, TEAM, ['calls']).calls?.split('\n').slice(0, 3)).toEqual([
    '2 applications here appear to call Services:',
    'api calls db',
    'web calls db',
  ]);
});

it('sums up a namespace of 300 applications in a few lines', () => {
  const one = JSON.stringify(objects(application('web', { container: 'envFrom: [{ configMapRef: { name: web } }]' })));
  const all = Array.from({ length: 300 }, (_, at) => one.replaceAll('web', `app${100 + at}`));
  const db = clusterOf(all.flatMap((each) => JSON.parse(each) as ReturnType<typeof objects>)).read();
  const steps = explain(TEAM).steps.map((step) => step.show(db));
  const texts = steps.map(({ text }) => plainText(text).split('\n'));
  expect([texts[0]?.[0], texts[0]?.at(-1)]).toEqual([
    'Namespace team runs 300 Deployments. Together they have 300 pods, all ready. The largest:',
    'and 294 more applications',
  ]);
  expect(texts[6]?.[0]).toBe('The first 60 of the 300 applications here come from a source that is not known.');
  expect(Math.max(...texts.map(({ length }) => length), ...steps.map(({ lit }) => lit.length))).toBeLessThan(10);
});

it('explains a suspended CronJob, a bare pod and a custom resource', () => {
  const db = clusterOf(`
apiVersion: batch/v1
kind: CronJob
metadata: { name: backup, namespace: team }
spec:
  schedule: 0 3 * * 1
  suspend: true
  jobTemplate: { spec: { template: { spec: { containers: [{ name: a, image: 'backup:2@sha256:abc' }] } } } }
---
{ apiVersion: v1, kind: Pod, metadata: { name: debug, namespace: team }, spec: { containers: [{ name: a, image: busybox }] } }
---
{ apiVersion: example.com/v1, kind: Database, metadata: { name: db, namespace: team }, spec: { secretRef: { name: login } } }
---
{ apiVersion: v1, kind: Secret, metadata: { name: login, namespace: team } }
---
apiVersion: v1
kind: Pod
metadata: { name: db-1, namespace: team, ownerReferences: [{ apiVersion: example.com/v1, kind: Database, name: db }] }
spec: { containers: [{ name: a, image: postgres }], volumes: [{ name: d, persistentVolumeClaim: { claimName: disk } }] }`).read();
  expect(told(db, 'batch/CronJob/team/backup').runs).toBe(
    'CronJob backup in team is due every Monday at 03:00, but is suspended. Its image is backup:2.',
  );
  expect(told(db, 'core/Pod/team/debug').runs).toBe(
    'Pod debug in team is not ready. Its image is busybox. No controller owns it, so nothing will replace it if it goes.',
  );
  expect(told(db, 'example.com/Database/team/db')).toMatchObject({
    runs: 'Database db in team is not itself a workload. It owns Pod db-1. In all it has 1 pod, which is not ready. Its image is postgres.',
    config: 'Database db uses 1 Secret:\nSecret login',
    data: 'Database db keeps data in 1 PersistentVolumeClaim:\ndisk (which does not exist)',
  });
});

it('warns of an identity that may do anything', () => {
  const db = clusterOf(`${application('web', { spec: 'serviceAccountName: web' })}
---
{ apiVersion: v1, kind: ServiceAccount, metadata: { name: web, namespace: team } }
---
{ apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: { name: all }, rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: web }
roleRef: { kind: ClusterRole, name: all }
subjects: [{ kind: ServiceAccount, name: web, namespace: team }]`).read();
  expect(told(db, WEB, ['identity']).identity?.split('\n')).toEqual([
    'Deployment web runs as ServiceAccount web.',
    'Across the cluster, ClusterRole all lets it:',
    'do anything to every resource',
    'Take care: it may do anything to any resource.',
  ]);
});

it('tells a viewer with narrow rights what cannot be seen, and calls nothing absent', () => {
  const { reader } = clusterOf(application('web', { spec: 'serviceAccountName: web' }));
  expect(told(reader.read(within('team', 'apps/Deployment'), NOW), WEB)).toMatchObject({
    runs: 'Deployment web in team reports 1/1 ready. Its image is web:1.',
    'way-in': 'Services cannot be seen from here, so neither can the way in.',
    identity:
      'Deployment web runs as ServiceAccount web.\nThis answer may be incomplete: not all ClusterRoleBindings and RoleBindings can be seen.',
    wrong: 'Nothing that can be seen from here needs attention.',
  });
  expect(told(reader.read(within('team', 'core/Pod'), NOW), TEAM).runs).toBe(
    'Namespace team runs 1 Pod. There may be more that cannot be seen from here.\nPod web-1-a is ready',
  );
});

it('says the same of what is forbidden whether or not it exists, and that a deleted subject is gone', () => {
  const { reader, remove, read } = clusterOf(application('web'));
  const forbidden = () => explain(WEB).steps.map((step) => step.show(reader.read(within('other'), NOW)));
  const before = forbidden();
  remove(WEB);
  expect(forbidden()).toEqual(before);
  expect(before[0]).toMatchObject({ lacking: 'unseen', lit: [] });
  expect(explain(WEB).steps[0]?.show(read())).toMatchObject({
    text: [{ paragraph: ['Deployment web does not exist now.'] }],
    lacking: 'gone',
  });
});
