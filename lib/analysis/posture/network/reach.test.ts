import { BlockList } from 'node:net';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { app, make } from '@/lib/analysis/incidents/root-cause/testing/objects';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { isWithin } from './addresses';
import { canReach } from './reach';

const PORTS = [
  { name: 'http', containerPort: 8080 },
  { name: 'dns', containerPort: 53, protocol: 'UDP' },
];
const pod = (path: string, podIP: string, spec: JsonObject = {}, name = path.split('/')[1]) =>
  make(
    'v1',
    'Pod',
    path,
    { spec: { containers: [{ name: 'app', ports: PORTS }], ...spec }, status: { podIP } },
    { labels: { app: name } },
  );
const policy = (path: string, spec: JsonObject) =>
  make('networking.k8s.io/v1', 'NetworkPolicy', path, { spec: { podSelector: {}, ...spec } });
const service = (name: string, spec: JsonObject) => make('v1', 'Service', `shop/${name}`, { spec });
const labelled = (labels: Record<string, string>) => ({ matchLabels: labels });

const WORLD = [
  make('v1', 'Namespace', 'shop', {}, { labels: { team: 'sales' } }),
  make('v1', 'Namespace', 'ops', {}, { labels: { team: 'ops' } }),
  pod('shop/web', '10.0.0.1'),
  pod('shop/api', '10.0.0.2'),
  pod('ops/web', '10.0.1.1'),
  pod('ops/agent', '192.168.0.5', { hostNetwork: true }),
];
const [WEB, API, OPS_WEB, AGENT] = ['shop/pod/web', 'shop/pod/api', 'ops/pod/web', 'ops/pod/agent'];
const ask = (objects: KubeObject[], from: string, to: string, port?: string, complete = true) =>
  canReach(clusterOf([...WORLD, ...objects], { complete }).read(), { from, to, port });
const ingress = (rule: JsonObject) => policy('shop/in', { ingress: [rule] });
const DENY = policy('shop/deny', {});
const FROM_WEB = { podSelector: labelled({ app: 'web' }) };
const FROM_OPS = { namespaceSelector: labelled({ team: 'ops' }) };

describe('ingress', () => {
  it.each([
    ['no peers', { from: [] }, OPS_WEB, 'allowed'],
    ['a pod selector', { from: [FROM_WEB] }, WEB, 'allowed'],
    ['a pod selector, which stays in its namespace', { from: [FROM_WEB] }, OPS_WEB, 'denied'],
    ['both selectors in one peer', { from: [{ ...FROM_WEB, ...FROM_OPS }] }, OPS_WEB, 'allowed'],
    ['both selectors in one peer, which must both hold', { from: [{ ...FROM_WEB, ...FROM_OPS }] }, WEB, 'denied'],
    ['two peers, of which one is enough', { from: [FROM_WEB, FROM_OPS] }, WEB, 'allowed'],
    ['every namespace, which is not the outside', { from: [{ namespaceSelector: {} }] }, '8.8.8.8', 'denied'],
    [
      'the name label',
      { from: [{ namespaceSelector: labelled({ 'kubernetes.io/metadata.name': 'ops' }) }] },
      OPS_WEB,
      'allowed',
    ],
    ['a block', { from: [{ ipBlock: { cidr: '8.8.0.0/16', except: ['8.8.4.0/24'] } }] }, '8.8.8.8', 'allowed'],
    [
      "a block's exception",
      { from: [{ ipBlock: { cidr: '8.8.0.0/16', except: ['8.8.4.0/24'] } }] },
      '8.8.4.4',
      'denied',
    ],
    ['a block of the other family', { from: [{ ipBlock: { cidr: '0.0.0.0/0' } }] }, '2001:db8::1', 'denied'],
    ["a pod selector, given that pod's address", { from: [FROM_WEB] }, '10.0.0.1', 'allowed'],
    ['a selector of a pod on the host network', { from: [FROM_OPS] }, AGENT, 'unknown'],
    ['no rule for a pod on the host network', { from: [FROM_WEB] }, AGENT, 'unknown'],
    ["a block of the host's address", { from: [{ ipBlock: { cidr: '192.168.0.0/24' } }] }, AGENT, 'allowed'],
  ])('follows %s', (_, rule, from, verdict) => {
    expect(ask([ingress(rule)], from, API, '8080').verdict).toBe(verdict);
  });

  it.each([
    [{ port: 8080 }, 'http', 'allowed'],
    [{ port: 8080 }, '8080/udp', 'denied'],
    [{ port: 'http' }, '8080', 'allowed'],
    [{ port: 'http' }, '8081', 'denied'],
    [{ port: 'dns' }, '53', 'denied'],
    [{ port: 'dns', protocol: 'UDP' }, 'dns', 'allowed'],
    [{ protocol: 'SCTP' }, '9/sctp', 'allowed'],
    [{ port: 8000, endPort: 8080 }, '8080', 'allowed'],
    [{ port: 8000, endPort: 8080 }, '8081', 'denied'],
    [{ port: 8000, endPort: 8080 }, '7999', 'denied'],
  ])('with the port %j, %s is %s', (entry, port, verdict) => {
    expect(ask([ingress({ ports: [entry] })], WEB, API, port).verdict).toBe(verdict);
  });
});

