import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { SECOND_TOKEN_SUFFIX } from '@/lab/control-plane/credentials';
import { FaultProxy } from '@/lab/fault-proxy/fault-proxy';
import type { Lab } from '@/lab/lab';
import { sharedLab } from '@/lab/testing/shared-lab';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { ChangePage, Comparison, ObjectChange, Timeline } from '@/lib/views/timeline/timeline';
import { unfoldedGraph } from '@/lib/views/unfolded-graph';
import { runCli } from '@/server/cli/testing/run-cli';
import { Engine } from '@/server/engine/engine';
import { createBackend } from '@/server/http/backend';
import { oneCluster } from '@/server/http/testing/in-thread';
import { openCluster } from '@/server/sources/cluster/cluster-source';
import { folderWith } from '@/server/sources/files/testing/folder';
import { withBaselines } from './baselines';
import { historyFor } from './for-source';
import { iso, KEY, until } from './testing/watched';

let lab: Lab;
beforeAll(async () => {
  lab = await sharedLab('cluster');
});

const kubectl = (command: string) => lab.kubectl(command.split(' '));
const sourceFor = async (kubeconfig: string, namespaces: string[] = []) =>
  (await openCluster({ kubeconfig, namespaces }))!;

async function dashboard(dataDir: string, kubeconfig = lab.kubeconfig, namespaces: string[] = []) {
  const engine = new Engine(await sourceFor(kubeconfig, namespaces), { digestKey: KEY });
  const history = historyFor(engine, dataDir, { maxAgeMs: 1e9, maxBytes: 1e9 })!;
  const clusters = oneCluster(engine, history);
  onTestFinished(() => clusters.close());
  await engine.firstSync();
  await until(() => history.status.from !== undefined);
  const ask = async <T>(route: string, query = '') =>
    (await (await createBackend(clusters).respond(route, new Request(`http://localhost/?${query}`))).json()) as T;
  const entries = async (query: string) => (await ask<ChangePage>('changes', query)).entries as ObjectChange[];
  return { engine, history, ask, entries, close: () => clusters.close() };
}

it('keeps a real rollout as one entry, rewinds past it, and finds what changed between two runs', async () => {
  const dataDir = await folderWith({});
  await kubectl('create namespace past');
  await kubectl('-n past create deployment web --image=nginx:1 --replicas=2');
  await kubectl('-n past expose deployment web --port=80');
  await kubectl('-n past create configmap doomed');
  await kubectl('-n past rollout status deployment/web');
  const first = await dashboard(dataDir);
  const before = first.engine.read(EVERYTHING);
  const beforeRollout = before.now;
  const graph: unknown = JSON.parse(JSON.stringify(unfoldedGraph(before, ['past'])));

  await kubectl('-n past set image deployment/web nginx=nginx:2');
  const family = 'object=apps/Deployment/past/web&events=none';
  await expect.poll(async () => (await first.entries(family))[0]?.rollout?.state).toBe('converged');
  expect(await first.entries(family)).toMatchObject([
    {
      managers: ['kubectl-set'],
      fields: [{ field: 'spec.template.spec.containers[name=nginx].image', before: 'nginx:1', after: 'nginx:2' }],
    },
  ]);
  const [rollout] = await first.entries(family);
  const folded = await first.entries(`rollout=${rollout!.id}&events=none&limit=500`);
  expect(folded.map(({ object }) => object.split('/')[1])).toEqual(
    expect.arrayContaining(['Endpoints', 'EndpointSlice']),
  );
  expect(await first.ask('graph', `namespace=past&at=${iso(beforeRollout)}`)).toEqual(graph);
  const changed = await first.entries('events=none&limit=500');
  expect(changed.filter(({ object, type }) => /Lease|Node/.test(object) && type === 'changed')).toEqual([]);

  const saved = await withBaselines(new Engine(await sourceFor(lab.kubeconfig)), { dataDir }, (baselines) =>
    baselines.save('v2', first.engine),
  );
  expect(await first.history.baselines!.list()).toEqual([saved]);
  await first.close();

  await kubectl('-n past delete configmap doomed');
  const second = await dashboard(dataDir);
  await expect
    .poll(() => second.entries('namespace=past&category=configuration'))
    .toMatchObject([{ type: 'deleted', object: 'core/ConfigMap/past/doomed', foundLater: true }]);
  expect((await second.ask<Timeline>('timeline')).gaps).toMatchObject([{ reason: 'stopped', to: expect.any(Number) }]);
  expect(await second.ask('graph', `namespace=past&at=${iso(beforeRollout)}`)).toEqual(graph);

  const other = await dashboard(dataDir, lab.kubeconfigFor('alice'));
  expect(await other.entries('')).toEqual([]);
  expect((await readdir(join(dataDir, 'history'))).filter((name) => name.endsWith('.history.db'))).toHaveLength(2);
});

