import { expect, it } from 'vitest';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Scope } from '@/lib/k8s/scope';
import type { Shown } from '@/lib/learn/model';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { parseAuthored } from './parse';
import { walkthroughOf } from './walkthrough';

const SHOP = `
{ apiVersion: apps/v1, kind: Deployment, metadata: { name: web, namespace: shop } }
---
{ apiVersion: v1, kind: Pod, metadata: { name: web-1, namespace: shop, labels: { app: web } } }
---
{ apiVersion: v1, kind: Pod, metadata: { name: web-2, namespace: shop, labels: { app: web } } }
---
{ apiVersion: v1, kind: Pod, metadata: { name: web-3, namespace: blog, labels: { app: web } } }
---
{ apiVersion: v1, kind: Node, metadata: { name: node-1 } }
---
{ apiVersion: networking.istio.io/v1, kind: Gateway, metadata: { name: edge, namespace: shop } }
---
{ apiVersion: example.com/v1, kind: Widget, metadata: { name: gear, namespace: shop } }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: admins }
subjects: [{ kind: User, name: ada }]
`;
const WEB = 'apps/Deployment/shop/web';
const BLOGGER: Scope = { key: 'blogger', allows: (_, namespace) => namespace === 'blog', namespaces: ['blog'] };

function shown(settings: string, db: ClusterView = clusterOf(SHOP).read(), text = ''): Shown {
  const parsed = parseAuthored(
    `---\nversion: 1\ntitle: T\n---\n## S\n${text}\n\`\`\`yaml driftmap\n${settings}\n\`\`\``,
  );
  if ('faults' in parsed) throw new Error(JSON.stringify(parsed));
  return walkthroughOf('t.md', parsed.authored).steps[0]!.show(db);
}

function said({ text }: Shown): string {
  const spans = text.flatMap((block) => ('paragraph' in block ? block.paragraph : []));
  return spans.map((span) => (typeof span === 'string' ? span : Object.values(span).join())).join('');
}

it.each([
  ['show: deploy/web', [WEB], { focus: WEB }],
  ['show: deployments.apps/web\nmap: cluster', [WEB], {}],
  [`namespace: blog\nshow: ${WEB}\nmap: namespace\nlens: storage`, [WEB], { namespace: 'blog', lens: 'storage' }],
  ['namespace: shop\nshow: Node/node-1\nmap: Deployment/web', ['core/Node/_/node-1'], { focus: WEB }],
  [
    'namespace: shop\nshow: { kind: po, labels: { app: web } }',
    ['core/Pod/shop/web-1', 'core/Pod/shop/web-2'],
    { namespace: 'shop' },
  ],
  [
    'show: { kind: Pod, labels: { app: web } }',
    ['core/Pod/blog/web-3', 'core/Pod/shop/web-1', 'core/Pod/shop/web-2'],
    {},
  ],
  ['show: Gateway/edge\nmap: cluster', ['networking.istio.io/Gateway/shop/edge'], {}],
  ['show: Widget/gear\nmap: cluster', ['example.com/Widget/shop/gear'], {}],
  ['show: User/ada\nmap: cluster', ['rbac.authorization.k8s.io/User/_/ada'], {}],
  ['namespace: shop', [], { namespace: 'shop' }],
])('%j lights %j on %j', (settings, lit, place) => {
  expect(shown(settings)).toEqual({ text: [], lit, place });
});

it('links code that names one of its objects', () => {
  expect(shown('show: Deployment/web', undefined, '`web` `other`').text).toEqual([
    { paragraph: [{ object: WEB, label: 'web' }, ' ', { code: 'other' }] },
  ]);
});

it('says that an object is gone, keeps the words, and falls back to the namespace', () => {
  const cluster = clusterOf(SHOP);
  cluster.remove(WEB);
  const step = shown('namespace: shop\nshow: Deployment/web\nmap: Deployment/web', cluster.read(), 'Ours. ');
  expect(step).toMatchObject({ lacking: 'gone', lit: [], place: { namespace: 'shop' } });
  expect(said(step)).toBe('Ours.Not shown. There is no Deployment web in shop.');
});

it('shows what is left when only some objects are gone', () => {
  const step = shown('show: [Service/web, Deployment/web]');
  expect(step).toMatchObject({ lacking: undefined, lit: [WEB], place: { focus: WEB } });
  expect(said(step)).toBe('Not shown. There is no Service web.');
});

it('claims that nothing matches only where the kind is fully listed', () => {
  const settings = 'show: { kind: Pod, labels: { app: db } }';
  expect(said(shown(settings))).toBe('Not shown. There is no Pod labelled app=db.');
  const inDump = shown(settings, clusterOf(SHOP, { complete: false }).read());
  expect(inDump.lacking).toBe('unseen');
  expect(said(inDump)).toContain('this source has no full list of that kind. There may or may not be one.');
});

it.each([
  'namespace: shop\nshow: Deployment/web',
  'show: Deployment/web',
  `map: ${WEB}`,
  'show: { kind: Pod, namespace: shop, labels: { app: web } }',
  'show: Node/node-1',
  'show: Widget/gear',
  'show: User/ada',
])('tells a viewer who may not see it the same of %j, whether or not it exists', (settings) => {
  const [full, empty] = [SHOP, []].map((held) => shown(settings, clusterOf(held).reader.read(BLOGGER, NOW), '`web`'));
  expect(full).toEqual(empty);
  expect(full).toMatchObject({ lacking: 'unseen', lit: [] });
});

it("lights only the viewer's share of a selector's matches", () => {
  const db = clusterOf(SHOP).reader.read(BLOGGER, NOW);
  expect(shown('show: { kind: Pod, labels: { app: web } }', db).lit).toEqual(['core/Pod/blog/web-3']);
});
