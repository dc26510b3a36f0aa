import { describe, expect, it } from 'vitest';
import { restarted, watched, without } from '@/lib/analysis/hazards/testing/hazards';
import { app, make } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { NOW } from '@/lib/testing/cluster';

const [WEB, CART, SERVICE] = ['apps/Deployment/shop/web', 'apps/Deployment/shop/cart', 'core/Service/shop/cart'];
const POLICY = 'networking.k8s.io/NetworkPolicy/shop/lock';
const ADDRESS = 'spec.template.spec.containers[name=app].env[name=CART_URL].value';

const web = (spec: JsonObject = {}, url = 'http://cart', more: JsonObject[] = []) =>
  app('shop/web', {
    container: { env: [{ name: 'CART_URL', value: url }, ...more] },
    spec: { nodeName: 'node-1', ...spec },
  });
const cart = (replicas = 2, containerPort = 8080) =>
  app('shop/cart', { replicas, container: { ports: [{ name: 'http', containerPort }] }, spec: { nodeName: 'node-2' } });
const service = (spec: JsonObject = {}) =>
  make('v1', 'Service', 'shop/cart', {
    spec: { selector: { app: 'cart' }, ports: [{ port: 80, targetPort: 8080 }], ...spec },
  });
const policy = (name: string, on: string, spec: JsonObject) =>
  make('networking.k8s.io/v1', 'NetworkPolicy', `shop/${name}`, {
    spec: { podSelector: { matchLabels: { app: on } }, ...spec },
  });
const TO_DNS = { to: [{ namespaceSelector: {} }], ports: [{ port: 53, protocol: 'UDP' }] };
const FROM_WEB = { ingress: [{ from: [{ podSelector: { matchLabels: { app: 'web' } } }] }] };
const dnsService = make('v1', 'Service', 'kube-system/kube-dns', { spec: { clusterIP: '10.96.0.10' } });

const objectsWith = (changed: KubeObject[]) => [
  ...new Map([...web(), ...cart(), service(), ...changed].map((each) => [idOf(each), each])).values(),
];
const shopOf = (changed: KubeObject[] = [], options?: { complete: boolean }) =>
  watched('broken-call', objectsWith(changed), options);

const FAULTS: [name: string, change: KubeObject[], said: string, lead: string, field?: string][] = [
  ['at zero', cart(0), 'call Service cart: Deployment cart is scaled to zero', CART, 'spec.replicas'],
  [
    'without the port',
    [service({ ports: [{ port: 81, targetPort: 8080 }] })],
    'it has no port 80, only 81',
    SERVICE,
    'spec.ports',
  ],
  [
    'selecting nothing',
    [service({ selector: { app: 'kart' } })],
    'its selector app=kart matches no pod',
    SERVICE,
    'spec.selector',
  ],
  [
    'with a wrong target',
    [service({ ports: [{ port: 80, targetPort: 'web' }] })],
    'do not serve its target port web',
    SERVICE,
    'spec.ports',
  ],
  [
    'whose pods moved port',
    cart(2, 9090),
    'do not serve its target port 8080',
    CART,
    'spec.template.spec.containers[name=app].ports',
  ],
  [
    'that is Local',
    [service({ internalTrafficPolicy: 'Local' })],
    'no endpoint on node-1, where web runs',
    SERVICE,
    'spec.internalTrafficPolicy',
  ],
  [
    'closed to ingress',
    [policy('lock', 'cart', {})],
    'NetworkPolicy lock allows no ingress from web on 8080/TCP',
    POLICY,
  ],
  [
    'closed to egress',
    [policy('lock', 'web', { egress: [TO_DNS], policyTypes: ['Egress'] })],
    'allows no egress to its pods on 8080/TCP',
    POLICY,
  ],
  [
    'without egress to DNS',
    [policy('lock', 'web', { egress: [{ to: [{ podSelector: {} }] }] })],
    "resolve Service cart: NetworkPolicy lock allows no egress to the cluster's DNS",
    POLICY,
  ],
  [
    'under dnsPolicy Default',
    web({ dnsPolicy: 'Default' }),
    "its dnsPolicy Default uses the Node's DNS",
    WEB,
    'spec.template.spec.dnsPolicy',
  ],
  [
    'from the host network',
    web({ hostNetwork: true }),
    'ClusterFirst on the host network',
    WEB,
    'spec.template.spec.hostNetwork',
  ],
  [
    'through a public resolver',
    web({ dnsPolicy: 'None', dnsConfig: { nameservers: ['8.8.8.8'] } }),
    'asks only 8.8.8.8',
    WEB,
    'spec.template.spec.dnsConfig',
  ],
  [
    'with no search domain',
    web({ dnsPolicy: 'None', dnsConfig: { nameservers: ['10.96.0.10'] } }),
    'completes the name cart',
    WEB,
    'spec.template.spec.dnsConfig',
  ],
  ['by a wrong name', web({}, 'http://kart'), 'Service kart: it does not exist', WEB, ADDRESS],
  ['on a wrong port', web({}, 'cart:81'), 'it has no port 81', WEB, ADDRESS],
];

