import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import type { Lab } from '@/lab/lab';
import { sharedLab } from '@/lab/testing/shared-lab';
import { waitUntil } from '@/lab/wait';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { Clusters } from '@/server/engine/clusters';
import { binding, documents, helmRecord, tenant } from '@/server/engine/viewers/testing/tenants';
import { historyFor } from '@/server/history/for-source';
import { overStdio } from '@/server/http/mcp/testing/client';
import { oneCluster } from '@/server/http/testing/in-thread';
import { createEngine } from './source-options';

let lab: Lab;
let dashboard: Clusters;
let kubeconfig: string;
let beforeDeletion: string;

const kubectl = (command: string) => lab.kubectl(['-n', 'maple', ...command.split(' ')]);
async function start(dataDir: string, ...flags: string[]) {
  const assistant = await overStdio(['--kubeconfig', kubeconfig, '--data-dir', join(lab.folder, dataDir), ...flags]);
  onTestFinished(() => assistant.client.close());
  return assistant;
}

beforeAll(async () => {
  lab = await sharedLab('cluster');
  const config = parse(readFileSync(lab.kubeconfig, 'utf8')) as { contexts: object[] };
  config.contexts.push({ ...config.contexts[0], name: 'second' }, { ...config.contexts[0], name: 'third' });
  kubeconfig = join(lab.folder, 'three-contexts');
  writeFileSync(kubeconfig, stringify(config));
  await lab.apply(
    documents(tenant('maple'), helmRecord('maple', ['maple']), binding('readers', 'maple', 'view', 'Group readers')),
  );
  const engine = (await createEngine({ kubeconfig }))!;
  const history = historyFor(engine, join(lab.folder, 'mcp-data'), { maxAgeMs: 1e9, maxBytes: 1e9 })!;
  dashboard = oneCluster(engine, history);
  const node = (id: string) => engine.read(EVERYTHING).node(id);
  await waitUntil(
    'the workloads',
    () => node('apps/Deployment/maple/maple-web').state === 'converged' && history.status.from !== undefined,
  );
  beforeDeletion = new Date().toISOString();
  await kubectl('delete configmap maple-settings');
  await waitUntil('the deletion', () => node('core/ConfigMap/maple/maple-settings').presence !== 'present');
  await history.open();
});
afterAll(() => dashboard.close());

it('reads the history that a dashboard is writing, and the contexts that it was given', async () => {
  const { text } = await start('mcp-data', '--also-context', 'second');
  // No object keeps a trace of a deletion.
  expect(await text('list_changes', { namespace: 'maple' })).toMatch(
    /ConfigMap maple-settings was deleted|deleted ConfigMap maple-settings/,
  );
  await expect
    .poll(() => text('explain_object', { object: 'cm/maple-settings' }), { timeout: 20_000 })
    .toMatch(
      /^ConfigMap maple\/maple-settings does not exist.* Likeliest cause: ConfigMap maple\/maple-settings was deleted/,
    );
  expect(await text('diff', { left: `at=${beforeDeletion}`, namespace: 'maple' })).toMatch(
    /Only in .*\n +ConfigMap maple-settings/,
  );

  await kubectl('patch configmap maple-doomed -p {"data":{"key":"later"}}');
  await expect
    .poll(() => text('list_changes', { object: 'cm/maple-doomed' }))
    .toMatch(/^2 known changes[^]*-> "later"/);
  expect(await text('list_releases')).toMatch(/^1 release[^]*Release maple\/maple-chart/);
  expect(await text('explain_object', { object: 'release/maple-chart' })).toMatch(/^Release maple\/maple-chart /);
  expect(await text('diff', { left: 'context=second', namespace: 'maple' })).toMatch(/^No difference/);
  expect(await text('list_incidents', { cluster: 'third' })).toContain('No cluster is called third');
});

it('sees only what --as may, reads logs, and writes no history', async () => {
  const { text, client } = await start('mcp-unused', '--as', 'ana', '--as-group', 'readers', '-n', 'maple');
  expect(await text('list_incidents')).toMatch(/maple-sick[^]*Not seen: Kinds that are forbidden/);
  expect(await text('explain_object', { object: 'role/maple-reader' })).toContain('No Role called');
  expect(await text('list_changes')).toContain('Not seen: Watching began');
  expect(await text('list_incidents')).toContain('the real cause may be missing. Watching began');
  expect(await text('list_incidents', { at: beforeDeletion })).toContain('There is no history of this cluster');
  expect(await text('get_logs', { object: 'deploy/maple-web' })).toMatch(
    /^[1-9]\d* lines? in the log of Pod maple\/maple-web-.*, container maple-app\.\n.*\n\d{4}-/,
  );
  expect(await text('get_logs', { object: 'svc/maple-web' })).toMatch(
    /^[1-9]\d* lines? in the log of Pod maple\/maple-web-/,
  );
  expect(await text('get_logs', { object: 'deploy/maple-web', contains: 'no such text' })).toMatch(/^0 of [1-9]/);
  expect(await text('get_logs', { object: 'deploy/maple-web', container: 'x' })).toContain('The pod has maple-app');
  await client.close();
  const files = join(lab.folder, 'mcp-unused', 'history');
  expect(existsSync(files) ? readdirSync(files).filter((name) => /history\.db|\.lock/.test(name)) : []).toEqual([]);
});

it('says beside each suspect that history has a gap since the dashboard stopped', async () => {
  await dashboard.close();
  const { text } = await start('mcp-data');
  const gap = /\nNot seen: History has a gap from \S+ on\./;
  // For its first seconds, a writer's silence counts as lag.
  await expect.poll(() => text('list_incidents')).toMatch(gap);
  expect(await text('explain_object', { object: 'cm/maple-settings' })).toMatch(gap);
  expect(await text('explain_object', { object: 'cm/maple-settings', show: 'relations' })).not.toMatch(gap);
});
