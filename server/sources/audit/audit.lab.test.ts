import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { startLab, type Lab } from '@/lab/lab';
import { namesOf } from '@/lib/analysis/audit/names';
import type { Finding } from '@/lib/k8s/wire';
import type { ChangePage, ObjectChange } from '@/lib/views/timeline/timeline';
import { runCli } from '@/server/cli/testing/run-cli';
import { Engine } from '@/server/engine/engine';
import { historyFor } from '@/server/history/for-source';
import { KEY, until } from '@/server/history/testing/watched';
import { createBackend } from '@/server/http/backend';
import { oneCluster } from '@/server/http/testing/in-thread';
import { openCluster } from '@/server/sources/cluster/cluster-source';
import { folderWith } from '@/server/sources/files/testing/folder';

let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ controllers: false, auditBodiesOf: ['secrets'], apiServerFlags: ['--audit-log-maxsize=4'] });
  await kubectl('admin', 'create namespace who');
  await kubectl('admin', 'create serviceaccount bot');
  const subjects = '--user=alice --user=bob --serviceaccount=who:bot';
  await kubectl('admin', `create clusterrolebinding writers --clusterrole=cluster-admin ${subjects}`);
});
afterAll(() => lab.stop());

const kubectl = (user: 'admin' | 'alice' | 'bob', command: string, input?: object) =>
  lab.kubectl(['-n', 'who', ...command.split(' ')], { user, input: input && JSON.stringify(input) });

async function dashboard(dataDir: string, auditLog?: string) {
  const source = await openCluster({ kubeconfig: lab.kubeconfigFor('driftmap'), namespaces: ['who'] });
  const engine = new Engine(source!, { digestKey: KEY, auditLog });
  const history = historyFor(engine, dataDir, { maxAgeMs: 1e9, maxBytes: 1e9 })!;
  const clusters = oneCluster(engine, history);
  onTestFinished(() => clusters.close());
  await engine.firstSync();
  await until(() => history.status.from !== undefined);
  const text = async (route: string, query = '') =>
    (await createBackend(clusters).respond(route, new Request(`http://localhost/?${query}`))).text();
  const entries = async (query: string) =>
    (JSON.parse(await text('changes', `events=none&${query}`)) as ChangePage).entries as ObjectChange[];
  return {
    text,
    close: () => clusters.close(),
    findings: async () => (JSON.parse(await text('findings')) as { findings: Finding[] }).findings,
    /** Oldest first, with rollouts unfolded. */
    async story(name: string) {
      const top = await entries('');
      const folded = await Promise.all(top.filter(({ rollout }) => rollout).map(({ id }) => entries(`rollout=${id}`)));
      return [...top, ...folded.flat()]
        .filter(({ object }) => object.includes(`/${name}`))
        .sort((a, b) => a.id - b.id)
        .map(({ type, audit }) => `${type} by ${audit ? namesOf(audit) : 'nobody'}`);
    },
  };
}

