import { copyFile, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { incidents } from '@/lib/analysis/incidents/findings';
import { app, CRASHING } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import type { KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { Finding } from '@/lib/k8s/wire';
import { overview } from '@/lib/views/overview';
import { watchConfig } from '@/server/cli/config/watch-config';
import { digestKeyOf } from '@/server/cli/storage-options';
import { createEngine } from '@/server/cli/source-options';
import { runCli } from '@/server/cli/testing/run-cli';
import { OpenCluster } from '@/server/engine/open-cluster';
import { sqliteStore } from '@/server/history/sqlite-store';
import { folderWith } from '@/server/sources/files/testing/folder';
import { Redactor } from '@/server/sources/redaction/redactor';
import { answer } from './answer';

function drifted(data: Record<string, string>): KubeObject {
  const base = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'shop' } };
  const applied = JSON.stringify({ ...base, data: { mode: 'a', password: 'declared-secret' } });
  return { ...base, metadata: { ...base.metadata, annotations: { [LAST_APPLIED]: applied } }, data };
}

const DRIFTED = drifted({ mode: 'b', password: 'accepted-secret' });
const [MODE, PASSWORD] = ['mode', 'password'].map(
  (key) => `drift core/ConfigMap/shop/settings changed data.${key}`,
) as [string, string];

async function dashboard(objects: KubeObject[], settings = '') {
  const folder = await folderWith({
    'live.json': JSON.stringify({ kind: 'List', items: objects }),
    'driftmap.yaml': settings,
  });
  const [from, config, dataDir] = ['live.json', 'driftmap.yaml', 'data'].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  const engine = (await createEngine({ from: [from], config }, { digestKey: await digestKeyOf({ dataDir }) }))!;
  const cluster = new OpenCluster(engine, undefined, undefined, dataDir);
  onTestFinished(() => cluster.close());
  await engine.firstSync();
  const db = () => engine.read(EVERYTHING);
  return {
    ...{ engine, config, dataDir, db },
    call: (name: string, body?: object, query = '') =>
      answer(cluster, { name, query, body, viewer: 'unlimited', user: 'ana' }, new AbortController().signal),
    open: () => incidents(db()).flatMap(({ findings }) => findings.flatMap(({ id, accepted }) => (accepted ? [] : id))),
    put: (object: KubeObject) =>
      db().topology.graph.apply(engine.redactor.event({ type: 'upsert', object }), engine.source.now()),
    check: (...flags: string[]) =>
      runCli(['check', '--no-posture', '--from', from, '--config', config, '--data-dir', dataDir, ...flags]),
  };
}