it('names the rule that allows, or else the policies that isolate', () => {
  const policies = [DENY, ingress({ from: [FROM_OPS, FROM_WEB] })];
  const id = (name: string) => `networking.k8s.io/NetworkPolicy/shop/${name}`;
  expect(ask(policies, WEB, API, '80').paths).toMatchObject([
    {
      egress: { verdict: 'allowed', policies: [] },
      ingress: { verdict: 'allowed', policies: [{ id: id('in'), field: 'spec.ingress[0].from[1]' }] },
    },
  ]);
  expect(ask(policies, '8.8.8.8', API, '80').paths[0]?.ingress.policies).toMatchObject([
    { id: id('deny') },
    { id: id('in') },
  ]);
  expect(ask([DENY], API, API, '80').verdict).toBe('allowed');
});

it.each([
  [{}, 'allowed', 'denied'],
  [{ egress: [] }, 'allowed', 'denied'],
  [{ egress: [{ ports: [{ port: 1 }] }] }, 'denied', 'denied'],
  [{ egress: [{ to: [{ podSelector: labelled({ app: 'api' }) }], ports: [{ port: 'http' }] }] }, 'allowed', 'denied'],
  [{ policyTypes: ['Egress'], ingress: [] }, 'denied', 'allowed'],
  [{ policyTypes: ['Ingress'], ingress: [{}], egress: [{ ports: [{ port: 1 }] }] }, 'allowed', 'allowed'],
])('a policy with %j leaves egress %s and ingress %s', (spec, egress, ingress) => {
  expect(ask([policy('shop/p', spec)], WEB, API, '8080')).toMatchObject({
    verdict: egress === 'allowed' ? ingress : 'denied',
    paths: [{ egress: { verdict: egress }, ingress: { verdict: ingress } }],
  });
});

it('cannot tell whether a pod on the host network is held back', () => {
  expect(ask([policy('ops/deny', { policyTypes: ['Egress'] })], AGENT, API, '80').verdict).toBe('unknown');
});

describe('a Service', () => {
  const front = (targetPort: string | number, more: JsonObject = {}) =>
    service('front', { selector: { app: 'api' }, ports: [{ port: 80, targetPort }], ...more });
  const only = (port: number) => ingress({ ports: [{ port }] });

  it('is judged at its target port, unless it is headless', () => {
    expect(ask([front('http'), only(8080)], WEB, 'svc/front')).toMatchObject({
      message: 'Pod shop/web can reach Service shop/front on 80/TCP',
      paths: [{ to: ['core/Pod/shop/api'], port: '8080/TCP' }],
    });
    expect(ask([front(8080), only(80)], WEB, 'svc/front', '80').verdict).toBe('denied');
    expect(ask([front(8080, { clusterIP: 'None' }), only(80)], WEB, 'svc/front', '80').verdict).toBe('allowed');
  });

  it('is partly reachable when its pods differ', () => {
    const old = pod(
      'shop/old',
      '10.0.0.3',
      { containers: [{ name: 'app', ports: [{ name: 'http', containerPort: 81 }] }] },
      'api',
    );
    expect(ask([front('http'), old, only(8080)], WEB, 'svc/front')).toMatchObject({
      verdict: 'partial',
      paths: [{ verdict: 'allowed' }, { verdict: 'denied', to: ['core/Pod/shop/old'] }],
    });
  });

  it('is not reachable when it leads nowhere', () => {
    expect(ask([front('grpc')], WEB, 'svc/front')).toMatchObject({
      verdict: 'denied',
      message: expect.stringContaining('grpc'),
    });
    const lone = front(80, { selector: { app: 'none' } });
    expect([true, false].map((complete) => ask([lone], WEB, 'svc/front', '80', complete).verdict)).toEqual([
      'denied',
      'unknown',
    ]);
  });

  it('without a selector ends at its endpoints', () => {
    const endpoints = { endpoints: [{ addresses: ['172.16.0.1'] }], ports: [{ name: 'https', port: 6443 }] };
    const objects = [
      service('cluster', { ports: [{ name: 'https', port: 443 }] }),
      make('discovery.k8s.io/v1', 'EndpointSlice', 'shop/cluster', endpoints, {
        labels: { 'kubernetes.io/service-name': 'cluster' },
      }),
    ];
    const verdictWith = (port: number) =>
      ask(
        [
          ...objects,
          policy('shop/out', { egress: [{ to: [{ ipBlock: { cidr: '172.16.0.0/12' } }], ports: [{ port }] }] }),
        ],
        WEB,
        'svc/cluster',
      ).verdict;
    expect([6443, 443].map(verdictWith)).toEqual(['allowed', 'denied']);
  });
});

