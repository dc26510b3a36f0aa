import { describe, expect, it } from 'vitest';
import { driftSettings } from '@/lib/analysis/drift/settings';
import { object, owns, reportOf, TIME } from '@/lib/analysis/drift/testing/drifting';
import type { JsonObject } from '@/lib/k8s/json';
import { formatDigest } from '@/lib/k8s/redaction';

const pod = (spec: string, ...managedFields: JsonObject[]) => object('v1/Pod', `spec: {${spec}}`, { managedFields });
const app = (fields: string, ...managedFields: JsonObject[]) =>
  pod(`containers: [{name: app, ${fields}}]`, ...managedFields);
const widget = (spec: string, version = 'v1') => object(`example.com/${version}/Widget`, `spec: {${spec}}`);
const data = (entries: string, ...managedFields: JsonObject[]) =>
  object('v1/ConfigMap', `data: {${entries}}`, { managedFields });
const secret = (section: string, key: string, digest: string) =>
  object('v1/Secret', `${section}: {a: "${formatDigest(key, digest)}"}`);
const rules = (...names: string[]) => `rules: [${names.map((name) => `{verbs: [get], resources: [${name}]}`).join()}]`;
const role = (yaml: string, ...managedFields: JsonObject[]) =>
  object('rbac.authorization.k8s.io/v1/Role', yaml, { managedFields });
const APP = 'spec>containers>k:{"name":"app"}';
const SIDECAR = 'spec>containers>k:{"name":"proxy"}';
const WITH_SIDECAR = 'containers: [{name: proxy, image: p}, {name: app, image: a}]';
const APPLY = { operation: 'Apply' };

