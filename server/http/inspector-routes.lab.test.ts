import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { createParser } from 'eventsource-parser';
import { afterAll, beforeAll, describe, it, type ExpectStatic } from 'vitest';
import type { Lab } from '@/lab/lab';
import { sharedLab } from '@/lab/testing/shared-lab';
import { parseQuantity } from '@/lib/k8s/quantity';
import { EVERYTHING } from '@/lib/k8s/scope';
import { collection } from '@/lib/views/impact/collection';
import type { Impact } from '@/lib/views/impact/impact';
import type { LogLine } from '@/lib/views/logs/lines';
import { createEngine } from '@/server/cli/source-options';
import type { Clusters } from '@/server/engine/clusters';
import { oneCluster } from '@/server/http/testing/in-thread';
import { createBackend } from './backend';

let lab: Lab;
let admin: Awaited<ReturnType<typeof connect>>;
const opened: Clusters[] = [];

async function connect(kubeconfig: string, namespace?: string[]) {
  const engine = (await createEngine({ kubeconfig, namespace }))!;
  const clusters = oneCluster(engine);
  opened.push(clusters);
  await engine.firstSync();
  const backend = createBackend(clusters);
  const get = (route: string, query: string, signal?: AbortSignal) =>
    backend.respond(route, new Request(`http://127.0.0.1/?${query}`, { signal }));
  return {
    get,
    json: async (route: string, query: string): Promise<unknown> => (await get(route, query)).json(),
    read: () => engine.read(EVERYTHING),
  };
}

beforeAll(async () => {
  lab = await sharedLab('cluster');
  admin = await connect(lab.kubeconfigFor('driftmap'));
});
afterAll(() => Promise.all(opened.map((clusters) => clusters.close())));

const stateOf = (id: string) => admin.read().node(id).state;
const namespace = (name: string) => `{apiVersion: v1, kind: Namespace, metadata: {name: ${name}}}\n---\n`;
const deployment = (name: string, place: string) => `
apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}, namespace: ${place}}
spec:
  replicas: 2
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}, annotations: {lab.driftmap/cpu: 30m, lab.driftmap/memory: 50Mi}}
    spec: {containers: [{name: app, image: nginx, resources: {requests: {cpu: 100m}, limits: {memory: 128Mi}}}]}
`;

async function pod(expect: ExpectStatic, name: string, image = 'nginx', annotations = '{}') {
  await expect.poll(() => admin.read().presence('core/ServiceAccount/default/default')).toBe('present');
  await lab.apply(
    `{apiVersion: v1, kind: Pod, metadata: {name: ${name}, namespace: default, annotations: ${annotations}}, spec: {containers: [{name: app, image: ${image}}]}}`,
  );
  return `core/Pod/default/${name}`;
}

/** Deletes for real, and expects that of the watched objects exactly the foretold ones go. */
async function expectForetold(expect: ExpectStatic, id: string, args: string[], isWatched: (id: string) => boolean) {
  const watched = () =>
    admin
      .read()
      .topology.everythingIn(null)
      .map((summary) => summary.id)
      .filter(isWatched);
  const db = admin.read();
  const foretold = [id, ...collection(db, id).deleted.map((fate) => fate.id)];
  const survivors = watched().filter((other) => !foretold.includes(other));
  const { deletion } = (await admin.json('impact', `id=${id}`)) as Impact;
  await lab.kubectl(['delete', '--wait=false', ...args]);
  await expect.poll(watched).toEqual(survivors);
  return { survivors, deleted: Object.fromEntries(deletion.deleted.map(({ kind, count }) => [kind, count])) };
}

