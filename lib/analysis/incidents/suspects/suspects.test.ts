import { describe, expect, it } from 'vitest';
import { findings, incidents } from '@/lib/analysis/incidents/findings';
import {
  app,
  make,
  node,
  ownedBy,
  service,
  unready,
  unschedulable,
  waiting,
} from '@/lib/analysis/incidents/root-cause/testing/objects';
import { application, record, settings as member } from '@/lib/analysis/releases/testing/releases';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { formatDigest } from '@/lib/k8s/redaction';
import type { Suspect } from '@/lib/k8s/wire';
import { at, iso, story, written } from './testing/story';

const DAY = 24 * 60;
const READS = { env: [{ name: 'MODE', valueFrom: { configMapKeyRef: { name: 'settings', key: 'mode' } } }] };
const settings = (data: JsonObject, metadata = {}) => make('v1', 'ConfigMap', 'shop/settings', { data }, metadata);
const summaries = (suspects: Suspect[] | undefined) => suspects?.map(({ summary }) => summary);
const startedAt = (minutes: number, objects: KubeObject[]) =>
  objects.map((each) =>
    each.kind === 'Pod' ? { ...each, metadata: { ...each.metadata, creationTimestamp: iso(minutes) } } : each,
  );
const crashing = (minutes: number) =>
  unready(
    { restartCount: 5, state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: { terminated: { exitCode: 1 } } },
    -minutes,
  );

/** A rollout of web by a person, whose pods start then and have that status. */
function rollout(minutes: number, options: Parameters<typeof app>[1], manager = 'kubectl-set') {
  const [deployment, ...rest] = startedAt(minutes, app('shop/web', options));
  const begun = written({ ...deployment!, status: {} }, manager, minutes);
  return [begun, ...rest, written(deployment!, manager, minutes)];
}

it('names a deletion as soon as a pod reports it, before the object counts as missing', () => {
  const live = story([settings({ mode: 'fast' }), ...app('shop/web', { container: READS })]);
  const state = { waiting: { reason: 'CreateContainerConfigError', message: 'configmap "settings" not found' } };
  live.graph.apply({ type: 'delete', id: 'core/ConfigMap/shop/settings' }, at(1));
  live.write(1, ...startedAt(1, app('shop/web', { container: READS, status: unready({ state }, -1) })));
  expect(summaries(live.suspects(1))).toEqual(['ConfigMap settings was deleted']);
});

describe('a key that was removed', () => {
  function removed() {
    const live = story([settings({ mode: 'fast', motto: 'a' }), ...app('shop/web', { container: READS })]);
    live.write(1, written(settings({ motto: 'a' }), 'kubectl-edit', 1));
    live.write(2, written(settings({ motto: 'b' }), 'kubectl-patch', 2));
    return live;
  }

  it('is the cause days later, and the rollout that shows it is only the trigger', () => {
    const live = removed();
    const status = unready(
      {
        state: {
          waiting: {
            reason: 'CreateContainerConfigError',
            message: "couldn't find key mode in ConfigMap shop/settings",
          },
        },
      },
      -3 * DAY,
    );
    live.write(3 * DAY, ...rollout(3 * DAY, { container: { ...READS, image: 'shop/app:2' }, status }));
    expect(live.suspects(3 * DAY + 1)).toEqual([
      {
        object: 'core/ConfigMap/shop/settings',
        at: iso(1),
        type: 'changed',
        fields: ['data.mode'],
        managers: ['kubectl-edit'],
        summary: 'kubectl-edit removed key mode from ConfigMap settings',
        values: [{ field: 'data.mode', before: 'fast', managers: ['kubectl-edit'] }],
        why: 'Deployment web needs that key. It showed when kubectl-set set the image of Deployment web to shop/app:2.',
        undo: `kubectl -n shop patch configmap/settings --type=json -p '[{"op":"add","path":"/data/mode","value":"fast"}]'`,
      },
    ]);
  });

  it('is on the finding that stands for the incident, and on no other', () => {
    const found = findings(removed().read(at(5)), []).filter(({ rule }) => rule === 'missing-reference');
    expect(found.map(({ cause, suspects }) => [cause === undefined, suspects?.length])).toEqual([
      [true, 1],
      ...Array<unknown>(3).fill([false, undefined]),
    ]);
  });

  it('is told although the object was deleted and made again', () => {
    const live = story([settings({ mode: 'fast' }), ...app('shop/web', { container: READS })]);
    live.remove(settings({}), at(1));
    expect(live.suspects(2)).toMatchObject([
      { type: 'deleted', undo: expect.stringContaining('"data":{"mode":"fast"}') },
    ]);
    live.write(3, written(settings({ mood: 'fast' }, { uid: 'new', creationTimestamp: iso(3) }), 'kubectl-create', 3));
    expect(live.suspects(4)).toMatchObject([{ type: 'created', fields: ['data.mode', 'data.mood'] }]);
  });

  it('has neither value nor command in a Secret', () => {
    const secret = (data: JsonObject) => make('v1', 'Secret', 'shop/keys', { data });
    const container = { env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'keys', key: 'a' } } }] };
    const digest = formatDigest('0'.repeat(8), 'f'.repeat(32));
    const live = story([secret({ a: digest }), ...app('shop/web', { container })]);
    live.write(1, secret({}));
    expect(live.suspects(2)).toMatchObject([{ values: [{ field: 'data.a', before: '(redacted)' }] }]);
    expect(JSON.stringify(live.suspects(2))).not.toMatch(/undo|ffff/);
  });
});

