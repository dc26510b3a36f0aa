import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { V1APIGroupList, V1APIResourceList } from '@kubernetes/client-node';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { tolerate, type ApiClient } from '@/lab/api/client';
import type { Lab } from '@/lab/lab';
import { startPostgres } from '@/lab/postgres/postgres';
import { sharedLab } from '@/lab/testing/shared-lab';
import type { Finding, Node } from '@/lib/k8s/wire';
import type { SourceStatus } from '@/lib/views/source-status';
import type { ChangePage } from '@/lib/views/timeline/timeline';
import { runPod, type RunningPod } from './testing/run-pod';

const CHART = join(import.meta.dirname, 'helm', 'driftmap');
const WRITES = ['create', 'update', 'patch', 'delete', 'deletecollection'];
/** Everyone may ask about themselves, and nothing is stored. */
const OPEN_TO_ALL = ['selfsubjectaccessreviews', 'selfsubjectreviews', 'selfsubjectrulesreviews'].map(
  (resource) => `create ${resource}`,
);

let lab: Lab;
const kubectl = (command: string) => lab.kubectl(command.split(' '));
const helm = (verb: string, release: string, ...values: string[]) =>
  lab.helm([
    verb,
    release,
    CHART,
    '-n=ops',
    ...['image.repository=driftmap', ...values].map((each) => `--set=${each}`),
  ]);

beforeAll(async () => {
  lab = await sharedLab('cluster');
  await lab.apply(`
{ apiVersion: v1, kind: Namespace, metadata: { name: ops, labels: { pod-security.kubernetes.io/enforce: restricted } } }
---
{ apiVersion: v1, kind: Namespace, metadata: { name: team } }
---
{ apiVersion: v1, kind: ConfigMap, metadata: { name: settings, namespace: team } }`);
  await Promise.all([
    helm('install', 'driftmap', 'config.stalledAfter=15m'),
    helm(
      'install',
      'team',
      'rbac.namespaces={team}',
      'rbac.secrets=true',
      'auth.mode=proxy',
      'auth.proxy.trusted={127.0.0.1/32}',
    ),
  ]);
  await kubectl('-n ops wait deployment --all --for=condition=Available --timeout=150s');
});

/** Asks the API server about every resource and subresource that it serves, and gives what is allowed. */
async function allowed(client: ApiClient, verbs: string[], namespace: string): Promise<string[]> {
  const { groups } = await client.get<V1APIGroupList>('/apis');
  const versions = groups.flatMap(({ name, versions }) => versions.map((each) => [name, `/apis/${each.groupVersion}`]));
  const found = new Set<string>();
  const ask = async ([group, path]: string[]) => {
    for (const { name, namespaced } of (await client.get<V1APIResourceList>(path!)).resources) {
      const [resource, subresource] = name.split('/');
      for (const verb of verbs) {
        // In a namespace, the answer takes in cluster-wide grants too.
        const attributes = { group, resource, subresource, verb, namespace: namespaced ? namespace : '' };
        if (await isAllowed(client, attributes)) found.add(`${verb} ${name}`);
      }
    }
  };
  await Promise.all([['', '/api/v1'], ...versions].map(ask));
  return [...found].sort();
}

async function isAllowed(client: ApiClient, resourceAttributes: object): Promise<boolean> {
  const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
  const review = await client.create<{ status: { allowed: boolean } }>(path, { spec: { resourceAttributes } }, 'test');
  return review.status.allowed;
}

it('is installed where a pod that is not restricted is refused', async () => {
  await expect(kubectl('-n ops run lax --image=nginx')).rejects.toThrow('violates PodSecurity "restricted');
});