describe('an acceptance from a page', () => {
  it('lasts until the value changes, the time ends, or it is withdrawn', async () => {
    const { call, open, put, engine } = await dashboard([DRIFTED]);
    const until = new Date(Date.now() + 60_000).toISOString();
    await call('accept', { finding: MODE, reason: 'Sale', until });
    await call('accept', { finding: PASSWORD, reason: 'Rotated' });
    expect(open()).toEqual([]);
    put(drifted({ mode: 'c', password: 'another-secret' }));
    expect(open()).toEqual([MODE, PASSWORD]);
    put(DRIFTED);
    expect((await call('withdraw', undefined, `finding=${PASSWORD}`)).status).toBe(200);
    expect(open()).toEqual([PASSWORD]);
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.parse(until));
    engine.settings.accept();
    clock.mockRestore();
    expect(open()).toEqual([MODE, PASSWORD]);
  });

  it('covers the symptoms of a cause, passes check, and stores no credential', async () => {
    const { call, open, db, check, dataDir } = await dashboard([...app('shop/web', { status: CRASHING }), DRIFTED]);
    for (const finding of [open()[0], MODE, PASSWORD])
      await call('accept', { finding, reason: 'Known, password=typed-secret-1' });
    expect(overview(db(), undefined)).toMatchObject({ incidents: [], acceptedTotal: 2 });
    const [text, sarif] = await Promise.all([check(), check('-o', 'sarif')]);
    expect(text).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/6 accepted findings:.*Accepted by ana: Known.*No open findings/s),
    });
    const { runs } = JSON.parse(sarif.stdout) as { runs: [{ results: { suppressions?: object[] }[] }] };
    expect(runs[0].results.map(({ suppressions }) => suppressions?.length)).toEqual(Array(6).fill(1));
    for (const name of await readdir(join(dataDir, 'history'))) {
      expect(await readFile(join(dataDir, 'history', name), 'latin1')).not.toMatch(/(typed|accepted|declared)-secret/);
    }
  });

  it('needs a finding, a reason, and an end that is to come', async () => {
    const { call } = await dashboard([DRIFTED]);
    const bodies = [
      { finding: 'none', reason: 'x' },
      { finding: MODE, reason: ' ' },
      { finding: MODE, reason: 'x', until: '2020-01-01' },
    ];
    expect(await Promise.all(bodies.map(async (body) => (await call('accept', body)).status))).toEqual([404, 400, 400]);
  });

  it.each(['version-1', 'with-credentials'])('can be added to the baselines file %s', async (fixture) => {
    const folder = join(await folderWith({}), 'history');
    await mkdir(folder);
    await copyFile(
      join(import.meta.dirname, `../history/fixtures/${fixture}.baselines.db`),
      join(folder, 'a.baselines.db'),
    );
    const store = sqliteStore(new Redactor(), join(folder, 'a'));
    onTestFinished(() => store.close());
    const acceptance = {
      finding: MODE,
      object: 'core/ConfigMap/shop/settings',
      reason: 'Sale',
      at: '2027-01-01T00:00:00Z',
      digest: 'x',
    };
    await store.saveAcceptance(acceptance, 0);
    expect(await store.listAcceptances()).toEqual([acceptance]);
    expect(await store.listBaselines()).not.toEqual([]);
  });
});

describe('driftmap.yaml', () => {
  it('accepts by pattern, until the day is over', async () => {
    const rules = `accept:
  - { rule: drift, namespace: sh*, field: data.mode, reason: Sale week, until: 2999-01-15 }
  - { name: settings, reason: Over, until: 2020-01-01 }`;
    const { code, stdout } = await (await dashboard([DRIFTED], rules)).check('-o', 'json');
    const { findings } = JSON.parse(stdout) as { findings: Finding[] };
    expect(code).toBe(1);
    expect(findings.map(({ accepted }) => accepted)).toEqual([{ reason: 'Sale week', until: '2999-01-15' }, undefined]);
  });

  it('is reloaded, and a broken edit keeps the last good settings', async () => {
    const { engine, config, open, db } = await dashboard([DRIFTED]);
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const watching = new AbortController();
    const watched = watchConfig(config, engine, watching.signal, 5);
    onTestFinished(async () => {
      watching.abort();
      await watched;
      stderr.mockRestore();
    });
    const problem = () => db().unreadable[0]?.message;
    await writeFile(config, 'accept: [{ field: data.mode, reason: Sale }]');
    await expect.poll(open).toEqual([PASSWORD]);
    await writeFile(config, 'accept: [{ rule: drfit, reason: Sale }]');
    await expect.poll(problem).toMatch(/last good settings.*:1: accept\[0].rule is no rule/);
    expect(open()).toEqual([PASSWORD]);
    await writeFile(config, 'drift: { ignore: [{ field: data.password }] }\nstalledAfter: 1s');
    await expect.poll(open).toEqual([MODE]);
    expect(problem()).toBeUndefined();
    expect(db().topology.definition('core/Pod').stalledAfter?.general).toBe(1000);
    await writeFile(config, 'masking: { names: [mode] }');
    await expect.poll(problem).toMatch(/masking .* next start/);
  });
});