describe('a crash', () => {
  it('is put down to the setting that the pods had not read yet, before the new image', () => {
    const live = story([settings({ mode: 'fast' }), ...app('shop/web', { container: READS })]);
    live.write(1, written(settings({ mode: 'fsat' }), 'kubectl-edit', 1));
    live.write(DAY, ...rollout(DAY, { container: { ...READS, image: 'shop/app:2' }, status: crashing(DAY) }));
    expect(summaries(live.suspects(DAY + 1))).toEqual([
      'kubectl-edit changed key mode of ConfigMap settings',
      'kubectl-set set the image of Deployment web to shop/app:2',
    ]);
  });

  it('is put down to nothing that the pods ran well on, that was put back, or that came after it', () => {
    const live = story([settings({ mode: 'fast' }), ...app('shop/web', { container: READS })]);
    live.write(1, written(settings({ mode: 'slow' }), 'kubectl-edit', 1));
    const container = { ...READS, image: 'shop/app:2' };
    live.write(2, ...rollout(2, { container }));
    live.write(10, ...startedAt(2, app('shop/web', { container, status: crashing(10) })));
    live.write(11, written(settings({ mode: 'other' }), 'kubectl-edit', 11));
    expect(live.suspects(12)).toEqual([]);
  });

  it('is put down to a change after the start of a young pod, which was seen to run until then', () => {
    const mounts = {
      container: { volumeMounts: [{ name: 'v', mountPath: '/v' }] },
      spec: { volumes: [{ name: 'v', configMap: { name: 'settings' } }] },
    };
    const live = story([settings({ mode: 'fast' }), ...app('shop/web')]);
    live.write(1, ...rollout(1, mounts));
    live.write(2, written(settings({ mode: 'fsat' }), 'kubectl-edit', 2));
    live.write(3, ...startedAt(1, app('shop/web', { ...mounts, status: crashing(1) })));
    expect(summaries(live.suspects(4))).toEqual(['kubectl-edit changed key mode of ConfigMap settings']);
  });

  it('joins the incident of what its pods call, as inferred, unless it came first', () => {
    const calls = { env: [{ name: 'API_URL', value: 'http://api:443' }] };
    const live = story([...app('shop/web', { container: calls }), ...app('shop/api'), service('shop/api')]);
    const [api, ...pods] = startedAt(5, app('shop/api', { container: { command: ['false'] }, status: crashing(5) }));
    live.write(5, written(api!, 'kubectl-edit', 5), ...pods);
    live.write(6, ...app('shop/web', { container: calls, status: crashing(6) }));
    const [incident, ...others] = incidents(live.read(at(7)));
    expect([incident?.affected, others]).toEqual([
      expect.arrayContaining([idOf(api!), 'apps/Deployment/shop/web']),
      [],
    ]);
    expect(incident?.findings.filter(({ inferred }) => inferred).map(({ object }) => object)).toContain(
      'apps/Deployment/shop/web',
    );
    expect(summaries(live.suspects(7))).toEqual(['kubectl-edit added command to Deployment api']);
    live.write(8, ...app('shop/web', { container: calls, status: crashing(1) }));
    expect(incidents(live.read(at(9)))).toHaveLength(2);
  });

  it('joins nothing where workloads call each other', () => {
    const calling = (name: string, other: string) => [
      ...app(`shop/${name}`, {
        container: { env: [{ name: 'URL', value: `http://${other}:443` }] },
        status: crashing(0),
      }),
      service(`shop/${name}`),
    ];
    const found = incidents(story([...calling('web', 'api'), ...calling('api', 'web')]).read(at(5)));
    expect(found.flatMap((each) => each.findings.filter(({ inferred }) => inferred))).toEqual([]);
  });
});