describe('for the whole cluster, with a token', () => {
  let running: RunningPod;
  let firstClient: ApiClient;
  const request = (path: string) =>
    fetch(running.dashboard.url + path, {
      headers: { authorization: `Bearer ${running.variables.DRIFTMAP_AUTH_TOKEN}` },
    });
  const json = async <T>(path: string) => (await (await request(path)).json()) as T;
  /** Reads until the pattern shows, and leaves the stream open. */
  const readUntil = async (path: string, pattern: RegExp) => {
    const reader = (await request(path)).body!.pipeThrough(new TextDecoderStream()).getReader();
    for (let text = ''; ;) {
      const { value, done } = await reader.read();
      if (done) throw new Error(`${path} ended with: ${text}`);
      const match = pattern.exec((text += value));
      if (match) return match;
    }
  };

  beforeAll(async () => {
    running = await runPod(lab, 'ops', 'driftmap');
    firstClient = running.connect();
  });
  afterAll(async () => {
    firstClient.close();
    await running.dashboard.stop();
  });

  it('answers its probes and its metrics port, and nothing else without the token', async () => {
    const { url } = running.dashboard;
    const { startupProbe, readinessProbe, livenessProbe, ports, args } = running.pod.spec!.containers[0]!;
    for (const probe of [startupProbe, readinessProbe, livenessProbe]) {
      const port = ports!.find(({ name }) => name === probe!.httpGet!.port)!;
      expect(args).toContain(`--port=${port.containerPort}`);
      expect((await fetch(url + probe!.httpGet!.path!)).status).toBe(200);
    }
    expect((await fetch(`${url}/api/v1/graph`)).status).toBe(401);
    const metrics = await (await fetch(/Metrics are at (\S+)/.exec(running.dashboard.output())![1]!)).text();
    expect(metrics).toContain('driftmap_kinds{coverage="forbidden"} 1\n');
    expect(JSON.stringify(running.pod) + running.dashboard.output()).not.toContain(
      running.variables.DRIFTMAP_AUTH_TOKEN,
    );
  });

  it('sees every built-in kind but Secrets, says so, and stays quiet', async () => {
    const [, coverage] = await readUntil('/api/v1/stream?view=overview', /event: coverage\ndata: (.*)\n/);
    const { light, blindSpots } = JSON.parse(coverage!) as SourceStatus;
    expect(light).toBe('partial');
    expect(blindSpots).toMatchObject([{ kind: 'core/Secret', namespace: null, status: 'forbidden' }]);
    const { nodes } = await json<{ nodes: Node[] }>('/api/v1/graph?namespace=ops');
    expect(nodes.find(({ id }) => id === 'core/Secret/ops/driftmap')?.presence).toBe('unseen');
    const { findings } = await json<{ findings: Finding[] }>('/api/v1/findings');
    expect(findings.filter(({ severity }) => severity !== 'info')).toEqual([]);
  });

  it('can write nothing, and can get nothing but logs', async () => {
    const verbs = [...WRITES, 'get'];
    expect(await allowed(firstClient, verbs, 'ops')).toEqual([...OPEN_TO_ALL, 'get pods/log']);
    const write = firstClient.create('/api/v1/namespaces/ops/configmaps', { metadata: { name: 'x' } }, 'test');
    await expect(write).rejects.toMatchObject({ status: 403 });
  });

  it('keeps its sign-in token through an upgrade, and takes up a rotated ServiceAccount token', async () => {
    await helm('upgrade', 'driftmap', 'config.stalledAfter=20m');
    await kubectl('-n ops rollout status deployment/driftmap');
    const kept = await kubectl('-n ops get secret driftmap -o=jsonpath={.data.token}');
    expect(atob(kept)).toBe(running.variables.DRIFTMAP_AUTH_TOKEN);

    // The first token was bound to the pod that the upgrade has replaced.
    await running.rotateToken();
    await expect.poll(() => firstClient.get('/api').catch(tolerate(401))).toBeUndefined();
    const { name } = (await running.findPod()).metadata!;
    expect((await request(`/api/v1/logs?id=core/Pod/ops/${name}`)).status).toBe(200);
    expect(running.dashboard.output()).not.toMatch(/error|warning/);
  });

  it('writes the last change to history on SIGTERM, with streams open, and nothing to its home', async () => {
    const { dashboard } = running;
    await readUntil(`/api/v1/logs?id=core/Pod/ops/${(await running.findPod()).metadata!.name}`, /data:/);
    await readUntil('/api/v1/stream?view=overview', /coverage/);
    const id = 'core/ConfigMap/team/last';
    // Warms the route too, so that the signal comes before history's next round of writing.
    expect((await request(`/api/v1/object?id=${id}`)).status).toBe(404);
    const creating = kubectl('-n team create configmap last');
    await expect.poll(async () => (await request(`/api/v1/object?id=${id}`)).status, { interval: 1 }).toBe(200);
    // A stop that outlasts its deadline exits with 2.
    expect(await dashboard.kill('SIGTERM')).toBe(0);
    await creating;

    // Deleted meanwhile, it can be known only from what the first process wrote.
    await kubectl('-n team delete configmap last');
    await dashboard.start();
    await expect
      .poll(async () =>
        (await json<Partial<ChangePage>>(`/api/v1/changes?object=${id}`)).entries?.map(({ type }) => type),
      )
      .toEqual(['deleted', 'created']);
    expect(readdirSync(dirname(dashboard.dataDir))).toEqual([]);
  });
});