it('names the user of a real kubectl edit in drift, in check and in the timeline, also after a restart', async () => {
  const dataDir = await folderWith({});
  const first = await dashboard(dataDir, lab.auditLog);
  const manifest = await kubectl('admin', 'create deployment web --image=nginx:1 --dry-run=client -o json');
  await kubectl('admin', 'apply -f -', JSON.parse(manifest) as object);
  await lab.kubectl(['-n', 'who', 'edit', 'deployment/web'], {
    user: 'alice',
    env: { KUBE_EDITOR: 'sed -i s/nginx:1$/nginx:2/' },
  });
  await kubectl('bob', 'scale deployment/web --replicas=7 --dry-run=server');
  await kubectl('bob', 'scale deployment/web --replicas=3');

  const expected = [
    { field: 'spec.replicas', managers: ['kubectl'], audit: { users: [{ name: 'bob' }] } },
    { live: 'nginx:2', managers: ['kubectl-edit'], audit: { users: [{ name: 'alice' }] } },
  ];
  const drift = async () => (await first.findings()).filter(({ rule }) => rule === 'drift');
  await expect.poll(drift).toMatchObject(expected);
  const check = await runCli(['check', '--kubeconfig', lab.kubeconfig, '-n', 'who', '--audit-log', lab.auditLog]);
  expect(check.stdout).toContain('set to "nginx:2" by alice via kubectl-edit, but');
  expect(check.stdout).toContain('set to 3 by bob via kubectl, but');

  await kubectl('bob', 'patch deployment/web --subresource=status --type=merge -p {"status":{"replicas":1}}');
  await kubectl('alice', 'label deployment/web tier=front --as=system:serviceaccount:who:bot');
  await kubectl('alice', 'delete deployment/web');
  const generated = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { generateName: 'generated-' }, data: { a: 'b' } };
  await kubectl('bob', 'create -f -', generated);
  await kubectl('alice', 'delete --raw /api/v1/namespaces/who/configmaps');
  const story = [
    'created by admin',
    'changed by alice',
    'changed by bob',
    'changed by bob',
    'changed by alice as ServiceAccount who/bot',
    'deleted by alice',
  ];
  await expect.poll(() => first.story('generated-')).toEqual(['created by bob', 'deleted by alice']);
  expect(await first.story('web')).toEqual(story);
  await first.close();
  expect(await (await dashboard(dataDir)).story('web')).toEqual(story);
});

it('keeps nothing of the bodies in a log at the RequestResponse level', async () => {
  const dataDir = await folderWith({});
  const running = await dashboard(dataDir, lab.auditLog);
  const value = 'correct-horse-battery';
  const spellings = [value, Buffer.from(value).toString('base64')];
  await kubectl('alice', 'apply -f -', {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'key' },
    stringData: { a: 'old' },
  });
  await kubectl('bob', `patch secret/key -p {"stringData":{"a":"${value}"}}`);
  await expect.poll(() => running.story('key')).toEqual(['created by alice', 'changed by bob']);
  const log = readFileSync(lab.auditLog, 'utf8');
  expect(spellings.filter((spelling) => log.includes(spelling))).toEqual(spellings);

  // A warning about a damaged line must not quote it.
  const damaged = join(await folderWith({}), 'audit.log');
  writeFileSync(damaged, `${log}{"broken":"${value}\n`);
  const check = await runCli(['check', '--kubeconfig', lab.kubeconfig, '-n', 'who', '--audit-log', damaged]);
  expect(check.stdout).toContain('data.a changed by bob via kubectl-patch');
  expect(check.stderr).toContain('skipped 1 line');
  const routes = ['findings', 'changes', 'timeline', 'graph', 'object'] as const;
  const answers = await Promise.all(routes.map((route) => running.text(route, 'id=core/Secret/who/key')));
  await running.close();
  const files = readdirSync(dataDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
  // Writes are stored uncompressed, so a body among them would show.
  expect(stored).toContain('"user":{"name":"bob"}');
  const everything = [stored, check.stdout, check.stderr, ...answers].join();
  expect(spellings.filter((spelling) => everything.includes(spelling))).toEqual([]);
});

it('fails a check whose audit log cannot be read', async () => {
  const check = await runCli(['check', '--kubeconfig', lab.kubeconfig, '-n', 'who', '--audit-log', lab.folder]);
  expect(check).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('it is a folder') });
});

it("follows the API server's own rotation", async () => {
  const running = await dashboard(await folderWith({}), lab.auditLog);
  // Each of these adds nearly 2 MB to the log.
  const stringData = { filler: 'x'.repeat(700_000) };
  for (const [index, user] of (['alice', 'bob', 'admin'] as const).entries()) {
    const metadata = { name: `large-${index}` };
    await kubectl(user, 'create -f -', { apiVersion: 'v1', kind: 'Secret', metadata, stringData });
    await expect.poll(() => running.story(metadata.name)).toEqual([`created by ${user}`]);
  }
  expect(readdirSync(lab.folder)).toContainEqual(expect.stringMatching(/^audit-\d.*\.log$/));
});
