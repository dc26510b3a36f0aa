import { expect, it } from 'vitest';
import { fixture } from '@/lib/kinds/testing/fixture';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { search } from './search';

const cluster = clusterOf(`
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: shop, labels: { app.kubernetes.io/part-of: store } }
spec: { replicas: 0, template: { spec: { containers: [{ name: app, image: ghcr.io/acme/front:2 }] } } }
---
apiVersion: v1
kind: Service
metadata: { name: web, namespace: shop }
spec: { clusterIP: 10.96.0.7 }
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: web, namespace: shop }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: door, namespace: shop }
spec: { rules: [{ host: buy.example.com }] }
---
apiVersion: v1
kind: Pod
metadata: { name: db-0, namespace: shop-staging, labels: { tier: Data } }
spec: { containers: [{ name: db, image: 'postgres:16' }] }
status: { phase: Failed, podIP: 10.244.0.12, podIPs: [{ ip: 10.244.0.12 }] }
---
apiVersion: v1
kind: Pod
metadata: { name: db-1, namespace: shop-staging, labels: { tier: database } }
spec: { nodeName: ip-10-0-1-5.ec2.internal, containers: [{ name: db, image: 'mysql:9' }] }
status: { phase: Succeeded, podIP: 10.244.0.1, podIPs: [{ ip: 10.244.0.1 }] }
---
apiVersion: v1
kind: Secret
metadata: { name: cobweb, namespace: vault }
stringData: { password: hunter2 }
---
apiVersion: example.com/v1
kind: Widget
metadata: { name: gear, namespace: vault }
`);
const resource = { version: 'v1', plural: 'widgets', namespaced: true, shortNames: ['wg'] };
cluster.graph.apply(
  { type: 'coverage', coverage: { kind: 'example.com/Widget', namespace: null, status: 'synced', resource } },
  NOW,
);

const found = (text: string) => search(cluster.read(), text).results.map(({ node }) => `${node.kind} ${node.name}`);

it.each<[string, string, string[]]>([
  ['name, best first', 'web', ['Deployment web', 'Service web', 'EndpointSlice web', 'Secret cobweb']],
  ['name in any case', ' DOOR ', ['Ingress door']],
  ['kind', 'ingress', ['Ingress door']],
  ['plural kind', 'ingresses', ['Ingress door']],
  ['kind with its group', 'kind:deployments.apps', ['Deployment web']],
  ['short name', 'svc', ['Service web']],
  ['short name from discovery', 'wg', ['Widget gear']],
  ['kind and name', 'deploy/web', ['Deployment web']],
  ['whole namespace', 'ns:shop svc', ['Service web']],
  ['namespace, not a longer one', 'ns:shop db', []],
  ['namespace and name', 'vault/web', ['Secret cobweb']],
  ['whole label', 'tier=data', ['Pod db-0']],
  ['label with its prefix', 'app.kubernetes.io/part-of=store', ['Deployment web']],
  ['label without its prefix', 'part-of=store', ['Deployment web']],
  ['selector', 'tier=data,app!=web', ['Pod db-0']],
  ['selector that excludes', 'pod tier!=data', ['Pod db-1']],
  ['selector that excludes, and objects without the key', 'ns:vault tier!=data', ['Secret cobweb', 'Widget gear']],
  ['selector with a set, from a command', "-l 'tier in (data, database), !app'", ['Pod db-0', 'Pod db-1']],
  ['selector that excludes a set', 'tier,tier notin (database,cache)', ['Pod db-0']],
  ['absent label', 'pod !tier', []],
  ['DNS name of a Service', 'web.shop', ['Service web']],
  ['full DNS name with a port', 'web.shop.svc.cluster.local:80', ['Service web']],
  ['DNS name in a URL', 'http://web-0.web.shop.svc:8080/x', ['Service web']],
  ['DNS name in another namespace', 'web.vault.svc', []],
  ['Node with a kind', 'pods ip-10-0-1-5.ec2.internal', ['Pod db-1']],
  ['Node, not a shorter name', 'node:ip-10-0-1', []],
  ['label key', 'label:part-of', ['Deployment web']],
  ['image with a tag', 'postgres:16', ['Pod db-0']],
  ['image of a template', 'ghcr.io/acme', ['Deployment web']],
  ['image only', 'image:web', []],
  ['IP of a Service', '10.96.0.7', ['Service web']],
  ['exact IP first, though its pod has finished', 'ip:10.244.0.1', ['Pod db-1', 'Pod db-0']],
  ['host', 'host:example.com', ['Ingress door']],
  ['host of a pasted URL', 'https://buy.example.com:8443/cart?id=1', ['Ingress door']],
  ['state', 'pod degraded', ['Pod db-0']],
  ['start of a state', 'po state:conv', ['Pod db-1']],
  ['every word', 'web postgres', []],
  ['no Secret value', 'hunter2', []],
  ['no pattern', '.*', []],
])('finds by %s', (_, text, expected) => {
  expect(found(text)).toEqual(expected);
});

it('says what matched when the name did not', () => {
  expect(search(cluster.read(), 'postgres').results.map(({ by }) => by)).toEqual(['image postgres:16']);
});

it('finds nothing outside the viewer’s scope', () => {
  const db = cluster.reader.read({ key: 'shop', allows: (_, namespace) => namespace === 'shop' }, NOW);
  expect(search(db, 'cobweb')).toEqual({ total: 0, results: [] });
});

it('counts every match and sends the best', () => {
  const many = Array.from({ length: 60 }, (_, index) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `c${59 - index}`, namespace: 'a' },
  }));
  const { total, results } = search(clusterOf(many).read(), 'cm');
  expect([total, results.length]).toEqual([60, 40]);
});

it.each(['octopi', 'oc'])('knows a custom kind as %s from its CRD alone', (word) => {
  const db = clusterOf(
    fixture(`
CustomResourceDefinition octopi.example.com:
  spec: {group: example.com, names: {kind: Octopus, plural: octopi, shortNames: [oc]}}
example.com/Octopus mine, example.org/Octopus theirs: {}`),
  ).read();
  expect(search(db, `kind:${word}`).results.map(({ node }) => node.name)).toEqual(['mine']);
});