it('for one namespace behind a proxy, reads only there, and may only ask for reviews besides', async () => {
  await kubectl('-n team create rolebinding alice --clusterrole=view --user=alice');
  const { dashboard, connect } = await runPod(lab, 'ops', 'team');
  const client = connect();
  onTestFinished(async () => {
    client.close();
    await dashboard.stop();
  });
  const response = await fetch(`${dashboard.url}/api/v1/graph`, { headers: { 'x-forwarded-user': 'alice' } });
  const present = ((await response.json()) as { nodes: Node[] }).nodes.filter(({ presence }) => presence === 'present');
  expect(present.map(({ id }) => id)).toContain('core/ConfigMap/team/settings');
  expect(new Set(present.map(({ namespace }) => namespace))).toEqual(new Set(['team']));

  expect(await allowed(client, WRITES, 'team')).toEqual([...OPEN_TO_ALL, 'create subjectaccessreviews']);
  expect(await isAllowed(client, { verb: 'list', resource: 'secrets', namespace: 'team' })).toBe(true);
  expect(await allowed(client, ['list'], 'ops')).toEqual([]);
});

it('runs on a database, and watches the clusters of a kubeconfig Secret beside its own', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const context = (await kubectl('config current-context')).trim();
  await kubectl(`-n ops create secret generic db --from-literal=url=${postgres.url}`);
  await lab.kubectl([
    '-n=ops',
    'create',
    'secret',
    'generic',
    'others',
    `--from-literal=config=${await kubectl('config view --flatten')}`,
  ]);
  const values = [
    'replicas=2,database.secretName=db,rbac.namespaces={team}',
    `kubeconfig.secretName=others,kubeconfig.contexts={${context}}`,
  ];
  await helm('install', 'fleet', ...values);
  await kubectl('-n ops wait deployment/fleet-driftmap --for=condition=Available --timeout=150s');
  const { dashboard, variables, pod } = await runPod(lab, 'ops', 'fleet');
  onTestFinished(() => dashboard.stop());

  const headers = { authorization: `Bearer ${variables.DRIFTMAP_AUTH_TOKEN}` };
  expect(await (await fetch(`${dashboard.url}/api/v1/clusters`, { headers })).json()).toMatchObject({
    clusters: ['in-cluster', context],
    default: 'in-cluster',
  });
  // The service account and the kubeconfig's user each have a history.
  await expect.poll(() => postgres.query("SELECT FROM pg_tables WHERE tablename = 'changes'")).toHaveLength(2);
  expect(JSON.stringify(pod) + dashboard.output()).not.toContain(postgres.password);

  const digestKey = () => kubectl('-n ops get secret fleet-driftmap-digest -o=jsonpath={.data}');
  const before = await digestKey();
  await helm('upgrade', 'fleet', ...values);
  expect(await digestKey()).toBe(before);
});