describe('a comparison', () => {
  it.each([
    [
      'equal quantities',
      app('resources: {limits: {cpu: 1000m, memory: 3072Mi}}'),
      app('resources: {limits: {cpu: "1", memory: 3Gi}}'),
      [],
    ],
    [
      'an amount that the server rounded up, and one that is a thousandth more',
      app('resources: {requests: {cpu: 0.0101}, limits: {cpu: 10m}}'),
      app('resources: {requests: {cpu: 11m}, limits: {cpu: 11m}}'),
      ['changed spec.containers[name=app].resources.limits.cpu'],
    ],
    [
      'a field that was applied as null, and filled in',
      object('v1/Service', 'spec: {ports: [{port: 80, nodePort: null}]}'),
      object('v1/Service', 'spec: {ports: [{port: 80, protocol: TCP, nodePort: 30489}]}', {
        managedFields: [owns('helm', ['spec>ports>k:{"port":80,"protocol":"TCP"}>nodePort'], APPLY)],
      }),
      ['admission spec.ports[port=80,protocol=TCP].nodePort'],
    ],
    [
      'a node port of 0 that the server chose, and one that a person did',
      object('v1/Service', 'spec: {ports: [{port: 80, nodePort: 0}, {port: 81, nodePort: 0}]}'),
      object(
        'v1/Service',
        'spec: {ports: [{port: 80, protocol: TCP, nodePort: 30080}, {port: 81, protocol: TCP, nodePort: 30081}]}',
        {
          managedFields: [
            owns('kubectl', ['spec>ports>k:{"port":80,"protocol":"TCP"}>nodePort'], APPLY),
            owns('kubectl-edit', ['spec>ports>k:{"port":81,"protocol":"TCP"}>nodePort']),
          ],
        },
      ),
      ['changed spec.ports[port=81,protocol=TCP].nodePort'],
    ],
    [
      'text that looks like equal quantities',
      app('env: [{name: A, value: 1000m}]'),
      app('env: [{name: A, value: "1"}]'),
      ['changed spec.containers[name=app].env[name=A].value'],
    ],
    [
      'amounts in a custom kind with no schema',
      widget('resources: {limits: {cpu: 0.5}}, size: 1000m'),
      widget('resources: {limits: {cpu: 500m}}, size: "1"'),
      ['changed spec.size'],
    ],
    ['a duration that Go wrote back', widget('a: 90m, b: 1h'), widget('a: 1h30m0s, b: 2h0m0s'), ['changed spec.b']],
    [
      'empty, null and zero against absent',
      app('env: [], args: null, stdin: false, resources: {limits: {}}'),
      app(''),
      [],
    ],
    [
      'a zero that matters',
      pod('automountServiceAccountToken: false'),
      pod(''),
      ['removed spec.automountServiceAccountToken'],
    ],
    ['an empty entry of a map', data('a: ""'), data(''), ['removed data.a']],
    [
      'keys that objects inherit',
      data('constructor: a, __proto__: b'),
      data('__proto__: c'),
      ['changed data.__proto__', 'removed data.constructor'],
    ],
    ['a reordered keyed list', app('env: [{name: A}, {name: B}]'), app('env: [{name: B}, {name: A}]'), []],
    [
      'an env var that is set twice',
      app('env: [{name: A, value: a}, {name: A, value: b}]'),
      app('env: [{name: A, value: b}]'),
      [],
    ],
    ['reordered args', app('args: [a, b]'), app('args: [b, a]'), ['changed spec.containers[name=app].args']],
    [
      'one port under two protocols',
      app('ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]'),
      app('ports: [{containerPort: 53, protocol: TCP}]'),
      ['removed spec.containers[name=app].ports[containerPort=53,protocol=UDP]'],
    ],
    [
      'a rule put in front by hand',
      role(rules('pods', 'jobs')),
      role(rules('secrets', 'pods', 'jobs'), owns('kubectl-edit', ['rules'])),
      ['added rules[0]'],
    ],
    [
      'a rule that is applied and no longer declared',
      role(rules('pods')),
      role(rules('pods', 'secrets'), owns('kubectl', ['rules'], APPLY)),
      ['added rules[1]'],
    ],
    [
      'a default that a person came to own',
      app('image: "a:1"'),
      app('image: "a:1", imagePullPolicy: IfNotPresent', owns('kubectl-replace', [`${APP}>imagePullPolicy`])),
      [],
    ],
    [
      'a default that a person changed',
      app('image: "a:1"'),
      app('image: "a:1", imagePullPolicy: Never', owns('k9s', [`${APP}>imagePullPolicy`])),
      ['added spec.containers[name=app].imagePullPolicy'],
    ],
    [
      'a sidecar that nobody owns',
      app('image: a'),
      pod(WITH_SIDECAR, owns('helm', [`${APP}>image`], APPLY)),
      ['admission spec.containers[name=proxy]'],
    ],
    [
      'a sidecar that the creator owns',
      app('image: a'),
      pod(WITH_SIDECAR, owns('kubectl-create', [`${APP}>image`, `${SIDECAR}>.`])),
      ['admission spec.containers[name=proxy]'],
    ],
    [
      'a container that someone applied over Argo CD',
      app('image: a'),
      pod(
        WITH_SIDECAR,
        owns('argocd-controller', [`${APP}>image`]),
        owns('kubectl-client-side-apply', [`${SIDECAR}>.`]),
      ),
      ['added spec.containers[name=proxy]'],
    ],
    [
      'a toleration from admission',
      pod('tolerations: [{key: a}]'),
      pod('tolerations: [{key: gpu}, {key: a}]', owns('kubectl', ['spec>tolerations'], APPLY)),
      ['admission spec.tolerations[0]'],
    ],
    [
      "a controller's addition",
      data('a: a, b: b'),
      data('a: a, b: b, c: c', owns('ci', ['data>a', 'data>b'], APPLY), owns('operator', ['data>c'], APPLY)),
      ['controller data.c'],
    ],
    ["a controller's change", data('a: a'), data('a: b', owns('operator', ['data>a'])), ['changed data.a']],
    [
      'replicas that were scaled with no manager recorded',
      object('apps/v1/Deployment', 'spec: {paused: true}'),
      object('apps/v1/Deployment', 'spec: {paused: true, replicas: 3}', {
        managedFields: [owns('helm', ['spec>paused'], APPLY)],
      }),
      ['added spec.replicas'],
    ],
    ['an addition without managedFields', data('a: a'), data('a: a, b: b'), ['unattributed data.b']],
    ['a field that the kind does not have', pod('replicas: 2'), pod(''), ['unknown-field spec.replicas']],
    [
      'another API version',
      widget('old: 1, size: 1', 'v1beta1'),
      widget('new: 1, size: 2'),
      ['changed spec.size', 'unattributed spec.new', 'other-version spec.old'],
    ],
    ['stringData against the same data', secret('stringData', 'aa', '11'), secret('data', 'aa', '11'), []],
    ['stringData against other data', secret('stringData', 'aa', '11'), secret('data', 'aa', '22'), ['changed data.a']],
    [
      'a key that is declared empty, and filled in',
      secret('data', 'aa', '0'),
      secret('data', 'aa', '22'),
      ['controller data.a'],
    ],
    ['digests under different keys', secret('data', 'aa', '11'), secret('data', 'bb', '22'), ['other-key data.a']],
  ])('of %s', (_, declared, live, expected) => {
    const { fields, shown } = reportOf(declared, live);
    expect([
      ...fields.map(({ change, field }) => `${change} ${field}`),
      ...shown.map(({ excuse, field }) => `${excuse} ${field}`),
    ]).toEqual(expected);
  });

  it('says what it cannot tell', () => {
    const { notices } = reportOf(secret('data', 'aa', '11'), secret('data', 'bb', '22'));
    expect(notices.map(({ code }) => code)).toEqual(['blame-unavailable', 'not-comparable']);
  });

  it('hides a Secret that is embedded in another kind', () => {
    const holding = (digest: string) => widget(`template: {kind: Secret, data: {a: "${formatDigest('aa', digest)}"}}`);
    const { fields } = reportOf(holding('11'), holding('22'));
    expect(fields).toMatchObject([{ field: 'spec.template.data.a', secret: true }]);
    expect(JSON.stringify(fields)).not.toMatch(/digest|restore/);
  });

  it('gives the values, the manager, the time, and a command for this cluster', () => {
    const drift = { kubectlFlags: ["--context=Ann's prod"] };
    const live = data('"a.b/c": two', owns('kubectl-edit', ['data>a.b/c']), owns('kubectl-create', ['data>.']));
    const { fields } = reportOf(data('"a.b/c": one'), live, { drift });
    expect(fields).toMatchObject([
      {
        field: 'data["a.b/c"]',
        declared: 'one',
        live: 'two',
        managers: ['kubectl-edit'],
        noLaterThan: TIME,
        restore: `kubectl '--context=Ann'\\''s prod' -n shop patch configmap/web --type=json --field-manager=kubectl-create -p '[{"op":"replace","path":"/data/a.b~1c","value":"one"}]'`,
      },
    ]);
    expect(fields[0]).not.toHaveProperty('undo');
  });

  it('says when a controller would undo the restore', () => {
    const undo = (live: ReturnType<typeof data>) => reportOf(data('a: a'), live).fields[0]?.undo?.by;
    const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Database', name: 'db', controller: true }];
    expect(undo(data('a: b', owns('operator', ['data>a'])))).toBe('operator');
    expect(undo(object('v1/ConfigMap', 'data: {a: b}', { ownerReferences }))).toBe('Database db');
  });
});