describe.concurrent('what a deletion takes, against the real controllers', () => {
  it('owner references, with several owners', async ({ expect }) => {
    await lab.apply(namespace('owners') + deployment('web', 'owners'));
    const reference = async (apiVersion: string, kind: string, name: string) => {
      const uid = await lab.kubectl(['-n', 'owners', 'get', kind, name, '-o', 'jsonpath={.metadata.uid}']);
      return { apiVersion, kind, name, uid };
    };
    const configMap = async (name: string, ...ownerReferences: object[]) => {
      await lab.apply(
        JSON.stringify({
          apiVersion: 'v1',
          kind: 'ConfigMap',
          metadata: { name, namespace: 'owners', ownerReferences },
        }),
      );
      return reference('v1', 'ConfigMap', name);
    };
    const web = await reference('apps/v1', 'Deployment', 'web');
    await configMap('both-go', web, await configMap('child', web));
    await configMap('shared', web, await configMap('keeper'));
    await expect
      .poll(() => [stateOf('apps/Deployment/owners/web'), stateOf('core/ConfigMap/owners/shared')])
      .toEqual(['converged', 'static']);
    // Each kind has its own watch, so the Deployment's status may arrive before what it counts.
    const sizeOf = (kind: string) => admin.read().topology.list(kind, 'owners').length;
    await expect.poll(() => ['core/Pod', 'apps/ReplicaSet', 'core/ConfigMap'].map(sizeOf)).toEqual([2, 1, 5]);
    const { deleted, survivors } = await expectForetold(
      expect,
      'apps/Deployment/owners/web',
      ['-n', 'owners', 'deploy/web'],
      (id) => id.includes('/owners/'),
    );
    expect(deleted).toEqual({ ConfigMap: 2, Pod: 2, ReplicaSet: 1 });
    expect(survivors).toContain('core/ConfigMap/owners/shared');
    // The collector has looked at it, and only struck out the owner that went.
    await expect.poll(() => admin.read().topology.get('core/ConfigMap/owners/shared')?.owners.length).toBe(1);
  });

  it("a Namespace's contents, and volumes by their reclaim policy", async ({ expect }) => {
    const claim = (name: string, storageClass: string) =>
      `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ${name}, namespace: doomed}, spec: {storageClassName: ${storageClass}, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}\n---\n`;
    const retaining =
      '{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: keep}, provisioner: disk.csi.lab.example, reclaimPolicy: Retain}\n---\n';
    await lab.apply(namespace('doomed') + retaining + claim('scratch', 'immediate') + claim('precious', 'keep'));
    await expect
      .poll(() => ['scratch', 'precious'].map((name) => stateOf(`core/PersistentVolumeClaim/doomed/${name}`)))
      .toEqual(['converged', 'converged']);
    await expect.poll(() => admin.read().topology.list('core/PersistentVolume', null).length).toBe(2);
    const { deleted, survivors } = await expectForetold(expect, 'core/Namespace/_/doomed', ['ns/doomed'], (id) =>
      /doomed|PersistentVolume\//.test(id),
    );
    expect(deleted).toMatchObject({ PersistentVolumeClaim: 2, PersistentVolume: 1 });
    await expect
      .poll(() => survivors.map((id) => admin.read().node(id).reason))
      .toEqual(['Retained after its claim was deleted']);
  });

  it('a Secret stops exactly the workloads that were said not to start', async ({ expect }) => {
    const secret = 'core/Secret/needs/s';
    const env = (optional: boolean) => `envFrom: [{secretRef: {name: s, optional: ${optional}}}]`;
    const volume = (optional: boolean) => `volumes: [{name: v, secret: {secretName: s, optional: ${optional}}}]`;
    const MOUNT = 'volumeMounts: [{name: v, mountPath: /s}]';
    const workloads: Record<string, [container: string, pod: string]> = {
      'env-needed': [`${env(false)}, ${MOUNT}`, volume(true)],
      'file-needed': [`${env(true)}, ${MOUNT}`, volume(false)],
      optional: [`${env(true)}, ${MOUNT}`, volume(true)],
      unmounted: ['', volume(false)],
    };
    const names = Object.keys(workloads);
    const manifests = Object.entries(workloads).map(
      ([
        name,
        [container, rest],
      ]) => `{apiVersion: apps/v1, kind: Deployment, metadata: {name: ${name}, namespace: needs},
        spec: {selector: {matchLabels: {app: ${name}}}, template: {metadata: {labels: {app: ${name}}},
          spec: {${rest}, containers: [{name: app, image: nginx, ${container}}]}}}}\n---\n`,
    );
    await lab.apply(`${namespace('needs')}{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: needs}}
---\n${manifests.join('')}{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}},
      metadata: {name: front, namespace: needs, annotations: {nginx.ingress.kubernetes.io/auth-secret: s}}}`);
    const pods = () => admin.read().topology.list('core/Pod', 'needs');
    const outcomes = (earlier: string[]) =>
      Object.fromEntries(
        pods()
          .filter(({ id }) => !earlier.includes(id))
          .map(
            ({ id, labels, facts }) =>
              [labels.app ?? '', facts.ready ? 'ready' : admin.read().node(id).reason] as const,
          ),
      );
    await expect.poll(() => outcomes([])).toEqual(Object.fromEntries(names.map((name) => [name, 'ready'])));
    const foretold = async () => {
      const { deletion } = (await admin.json('impact', `id=${secret}`)) as Impact;
      return deletion.groups.map(({ effect, entries }) => [effect, ...entries.map(({ node }) => node.name)]);
    };
    await expect.poll(foretold).toEqual([
      ['cannot-start', 'env-needed', 'file-needed'],
      ['dangling', 'front'],
      ['optional', 'optional'],
      ['unmounted', 'unmounted'],
    ]);

    await expectForetold(expect, secret, ['-n', 'needs', 'secret/s'], (id) => id.includes('/needs/'));
    const earlier = pods().map(({ id }) => id);
    await lab.kubectl(['-n', 'needs', 'delete', 'pods', '--all', '--wait=false']);
    await expect
      .poll(() => outcomes(earlier))
      .toEqual({
        'env-needed': 'CreateContainerConfigError',
        'file-needed': 'FailedMount',
        optional: 'ready',
        unmounted: 'ready',
      });
  });

  it("a CRD's instances", async ({ expect }) => {
    await lab.apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
      spec: {group: example.com, scope: Cluster, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`);
    const id = 'apiextensions.k8s.io/CustomResourceDefinition/_/widgets.example.com';
    await expect.poll(() => admin.read().topology.covers('example.com/Widget', null)).toBe(true);
    await lab.apply('{apiVersion: example.com/v1, kind: Widget, metadata: {name: one}}');
    await expect.poll(() => admin.read().presence('example.com/Widget/_/one')).toBe('present');
    const { deleted } = await expectForetold(expect, id, ['crd/widgets.example.com'], (other) => /widget/i.test(other));
    expect(deleted).toEqual({ Widget: 1 });
  });
});

describe.concurrent('logs', () => {
  async function linesOf(response: Response, enough = Infinity) {
    const lines: LogLine[] = [];
    const parser = createParser({
      onEvent: ({ event, data }) => event === 'lines' && lines.push(...(JSON.parse(data) as LogLine[])),
    });
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      parser.feed(chunk.value);
      if (lines.length >= enough) break;
    }
    return lines.map(({ text }) => text);
  }

  function collectGarbage() {
    setFlagsFromString('--expose-gc');
    (runInNewContext('gc') as () => void)();
  }

  it('are what kubectl shows, followed until the viewer leaves', async ({ expect }) => {
    const id = await pod(expect, 'talker');
    await expect.poll(() => stateOf(id)).toBe('converged');
    const printed = async () => (await lab.kubectl(['logs', '-n', 'default', 'talker'])).trimEnd().split('\n');
    const viewer = new AbortController();
    const response = await admin.get('logs', `id=${id}`, viewer.signal);
    const lines = await linesOf(response, (await printed()).length + 1);
    expect(lines).toEqual((await printed()).slice(0, lines.length));
    const hasEnded = () =>
      readFileSync(lab.auditLog, 'utf8')
        .split('\n')
        .some((event) => /ResponseComplete.*talker\/log.*follow=true/.test(event));
    expect(hasEnded()).toBe(false);
    // The viewer's leaving must arrive although the test holds no Request.
    collectGarbage();
    viewer.abort();
    await expect.poll(hasEnded).toBe(true);
    expect(await admin.json('logs', `id=${id}&previous=true`)).toMatchObject({ error: { code: 'no-previous' } });
    expect(await admin.json('logs', `id=${id}&container=nope`)).toMatchObject({ error: { code: 'unknown-container' } });
    expect(await admin.json('logs', `id=${id}/../other`)).toMatchObject({ error: { code: 'unknown-object' } });
  });

  it('of the previous container end with its last words', async ({ expect }) => {
    const id = await pod(expect, 'crasher', 'nginx', '{lab.driftmap/fault: crash}');
    await expect
      .poll(async () => (await linesOf(await admin.get('logs', `id=${id}&previous=true`))).at(-1))
      .toContain('level=fatal');
  });

  it('say when the container has not started', async ({ expect }) => {
    const id = await pod(expect, 'unpulled', 'nginx:nope');
    await expect.poll(() => admin.json('logs', `id=${id}`)).toMatchObject({ error: { code: 'not-started' } });
  });

  it('and usage say when they are forbidden', async ({ expect }) => {
    const id = await pod(expect, 'private');
    await lab.kubectl(['-n', 'default', 'create', 'role', 'pods', '--verb=get,list,watch', '--resource=pods']);
    await lab.kubectl(['-n', 'default', 'create', 'rolebinding', 'pods', '--role=pods', '--user=alice']);
    const alice = await connect(lab.kubeconfigFor('alice'), ['default']);
    await expect.poll(() => alice.json('logs', `id=${id}`)).toMatchObject({ error: { code: 'forbidden' } });
    // The route gives the API server five seconds, which a starved one may miss.
    await expect
      .poll(() => alice.json('usage', `id=${id}`))
      .toMatchObject({ reason: expect.stringContaining('may not read') });
    expect(await alice.json('impact', `id=${id}`)).toMatchObject({
      caveats: expect.arrayContaining([expect.stringContaining('not fully seen')]),
    });
  });
});

it('measures usage once there is a metrics API', async ({ expect }) => {
  await lab.apply(deployment('busy', 'default'));
  const usage = () => admin.json('usage', 'id=apps/Deployment/default/busy');
  await expect.poll(usage).toEqual({ status: 'unmeasured', reason: 'This cluster has no metrics API.' });
  await lab.setMetrics(true);
  await expect.poll(usage).toMatchObject({
    pods: { measured: 2, running: 2 },
    rows: [{ name: 'app', cpu: { used: 0.06, request: 0.2 }, memory: { used: 100 * 2 ** 20, limit: 256 * 2 ** 20 } }],
  });
  const node = admin.read().topology.list('core/Node', null)[0]!;
  const cores = await lab.kubectl(['get', 'node', node.name, '-o', 'jsonpath={.status.allocatable.cpu}']);
  await expect
    .poll(() => admin.json('usage', `id=${node.id}`))
    .toMatchObject({
      rows: [{ cpu: { limit: parseQuantity(cores) } }],
    });
});