describe.each(FAULTS)('a call to a Service %s', (_, change, said, lead, field) => {
  it('is info when it was so at first sight', () => {
    expect(shopOf(change).found()).toMatchObject([
      { object: WEB, severity: 'info', message: expect.stringContaining(said) },
    ]);
  });

  it('is a warning when a change brings it about, and ends when that is undone', () => {
    const shop = shopOf();
    expect(shop.found()).toEqual([]);
    shop.upsert(change);
    expect(shop.found(NOW + 1000)).toEqual([]);
    const [finding] = shop.found();
    expect(finding).toMatchObject({ severity: 'warning', message: expect.stringContaining(said) });
    expect(finding?.evidence?.[0]).toEqual({ object: lead, fields: field && expect.arrayContaining([field]) });
    shop.remove(POLICY);
    shop.upsert([...web(), ...cart(), service()]);
    expect(shop.found()).toEqual([]);
  });

  it('stays a warning after a restart', () => {
    const shop = shopOf();
    shop.upsert(change);
    // History dates a creation by the object's own timestamp.
    const expected = shop.found().map((finding) => ({ ...finding, since: expect.any(String) }));
    expect(restarted('broken-call', shop, objectsWith(change)).found()).toEqual(expected);
  });

  it('is a warning under an overlay, which leaves nothing behind', () => {
    const shop = shopOf();
    const upsert = change.filter(({ kind }) => kind !== 'Pod' && kind !== 'ReplicaSet');
    expect(shop.found(NOW)).toEqual([]);
    expect(shop.graph.withOverlay({ upsert }, () => shop.found(NOW))).toMatchObject([{ severity: 'warning' }]);
    expect(shop.found(NOW)).toEqual([]);
  });
});

it('names a deleted Service, a deleted workload and a deleted policy first', () => {
  const leadAfter = (removed: KubeObject[], more: KubeObject[] = []) => {
    const shop = shopOf(more);
    for (const object of removed) shop.remove(object);
    return shop.found().map(({ severity, evidence }) => [severity, evidence?.[0]]);
  };
  const allow = policy('allow', 'cart', FROM_WEB);
  expect(leadAfter([service()])).toEqual([['warning', { object: SERVICE }]]);
  expect(leadAfter(cart())).toEqual([['warning', { object: CART }]]);
  expect(leadAfter([allow], [allow, policy('lock', 'cart', {})])).toEqual([['warning', { object: idOf(allow) }]]);
});

it('warns of a Service that also selects pods without its port, unless the port goes by name', () => {
  const other = app('shop/admin', { container: { ports: [{ containerPort: 9000 }] } });
  const shop = shopOf(other);
  const all = [...other, ...cart()].filter(({ kind }) => kind === 'Pod');
  shop.upsert(all.map((pod) => ({ ...pod, metadata: { ...pod.metadata, labels: { tier: 'back' } } })));
  shop.upsert([service({ selector: { tier: 'back' } })]);
  expect(shop.said()).toEqual([
    'warning: Deployment web cannot call Service cart: it also selects the pods of Deployment admin, which do not serve its target port 8080',
  ]);
  shop.upsert([service({ selector: { tier: 'back' }, ports: [{ port: 80, targetPort: 'http' }] })]);
  expect(shop.said()).toEqual([]);
});