describe('one deletion, one edit and two creations', () => {
  type Dashboard = Awaited<ReturnType<typeof dashboard>>;
  const yaml = (namespace: string, value: string, ...names: string[]) =>
    names
      .map(
        (name) =>
          `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ${namespace}, name: ${name}}, data: {k: ${value}}}`,
      )
      .join('\n---\n');

  async function prepare(namespace: string) {
    await kubectl(`create namespace ${namespace}`);
    await lab.apply(yaml(namespace, 'one', 'gone', 'edited'));
    await kubectl(`-n ${namespace} wait --for=create configmap/kube-root-ca.crt`);
    return {
      dataDir: await folderWith({}),
      change: () =>
        Promise.all([
          kubectl(`-n ${namespace} delete configmap gone`),
          lab.apply(yaml(namespace, 'two', 'edited', 'a', 'b')),
        ]),
      expectTold: async ({ ask, entries }: Dashboard, since: number) => {
        const query = `namespace=${namespace}&category=configuration&from=${iso(since)}`;
        const counts = async () => (await ask<Comparison>('compare', query)).counts;
        await expect.poll(counts).toEqual({ added: 2, removed: 1, changed: 1, recreated: 0 });
        expect((await entries(query)).map(({ type }) => type).sort()).toEqual([
          'changed',
          'created',
          'created',
          'deleted',
        ]);
      },
    };
  }

  async function runOnce(...args: Parameters<typeof dashboard>) {
    const { history, close } = await dashboard(...args);
    const { window } = await history.open();
    await close();
    return window.to;
  }

  it('are found after a run that was stopped during its first sync', async () => {
    const { dataDir, change, expectTold } = await prepare('interrupted');
    const since = await runOnce(dataDir);
    await change();
    const proxy = await FaultProxy.start(lab);
    onTestFinished(() => proxy.stop());
    proxy.inject(({ resource }) => resource === 'configmaps', { type: 'silence' });
    const engine = new Engine(await sourceFor(proxy.kubeconfigFor('admin')), { digestKey: KEY });
    const history = historyFor(engine, dataDir, { maxAgeMs: 1e9, maxBytes: 1e9 })!;
    engine.start();
    await until(() => history.status.from !== undefined);
    await engine.stop().then(() => history.close());
    await expectTold(await dashboard(dataDir), since);
  });

  it('are found after a run on another namespace, which is a gap for this one alone', async () => {
    const { dataDir, change, expectTold } = await prepare('elsewhere');
    const since = await runOnce(dataDir);
    await runOnce(dataDir, lab.kubeconfig, ['default']);
    await change();
    const whole = await dashboard(dataDir);
    await expectTold(whole, since);
    const unlisted = async (namespace: string) =>
      (await whole.ask<Timeline>('timeline', `namespace=${namespace}`)).gaps.filter(
        ({ reason }) => reason === 'unlisted',
      );
    expect(await unlisted('elsewhere')).toMatchObject([{ except: ['default'], to: expect.any(Number) }]);
    expect(await unlisted('default')).toEqual([]);
  });

  it('are recorded by a second dashboard while the first watches another namespace', async () => {
    const { dataDir, change, expectTold } = await prepare('beside');
    await dashboard(dataDir, lab.kubeconfig, ['default']);
    const whole = await dashboard(dataDir);
    const gaps = async () => (await whole.ask<Timeline>('timeline', 'namespace=beside')).gaps;
    await until(async () => (await gaps()).every(({ to }) => to !== undefined));
    expect(await gaps()).toContainEqual(expect.objectContaining({ reason: 'unlisted', except: ['default'] }));
    const since = Date.now();
    await change();
    await expectTold(whole, since);
  });

  it('are found, and so are the baselines, with a new token of the same user', async () => {
    const { dataDir, change, expectTold } = await prepare('rotated');
    const renewed = join(dataDir, 'kubeconfig');
    await writeFile(
      renewed,
      (await readFile(lab.kubeconfig, 'utf8')).replace(/token: \w+/, `$&${SECOND_TOKEN_SUFFIX}`),
    );
    const run = (command: string, kubeconfig: string) =>
      runCli([...command.split(' '), '--kubeconfig', kubeconfig, '--data-dir', dataDir]);
    const [since] = await Promise.all([runOnce(dataDir), run('baseline save v1', lab.kubeconfig)]);
    // Without the records of their owners, these are files of an earlier release.
    const folder = join(dataDir, 'history');
    for (const name of await readdir(folder)) if (name.endsWith('.user')) await rm(join(folder, name));
    const names = async (kubeconfig: string) =>
      (await withBaselines(new Engine(await sourceFor(kubeconfig)), { dataDir }, (kept) => kept.list())).map(
        ({ name }) => name,
      );
    expect([await names(lab.kubeconfigFor('driftmap')), await names(lab.kubeconfig)]).toEqual([[], ['v1']]);

    await change();
    await expectTold(await dashboard(dataDir, renewed), since);
    expect(await run('check --baseline v1 -n rotated', renewed)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('edited'),
    });
  });
});