it("names a Node's taint only to a viewer who may see Nodes", () => {
  const live = story([node('a'), ...app('shop/web')]);
  live.write(
    -40,
    written(node('a', 'True', { taints: [{ key: 'repair', effect: 'NoSchedule' }] }), 'kubectl-taint', -40, {
      'f:spec': { 'f:taints': {} },
    }),
  );
  live.write(0, ...app('shop/web', { status: unschedulable('1 node(s) had untolerated taint {repair: }') }));
  expect(summaries(live.suspects(1))).toEqual(['kubectl-taint added taints[key=repair] to Node a']);
  expect(
    live.suspects(1, { key: 'shop', namespaces: ['shop'], allows: (_, namespace) => namespace === 'shop' }),
  ).toEqual([]);
});

it("keeps a change of image through an autoscaler's many writes", () => {
  const live = story(app('shop/web'));
  const broken = { container: { image: 'shop/app:nope' }, status: waiting('ErrImagePull', 'not found') };
  live.write(1, ...rollout(1, broken));
  for (let replicas = 3; replicas < 40; replicas++)
    live.write(replicas, written(app('shop/web', { ...broken, replicas })[0]!, 'kube-controller-manager', replicas));
  expect(summaries(live.suspects(41))).toEqual(['kubectl-set set the image of Deployment web to shop/app:nope']);
});

describe('a change by a release', () => {
  const user = app('shop/web', {
    container: { env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: member().metadata.name, key: 'mode' } } }] },
  });
  const stamped = (object: KubeObject, minutes: number) => ({
    ...object,
    metadata: { ...object.metadata, creationTimestamp: iso(minutes) },
  });

  it("names Helm's revision, though a later one has been made", () => {
    const live = story([...user, member(), stamped(record(1, 'deployed', [member()]), -9)]);
    const emptied = member({}, { other: 'a' });
    live.write(
      1,
      stamped(record(1, 'superseded', []), -9),
      stamped(record(2, 'deployed', [emptied]), 1),
      written(emptied, 'helm', 1),
    );
    live.write(5, stamped(record(2, 'superseded', []), 1), stamped(record(3, 'deployed', [emptied]), 5));
    expect(live.suspects(6)).toMatchObject([
      {
        release: { id: 'helm.sh/Release/shop/shop', revision: '2' },
        undo: 'helm -n shop rollback shop 1',
        summary: expect.stringMatching(/^Helm release shop \(revision 2\) removed key mode/),
      },
    ]);
  });

  it("names Argo CD's commit", () => {
    const sync = (commit: string, phase: string, minutes: number) =>
      application(
        {},
        { operationState: { phase, startedAt: iso(minutes), syncResult: { revision: commit.repeat(40) } } },
      );
    const live = story([...user, member(), sync('a', 'Succeeded', -9)]);
    live.write(
      1,
      sync('b', 'Running', 1),
      written(member({}, { other: 'a' }), 'argocd-controller', 1),
      sync('b', 'Succeeded', 1),
    );
    live.write(5, sync('c', 'Succeeded', 5));
    expect(live.suspects(6)).toMatchObject([
      { release: { revision: 'b'.repeat(40) }, undo: `git revert ${'b'.repeat(40)}` },
    ]);
  });
});