it('keeps an old fault at info through changes that do not bring it about', () => {
  const ports = [{ port: 81, targetPort: 8080 }];
  const shop = shopOf([service({ ports })]);
  shop.upsert([service({ ports: [...ports, { port: 82, targetPort: 8080 }] }), policy('lock', 'cart', FROM_WEB)]);
  shop.upsert(web({}, 'http://cart/v2'));
  expect(shop.found()).toMatchObject([{ severity: 'info' }]);
});

it('takes a new workload as first sight, but not one that is deleted and made again', () => {
  const shop = watched('broken-call', [...cart(), service()]);
  shop.upsert(web({}, 'http://assistant:80'));
  expect(shop.found()).toMatchObject([{ severity: 'info' }]);
  shop.upsert(web());
  for (const object of web()) shop.remove(object);
  shop.upsert(web({ dnsPolicy: 'Default' }));
  expect(shop.found()).toMatchObject([{ severity: 'warning' }]);
});

it.each<[string, KubeObject[]]>([
  ['an outside host', web({}, 'https://example.com')],
  ['a switch in place of a host', web({}, 'false')],
  ['a name in hostAliases', web({ hostAliases: [{ ip: '10.0.0.9', hostnames: ['legacy'] }] }, 'http://legacy')],
  ['a Service of a cluster set', web({}, 'http://stock.shop.svc.clusterset.local')],
  ['any port of a headless Service', [service({ clusterIP: 'None' }), ...web({}, 'cart:7000')]],
  ['an ExternalName', [service({ type: 'ExternalName', externalName: 'example.com', ports: [] })]],
  [
    'a caller at zero',
    [...cart(0), ...app('shop/web', { replicas: 0, container: { env: [{ name: 'CART_URL', value: 'http://cart' }] } })],
  ],
  [
    'policies that allow it',
    [policy('in', 'cart', FROM_WEB), policy('out', 'web', { egress: [TO_DNS, { to: [{ podSelector: {} }] }] })],
  ],
  [
    'a DNS cache on the Node',
    [policy('out', 'web', { egress: [{ to: [{ ipBlock: { cidr: '169.254.20.10/32' } }, { podSelector: {} }] }] })],
  ],
  [
    'a resolver set up by hand',
    [
      dnsService,
      ...web({ dnsPolicy: 'None', dnsConfig: { nameservers: ['10.96.0.10'], searches: ['shop.svc.cluster.local'] } }),
    ],
  ],
  ['the host network with cluster DNS', web({ hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' })],
  ['a Local Service on the same Node', [service({ internalTrafficPolicy: 'Local' }), ...web({ nodeName: 'node-2' })]],
  [
    'a workload that KEDA keeps at zero',
    [...cart(0), make('keda.sh/v1alpha1', 'ScaledObject', 'shop/cart', { spec: { scaleTargetRef: { name: 'cart' } } })],
  ],
])('is quiet about %s', (_, change) => {
  const shop = shopOf();
  shop.upsert(change);
  expect(shop.said()).toEqual([]);
});

it('takes the port from the variable beside the host', () => {
  const port = (value: string) =>
    web({}, '', [
      { name: 'CART_HOST', value: 'cart' },
      { name: 'CART_PORT', value },
    ]);
  expect(shopOf(port('80')).said()).toEqual([]);
  expect(shopOf(port('8080')).said()).toEqual([
    'info: Deployment web cannot call Service cart: it has no port 8080, only 80',
  ]);
});

it('makes one finding of all the calls that DNS fails', () => {
  const stock = make('v1', 'Service', 'depot/stock', { spec: {} });
  const shop = shopOf([
    stock,
    ...web({ dnsPolicy: 'Default' }, 'http://cart', [{ name: 'STOCK_URL', value: 'http://stock.depot' }]),
  ]);
  expect(shop.said()).toEqual([expect.stringContaining('cannot resolve Services depot/stock and cart')]);
});

it('claims nothing from what cannot be seen', () => {
  expect(shopOf(web({}, 'http://kart'), { complete: false }).said()).toEqual([]);
  const shop = shopOf();
  shop.upsert([policy('lock', 'cart', {})]);
  expect(shop.said(undefined, without('networking.k8s.io/NetworkPolicy'))).toEqual([]);
  expect(JSON.stringify(shop.found(undefined, without('core/Namespace')))).not.toContain('Namespace');
  shop.remove(SERVICE);
  expect(shop.said(undefined, without('core/Service'))).toEqual([]);
  expect(shop.said()).toHaveLength(1);
});