describe('settings', () => {
  const live = data(
    'log: b, logs: b, extra: c',
    owns('kubectl-edit', ['data>log']),
    owns('portal', ['data>logs', 'data>extra']),
  );
  const under = (settings: unknown) =>
    reportOf(data('log: a, logs: a'), live, { drift: { settings: driftSettings.parse(settings) } });

  it.each([
    [{ kind: 'ConfigMap', field: 'data.log' }, ['data.log']],
    [{ kind: 'core/ConfigMap', name: 'w*', namespace: 'shop', field: 'data' }, ['data.log', 'data.logs']],
    [{ manager: 'port*' }, ['data.logs']],
    [{ kind: 'Secret' }, []],
    [{ name: 'we', field: 'data' }, []],
  ])('ignore by %j', (rule, hidden) => {
    const { fields, ignored } = under({ ignore: [rule] });
    expect(ignored).toMatchObject(hidden.map((field) => ({ field, rule })));
    expect(fields).toHaveLength(2 - hidden.length);
  });

  it("name a person's tools", () => {
    expect(under({ handManagers: ['portal'] }).fields.map(({ field }) => field)).toContain('data.extra');
    expect(under({ handManagers: ['*'], controllerManagers: ['portal'] }).shown).toMatchObject([
      { field: 'data.extra' },
    ]);
  });

  it('refuse a rule that would hide everything', () => {
    expect(() => driftSettings.parse({ ignore: [{ reason: 'noise' }] })).toThrow('at least one');
  });
});
