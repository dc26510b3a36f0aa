import { expect, it } from 'vitest';
import { fixture, inspect } from '@/lib/kinds/testing/fixture';
import { clusterOf } from '@/lib/testing/cluster';

const entry = (host: string, more = ''): string => `ServiceEntry other/e: {spec: {hosts: ["${host}"], ${more}}}`;
const rule = (exportTo: string): string =>
  `DestinationRule other/d: {spec: {host: web.shop.svc.cluster.local, exportTo: [${exportTo}], subsets: [{name: v2}]}}`;

it.each([
  ['host: web', '', '', []],
  ['host: vm', '', '', ['missing-reference']],
  ['host: vm', '', entry('vm.shop.svc.cluster.local'), []],
  ['host: web.shop', '', '', ['missing-reference']],
  ['host: api.example.com', '', '', ['missing-reference']],
  ['host: api.example.com', '', entry('*.example.com'), []],
  ['host: api.example.com', '', entry('api.example.com', 'exportTo: ["."]'), ['missing-reference']],
  ['host: db.shop.svc.clusterset.local', '', '', []],
  ['host: web, subset: v2', '', rule('"."'), ['missing-subset']],
  ['host: web, subset: v2', '', rule('shop'), []],
  ['host: web, subset: v2', '', rule('"*"'), []],
  ['host: web, subset: v2', 'gateways: [other/g]', `${rule('"."')}\nnetworking.istio.io/Gateway other/g: {}`, []],
])('a route to {%s} with {%s}, beside %s', (destination, more, others, rules) => {
  const yaml = `VirtualService r: {spec: {http: [{route: [{destination: {${destination}}}]}], ${more}}}\nService web: {}\n${others}`;
  expect(inspect(yaml, undefined, { complete: true }).findings.map((text) => text.split(' ')[1])).toEqual(rules);
});

it.each([
  ['', ['routes Service vm'], ['governs Service vm']],
  [entry('vm.shop.svc.cluster.local'), ['routes ServiceEntry e'], ['governs ServiceEntry e']],
])('a host that no Service has, beside %s', (others, routed, governed) => {
  const yaml = `VirtualService r: {spec: {http: [{route: [{destination: {host: vm}}]}]}}\nDestinationRule d: {spec: {host: vm}}\n${others}`;
  expect([inspect(yaml).edges, inspect(yaml, 'DestinationRule d').edges]).toEqual([routed, governed]);
  expect(clusterOf(fixture(yaml)).read().incoming('core/Service/shop/vm')).toHaveLength(others ? 0 : 2);
});

const WEB = '{spec: {selector: {matchLabels: {app: web}}}}';
const MOVED = 'ConfigMap istio-system/istio: {data: {mesh: "rootNamespace: mesh"}}';

it.each([
  [`AuthorizationPolicy istio-system/p: ${WEB}`, ['Pod web']],
  [`AuthorizationPolicy other/p: ${WEB}`, []],
  [`AuthorizationPolicy istio-system/p: ${WEB}\n${MOVED}`, []],
  [`AuthorizationPolicy mesh/p: ${WEB}\n${MOVED}`, ['Pod web']],
  [`PeerAuthentication istio-system/p: ${WEB}`, []],
  ['PeerAuthentication istio-system/p: {}', ['Namespace istio-system', 'Namespace shop']],
])('%s governs %j', (policy, targets) => {
  const { edges } = inspect(
    `${policy}\nPod web: {labels: {app: web}}\nPod db, Namespace shop, Namespace istio-system: {}`,
  );
  expect(edges).toEqual(targets.map((target) => `governs ${target}`));
});