describe('without history', () => {
  const BAD = { container: { image: 'shop/app:nope' }, status: waiting('ErrImagePull', 'not found') };
  const revision = (number: number, minutes: number) => ({
    annotations: { 'deployment.kubernetes.io/revision': String(number) },
    creationTimestamp: iso(minutes),
  });
  const expected = [{ at: iso(-31), values: [{ before: 'shop/app:1', after: 'shop/app:nope' }] }];

  it('compares with the previous ReplicaSet', () => {
    const [deployment, current, ...pods] = app('shop/web', BAD);
    const old = make(
      'apps/v1',
      'ReplicaSet',
      'shop/web-old',
      { spec: { ...(app('shop/web')[1]!.spec as JsonObject), replicas: 0 } },
      { ...ownedBy(deployment!), ...revision(1, -60) },
    );
    const now = { ...current!, metadata: { ...current!.metadata, ...revision(2, -31) } };
    expect(story([written(deployment!, 'kubectl-set', -31), old, now, ...pods]).suspects(0)).toMatchObject([
      { ...expected[0], managers: ['kubectl-set'] },
    ]);
  });

  it('compares with the previous ControllerRevision', () => {
    const [deployment, , ...pods] = app('shop/web', BAD);
    const set = { ...deployment!, kind: 'StatefulSet' };
    const stored = (number: number, minutes: number, { spec }: KubeObject) =>
      make(
        'apps/v1',
        'ControllerRevision',
        `shop/web-${number}`,
        { revision: number, data: { spec } },
        { ...ownedBy(set), creationTimestamp: iso(minutes) },
      );
    const owned = pods.map((pod) => ({ ...pod, metadata: { ...pod.metadata, ...ownedBy(set) } }));
    expect(story([set, stored(1, -60, app('shop/web')[0]!), stored(2, -31, set), ...owned]).suspects(0)).toMatchObject(
      expected,
    );
  });

  it('takes the earlier value from last-applied', () => {
    const applied = {
      annotations: {
        [LAST_APPLIED]: JSON.stringify({
          apiVersion: 'v1',
          kind: 'ConfigMap',
          metadata: { name: 'settings' },
          data: { mode: 'fast' },
        }),
      },
    };
    const live = story([settings({}, applied), ...app('shop/web', { container: READS })]);
    expect(live.suspects(0)).toMatchObject([{ values: [{ field: 'data.mode', before: 'fast' }] }]);
  });

  it('uses the times in managedFields', () => {
    const selector = { spec: { selector: { app: 'wbe' }, ports: [{ port: 80 }] } };
    const edited = written(make('v1', 'Service', 'shop/web', selector), 'kubectl-edit', -5, {
      'f:spec': { 'f:selector': {} },
    });
    expect(story([edited, ...app('shop/web')]).suspects(0)).toMatchObject([
      { at: iso(-5), managers: ['kubectl-edit'], fields: ['spec.selector.app'], fromManagedFields: true },
    ]);
  });
});

describe('a webhook whose server is scaled to zero', () => {
  const refusal = 'Internal error occurred: failed calling webhook "check.example.com": no endpoints available';
  const webhooks = [
    { name: 'check.example.com', rules: [{}], clientConfig: { service: { namespace: 'system', name: 'policy' } } },
  ];

  it.each([
    [1, 'apps/Deployment/system/policy'],
    [3, 'admissionregistration.k8s.io/ValidatingWebhookConfiguration/_/policy'],
  ])('and which was registered at minute %i blames %s', (minutes, object) => {
    const live = story([service('system/policy'), app('system/policy')[0]!]);
    const made = { creationTimestamp: iso(minutes) };
    const hook = make(
      'admissionregistration.k8s.io/v1',
      'ValidatingWebhookConfiguration',
      'policy',
      { webhooks },
      made,
    );
    if (minutes < 2) live.write(minutes, hook);
    live.write(2, written(app('system/policy', { replicas: 0 })[0]!, 'kubectl', 2));
    if (minutes > 2) live.write(minutes, hook);
    const refused = JSON.stringify(app('shop/web', { refusal })).replaceAll(iso(-30), iso(5));
    live.write(5, ...(JSON.parse(refused) as KubeObject[]));
    expect(live.suspects(6)?.[0]?.object).toBe(object);
  });
});

it('does not blame a rollout that came while the pods were failing already', () => {
  const live = story(app('shop/web'));
  const args = ['--fast'];
  live.write(1, ...rollout(1, { container: { args }, status: crashing(1) }));
  live.write(5, ...rollout(5, { container: { args, env: [{ name: 'COLOUR', value: '1' }] }, status: crashing(5) }));
  expect(summaries(live.suspects(6))).toEqual(['kubectl-set added args to Deployment web']);
});

it('blames the scaling that left a budget no room, and not the budget', () => {
  const live = story(app('shop/web'));
  const spec = { minAvailable: 1, selector: { matchLabels: { app: 'web' } } };
  live.write(1, make('policy/v1', 'PodDisruptionBudget', 'shop/web', { spec }, { creationTimestamp: iso(1) }));
  live.write(2, ...app('shop/web', { replicas: 1 }));
  expect(summaries(live.suspects(3))?.[0]).toBe('Deployment web was scaled to 1');
});
