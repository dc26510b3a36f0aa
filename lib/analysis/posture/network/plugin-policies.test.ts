import { expect, it } from 'vitest';
import { fixture, id, inspect } from '@/lib/kinds/testing/fixture';
import { clusterOf } from '@/lib/testing/cluster';
import { canReach, type Reach } from './reach';
import { noNetworkPolicy } from './uncovered';

const WORLD = `
Namespace shop: {labels: {team: sales}}
Pod web: {labels: {app: web}, spec: {containers: [{name: a}]}}
Pod api: {labels: {app: api, tier: back}, spec: {serviceAccountName: api, containers: [{name: a}]}}
`;
const ask = (yaml: string): Reach =>
  canReach(clusterOf(fixture(WORLD + yaml), { complete: true }).read(), { from: 'pod/web', to: 'pod/api', port: '80' });
const cilium = (labels: string, rules = 'ingress: [{}]', name = 'CiliumNetworkPolicy guard'): string =>
  `${name}: {spec: {endpointSelector: {matchLabels: {${labels}}}, ${rules}}}`;
const calico = (selector: string, more = ''): string =>
  `crd.projectcalico.org/GlobalNetworkPolicy guard: {spec: {selector: "${selector}", ${more}}}`;

it.each([
  [cilium('app: api'), 'unknown'],
  [cilium('"k8s:app": api', 'ingressDeny: [{}]'), 'unknown'],
  [cilium('app: web', 'egress: [{}]'), 'unknown'],
  [cilium('app: web'), 'allowed'],
  [cilium('app: db'), 'allowed'],
  [cilium('', undefined, 'CiliumNetworkPolicy other/guard'), 'allowed'],
  [cilium('io.cilium.k8s.policy.serviceaccount: api'), 'unknown'],
  [cilium('io.cilium.k8s.namespace.labels.team: sales', undefined, 'CiliumClusterwideNetworkPolicy guard'), 'unknown'],
  [cilium('io.kubernetes.pod.namespace: other', undefined, 'CiliumClusterwideNetworkPolicy guard'), 'allowed'],
  ['CiliumNetworkPolicy guard: {specs: [{endpointSelector: {}, ingress: [{}]}]}', 'unknown'],
  ['CiliumClusterwideNetworkPolicy guard: {spec: {nodeSelector: {}, ingress: [{}]}}', 'allowed'],
  ['projectcalico.org/NetworkPolicy guard: {spec: {}}', 'unknown'],
  ['projectcalico.org/NetworkPolicy knp.default.guard: {spec: {}}', 'allowed'],
  [calico('all()'), 'unknown'],
  [calico("app == 'api'", 'types: [Egress]'), 'allowed'],
  [calico("app == 'db' || has(tier) && app in {'api', 'x'}"), 'unknown'],
  [calico("(app == 'db' || has(tier)) && app not in {'api'}"), 'allowed'],
  [calico("!has(tier) || app starts with 'w' || app ends with 'b' || app contains 'z'"), 'allowed'],
  [calico("projectcalico.org/namespace != 'shop'"), 'allowed'],
  [calico('', `namespaceSelector: "team == 'ops'"`), 'allowed'],
  [calico('', `namespaceSelector: "projectcalico.org/name == 'shop'"`), 'unknown'],
  [calico('app = = broken'), 'unknown'],
  // The plugin's policy may allow what the NetworkPolicy does not.
  [`NetworkPolicy deny: {spec: {podSelector: {}}}\n${cilium('app: api')}`, 'unknown'],
  [`NetworkPolicy deny: {spec: {podSelector: {}}}\n${cilium('app: web', 'egress: [{}]')}`, 'denied'],
])('%s leaves web to api %s', (yaml, verdict) => {
  const reach = ask(yaml);
  expect(reach.verdict).toBe(verdict);
  if (verdict === 'unknown') expect(JSON.stringify(reach.paths)).toMatch(/Policy guard/);
});

it.each([cilium('app: api'), calico("app == 'api'")])('%s covers the pod that it selects', (yaml) => {
  const db = clusterOf(fixture(WORLD + yaml), { complete: true }).read();
  expect(noNetworkPolicy.find?.(db, { namespaces: [], includeSystem: true }).map(({ object }) => object)).toEqual([
    id('Pod web'),
  ]);
  expect(db.incoming(id('Pod api')).map(({ type }) => type)).toEqual(['governs']);
  expect(inspect(yaml + WORLD).edges).toEqual(['governs Pod api']);
});
