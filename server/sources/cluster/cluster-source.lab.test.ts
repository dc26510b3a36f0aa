import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { type Lab, startLab } from '@/lab/lab';
import { runCli } from '@/server/cli/testing/run-cli';
import { openCluster } from './cluster-source';
import { startIssuer } from './testing/issuer';
import { configMap, kubectlGet, pod, Viewer } from './testing/lab-viewer';
import { chainFor, kubeconfigOf, trusting } from './testing/servers';
import { supersededIn } from './watch/superseded';

type AuditEvent = { verb: string; requestURI: string; user: { username: string } };

const MANY = 230;
const folder = mkdtempSync(join(tmpdir(), 'driftmap-connect-'));
const chain = await chainFor('chained.invalid');
const issuer = await startIssuer();
let lab: Lab;
let viewer: Viewer;

const create = (...items: object[]) =>
  lab.kubectl(['create', '--validate=false', '-f', '-'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  });
const kubectl = (command: string) => lab.kubectl(command.split(' '));
const namespace = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
const audited = () =>
  readFileSync(lab.auditLog, 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line) as AuditEvent)
    .filter(({ user }) => user.username === 'driftmap');

function written(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

async function expectSameAsKubectl(watching: Viewer) {
  await expect.poll(() => watching.light).toBe('live');
  await expect.poll(async () => watching.differencesFrom(await kubectlGet(lab))).toEqual([]);
}

beforeAll(async () => {
  // Without controllers nothing changes unasked, so that the graph can be compared to the last resourceVersion.
  lab = await startLab({
    controllers: false,
    apiServerFlags: [
      `--tls-sni-cert-key=${written('leaf.crt', `${chain.leaf.cert}\n${chain.intermediate.cert}`)},${written('leaf.key', chain.leaf.key)}`,
      `--oidc-issuer-url=${issuer.url}`,
      `--oidc-ca-file=${written('issuer.crt', issuer.cert)}`,
      '--oidc-client-id=basic',
      '--oidc-username-prefix=oidc:',
    ],
  });
  await create(
    ...['many', 'team-a', 'team-b'].map(namespace),
    ...Array.from({ length: MANY }, (_, index) => configMap('many', `item-${index}`)),
    ...['team-a', 'team-b'].flatMap((name) => [pod(name), configMap(name, 'settings')]),
  );
  viewer = await Viewer.open(lab.kubeconfigFor('driftmap'));
});
afterAll(async () => {
  await Viewer.stopAll();
  await lab.stop();
  issuer.stop();
  rmSync(folder, { recursive: true });
});

describe('the first sync', () => {
  it('holds every listable kind, as kubectl gets it', async () => {
    const served = (await kubectl('api-resources --verbs=list -o name')).trim().split('\n');
    const watched = viewer.topology.coverage().map(({ kind, resource }) => {
      const group = kind.slice(0, kind.indexOf('/'));
      return group === 'core' ? resource!.plural : `${resource!.plural}.${group}`;
    });
    expect([...watched, 'componentstatuses', 'events.events.k8s.io'].sort()).toEqual(served.sort());
    await expectSameAsKubectl(viewer);
  });

  it('takes a long list in pages', () => {
    expect(viewer.topology.list('core/ConfigMap', 'many')).toHaveLength(MANY);
    expect(audited().map(({ requestURI }) => requestURI)).toContainEqual(
      expect.stringMatching(/^\/api\/v1\/configmaps\?limit=\d+&continue=/),
    );
  });
});

describe.concurrent('while connected', () => {
  it('takes the same name with a new uid for a delete and a create', async ({ expect }) => {
    const id = 'core/ConfigMap/default/reborn';
    await create(configMap('default', 'reborn'));
    await expect.poll(() => viewer.topology.get(id)).toBeDefined();
    await lab.kubectl(['replace', '--force', '-f', '-'], { input: JSON.stringify(configMap('default', 'reborn')) });
    const uid = await kubectl('get configmap reborn -o jsonpath={.metadata.uid}');
    await expect.poll(() => viewer.topology.get(id)?.uid).toBe(uid);
    expect(viewer.historyOf(id)).toEqual(['upsert', 'delete', 'upsert']);
  });

  it("falls back to the context's namespace, and calls the forbidden unseen", async ({ expect }) => {
    await kubectl('-n team-a create role reader --verb=list,watch --resource=pods,configmaps');
    await kubectl('-n team-a create rolebinding alice --role=reader --user=alice');
    await expect.poll(() => lab.kubectl(['-n', 'team-a', 'get', 'pods'], { user: 'alice' })).toContain('web');
    await lab.kubectl(['config', 'set-context', '--current', '--namespace=team-a'], { user: 'alice' });
    const alice = await Viewer.open(lab.kubeconfigFor('alice'));

    expect(alice.ids).toEqual(['core/ConfigMap/team-a/settings', 'core/Pod/team-a/web']);
    expect(alice.light).toBe('partial');
    expect(alice.reading.presence('core/ConfigMap/team-a/absent')).toBe('missing');
    for (const id of ['core/Secret/team-a/absent', 'core/Pod/team-b/web', 'core/Namespace/_/team-a']) {
      expect(alice.reading.presence(id)).toBe('unseen');
    }
    const findings = alice.reading.findingsOf('core/Pod/team-a/web');
    expect(findings.filter(({ rule }) => rule === 'missing-reference').map(({ message }) => message)).toEqual([
      expect.stringContaining('ConfigMap'),
    ]);

    await kubectl('create clusterrole pod-reader --verb=list,watch --resource=pods');
    await kubectl('create clusterrolebinding alice --clusterrole=pod-reader --user=alice');
    await expect.poll(() => alice.ids).toContain('core/Pod/team-b/web');
    await alice.stop();
  });

  it('reads the namespaces of -n, each as far as it is allowed', async ({ expect }) => {
    await kubectl('-n team-b create role reader --verb=list,watch --resource=pods');
    await kubectl('-n team-b create rolebinding bob --role=reader --user=bob');
    await expect.poll(() => lab.kubectl(['-n', 'team-b', 'get', 'pods'], { user: 'bob' })).toContain('web');
    const bob = await Viewer.open(lab.kubeconfigFor('bob'), ['team-a', 'team-b']);
    expect(bob.ids).toEqual(['core/Pod/team-b/web']);
    expect([bob.statusOf('core/Pod', 'team-a'), bob.statusOf('core/Pod', 'team-b')]).toEqual(['forbidden', 'synced']);
    await kubectl('-n team-b label pod web seen=yes');
    await expect.poll(() => bob.topology.body('core/Pod/team-b/web')?.metadata.labels).toEqual({ seen: 'yes' });
    await bob.stop();
  });

  it('prints the graph of -n, and ends', async ({ expect }) => {
    const result = await runCli(['graph', '--kubeconfig', lab.kubeconfigFor('driftmap'), '-n', 'team-a']);
    const ids = (JSON.parse(result.stdout) as { nodes: { id: string }[] }).nodes.map(({ id }) => id);
    expect(result.code).toBe(0);
    expect(ids).toContain('core/Pod/team-a/web');
    expect(ids).not.toContain('core/Pod/team-b/web');
  });
});

describe('it connects where kubectl does', () => {
  const NAMESPACE = '/api/v1/namespaces/many';
  const token = () => /token: "?(\w+)/.exec(readFileSync(lab.kubeconfigFor('driftmap'), 'utf8'))![1]!;
  const labAuthority = () => trusting({ cert: String(lab.servingPair().cert) });
  const kubeconfigWith = (name: string, cluster: object, user: object) =>
    written(name, kubeconfigOf({ cluster: { server: lab.server, ...cluster }, user }));
  const byKubectl = async (kubeconfig: string, env = {}) =>
    JSON.parse(await lab.kubectl(['--kubeconfig', kubeconfig, 'get', '--raw', NAMESPACE], { env })) as unknown;
  const byDriftmap = async (kubeconfig: string, env = {}) => {
    const { api: client } = (await openCluster({
      kubeconfig,
      namespaces: [],
      env: { PATH: process.env.PATH, ...env },
    }))!;
    return client.json(NAMESPACE).finally(() => client.close());
  };

  it('with an intermediate CA', async () => {
    const cluster = { 'tls-server-name': 'chained.invalid', ...trusting(chain.intermediate) };
    const kubeconfig = kubeconfigWith('intermediate', cluster, { token: token() });
    expect(await byDriftmap(kubeconfig)).toEqual(await byKubectl(kubeconfig));
  });

  it.each(['SSL_CERT_FILE', 'SSL_CERT_DIR'])("with the system's roots, by %s", async (variable) => {
    const file = written('root.crt', chain.root.cert);
    const env = { [variable]: variable === 'SSL_CERT_DIR' ? folder : file };
    const kubeconfig = kubeconfigWith('roots', { 'tls-server-name': 'chained.invalid' }, { token: token() });
    expect(await byDriftmap(kubeconfig, env)).toEqual(await byKubectl(kubeconfig, env));
  });

  it('with an exec plugin that leaves a process running', async () => {
    const apiVersion = 'client.authentication.k8s.io/v1';
    const credential = JSON.stringify({ apiVersion, kind: 'ExecCredential', status: { token: token() } });
    const pidFile = join(folder, 'pid');
    const args = ['-c', 'sleep 600 & echo $! > "$0"; echo "$1"', pidFile, credential];
    const exec = { apiVersion, command: '/bin/sh', args, interactiveMode: 'Never' };
    onTestFinished(() => void process.kill(Number(readFileSync(pidFile, 'utf8'))));
    const kubeconfig = kubeconfigWith('plugin', labAuthority(), { exec });
    expect(await byDriftmap(kubeconfig)).toEqual(await byKubectl(lab.kubeconfig));
  });

  it('with an expired OIDC token, taking turns with kubectl at a refresh token that works once', async () => {
    await kubectl('create clusterrolebinding ann --clusterrole=cluster-admin --user=oidc:ann');
    const kubeconfig = kubeconfigWith('oidc', labAuthority(), await issuer.signIn('basic'));
    const expire = () =>
      writeFileSync(kubeconfig, readFileSync(kubeconfig, 'utf8').replace(/(?<=id-token: ).*/, issuer.expiredToken));
    const expected = await byKubectl(lab.kubeconfig);
    // The API server fetches the issuer's keys some seconds after it starts.
    await expect.poll(() => byDriftmap(kubeconfig).catch(String)).toEqual(expected);
    expect([await byKubectl(kubeconfig), issuer.refreshes()]).toEqual([expected, 1]);
    for (const ask of [byKubectl, byDriftmap, byKubectl]) {
      expire();
      expect(await ask(kubeconfig)).toEqual(expected);
    }
    expect(issuer.refreshes()).toBe(4);
  });
});

it('has written nothing in all of that', () => {
  const verbs = new Set(audited().map(({ verb }) => verb));
  expect([...verbs].sort()).toEqual(['get', 'list', 'watch']);
});

it("tells from the API server's own text which events of pods are superseded", async () => {
  await create(namespace('storm'));
  const { metadata } = JSON.parse(await kubectl('get --raw /api/v1/namespaces/storm/pods')) as {
    metadata: { resourceVersion: string };
  };
  const named = (own: object) => ({ ...pod('storm'), metadata: { namespace: 'storm', ...own } });
  await create(named({ generateName: 'busy-', labels: { busy: 'yes' } }), named({ name: 'quiet' }));
  for (const round of [1, 2]) await kubectl(`label pods -n storm -l busy --overwrite round=${round}`);
  const path = `/api/v1/namespaces/storm/pods?watch=true&timeoutSeconds=1&resourceVersion=${metadata.resourceVersion}`;
  const events = async () => (await kubectl(`get --raw ${path}`)).trimEnd().split('\n');
  await expect.poll(events).toHaveLength(4);
  const lines = (await events()).map((line) => Buffer.from(line));
  expect([...supersededIn(lines)]).toEqual([lines[0], lines[2]]);
});