describe('a workload', () => {
  const rule = { from: [{ podSelector: labelled({ app: 'cart' }) }] };

  it('stands for its pods, and for its template when it has none', () => {
    expect(ask([...app('shop/cart'), ingress(rule)], 'deploy/cart', API, '80').paths).toMatchObject([
      { verdict: 'allowed', from: ['core/Pod/shop/cart-0', 'core/Pod/shop/cart-1'] },
    ]);
    const idle = app('shop/cart', { replicas: 0 });
    expect(ask([...idle, ingress(rule)], 'deploy/cart', API, '80').paths).toMatchObject([
      { verdict: 'allowed', from: ['apps/Deployment/shop/cart'] },
    ]);
    expect(
      ask([...idle, ingress({ from: [{ ipBlock: { cidr: '10.0.0.0/8' } }] })], 'deploy/cart', API, '80').verdict,
    ).toBe('unknown');
  });
});

describe('what cannot be seen', () => {
  it('leaves a denial in doubt, but not what a seen policy allows', () => {
    expect(ask([], WEB, API, '80', false).verdict).toBe('unknown');
    expect(ask([DENY], '8.8.8.8', API, '80', false).verdict).toBe('unknown');
    expect(ask([ingress({})], '8.8.8.8', API, '80', false).verdict).toBe('allowed');
  });

  it("matters for a Namespace's labels only where a rule reads them", () => {
    const scope = { key: 'some', allows: (kind: string) => kind !== 'core/Namespace' };
    const verdictWith = (labels: Record<string, string>) => {
      const { reader } = clusterOf([...WORLD, ingress({ from: [{ namespaceSelector: labelled(labels) }] })]);
      return canReach(reader.read(scope, NOW), { from: OPS_WEB, to: API, port: '80' }).verdict;
    };
    expect(verdictWith({ team: 'ops' })).toBe('unknown');
    expect(verdictWith({ 'kubernetes.io/metadata.name': 'ops' })).toBe('allowed');
    expect(verdictWith({ 'kubernetes.io/metadata.name': 'shop', team: 'ops' })).toBe('denied');
  });
});

it.each([
  ['pod/web', API, '80', 'Choose from ops/pod/web and shop/pod/web'],
  ['api', API, '80', 'Did you mean shop/pod/api?'],
  ['ns/shop', API, '80', 'Namespace shop has no traffic'],
  ['svc/front', API, '80', 'Service front sends nothing'],
  [WEB, API, '70000', '"70000" is not a port'],
  [WEB, API, '80/icmp', 'is not a port'],
  [WEB, API, 'grpc', 'Pod api has no port grpc. It has 8080/TCP (http) and 53/UDP (dns).'],
  [WEB, API, undefined, 'Pod api needs a port'],
  [WEB, 'svc/front', '8080', 'Service front has no port 8080. It has 80/TCP.'],
])('refuses %s to %s on %s', (from, to, port, message) => {
  expect(() => ask([service('front', { ports: [{ port: 80 }] })], from, to, port)).toThrow(message);
});

it.each([
  ['ipv4', fc.ipV4(), 32],
  ['ipv6', fc.ipV6().filter((ip) => !/(^|[:.])0\d+\.|\.0\d/.test(ip)), 128],
] as const)('agrees with Node on which %s addresses a range holds', (family, addresses, bits) => {
  const lengths = fc.oneof(fc.nat(4), fc.nat(bits));
  const property = fc.property(addresses, addresses, lengths, (ip, start, length) => {
    const range = new BlockList();
    range.addSubnet(start, length, family);
    expect([ip, start].map((each) => isWithin(each, `${start}/${length}`))).toEqual([range.check(ip, family), true]);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});
