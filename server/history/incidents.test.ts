import { expect, it } from 'vitest';
import { findings } from '@/lib/analysis/incidents/findings';
import { app, make, ownedBy, waiting } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { written } from '@/lib/analysis/incidents/suspects/testing/story';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import { NOW } from '@/lib/testing/cluster';
import { visibleIncident, type IncidentPage } from '@/lib/views/timeline/incidents';
import type { ChangePage } from '@/lib/views/timeline/timeline';
import { folderWith } from '@/server/sources/files/testing/folder';
import { until, watched } from './testing/watched';

const MINUTE = 60_000;
const READS = { env: [{ name: 'MODE', valueFrom: { configMapKeyRef: { name: 'settings', key: 'mode' } } }] };
const settings = (data: JsonObject) => make('v1', 'ConfigMap', 'shop/settings', { data });
const WEB = app('shop/web', { container: READS });
const lines = ({ entries }: ChangePage) =>
  entries.map((entry) =>
    [entry.type, entry.object.split('/').at(-1), ...('managers' in entry ? entry.managers : [])].join(' '),
  );
const suspectsIn = (db: Parameters<typeof findings>[0]) =>
  findings(db, []).flatMap(({ suspects = [] }) => suspects.map(({ summary }) => summary));
const SUMMARY = 'kubectl-edit removed key mode from ConfigMap settings';

it('stores an incident with its suspect, closes it, and tells it after a restart as a post-mortem', async () => {
  const [folder, clock] = [await folderWith({}), { now: NOW }];
  const night = watched({ folder, clock });
  const stored = async (live = night) => (await live.ask<IncidentPage>('incidents')).incidents;
  await night.list([settings({ mode: 'fast|[x](y)' }), ...WEB]);
  const opened = night.after(MINUTE, written(settings({}), 'kubectl-edit', 1));
  await until(async () => (await stored()).length > 0);
  const closed = night.after(10 * MINUTE, written(settings({ mode: 'fast|[x](y)' }), 'kubectl-patch', 11));
  await until(async () => (await stored())[0]?.closed !== undefined);
  await night.close();

  clock.now += 8 * 60 * MINUTE;
  const morning = watched({ folder, clock });
  await morning.list([written(settings({ mode: 'fast|[x](y)' }), 'kubectl-patch', 11), ...WEB]);
  const [incident, ...others] = await stored(morning);
  expect([incident, others]).toMatchObject([{ opened, closed, suspects: [{ summary: SUMMARY }] }, []]);
  expect((await morning.ask<IncidentPage>('incidents', 'namespace=other')).incidents).toEqual([]);
  const markdown = await (await morning.respond('post-mortem', `incident=${incident!.id}`)).text();
  expect(markdown.split('\n').filter((line) => line.startsWith('| 2026'))).toEqual([
    `| 2026-01-01 12:01:00 | **${SUMMARY} (the suspect)**: data.mode: "fast\\|\\[x\\](y)" -\\> (none) |`,
    '| 2026-01-01 12:01:00 | **The incident opened** |',
    expect.stringContaining('12:11:00 | kubectl-patch added key mode to ConfigMap settings'),
    '| 2026-01-01 12:11:00 | **The incident closed** |',
  ]);
  expect((await morning.respond('post-mortem', 'incident=99')).status).toBe(404);

  const seeing = (allows: Scope['allows']) => visibleIncident({ key: 'viewer', allows }, incident!);
  expect(seeing((_, namespace) => namespace === 'shop')).toEqual(incident);
  expect(seeing((kind) => kind !== 'core/ConfigMap')).toBeUndefined();
});

it('finds a suspect in the history of an earlier run, in its gap, and at a past time', async () => {
  const [folder, clock] = [await folderWith({}), { now: NOW }];
  const first = watched({ folder, clock });
  await first.list([settings({ mode: 'fast' }), ...WEB]);
  const edited = written(settings({}), 'kubectl-edit', 1);
  first.after(MINUTE, edited);
  const then = first.after(60 * MINUTE, make('v1', 'ConfigMap', 'shop/other'));
  await first.close();

  clock.now += 60 * MINUTE;
  const second = watched({ folder, clock });
  await second.list([edited, ...WEB]);
  await expect.poll(() => suspectsIn(second.engine.read(EVERYTHING))).toEqual([SUMMARY]);
  expect(suspectsIn(await second.history.read({ at: then, scope: EVERYTHING, namespaces: undefined }))).toEqual([
    SUMMARY,
  ]);
  await second.close();

  clock.now += 60 * MINUTE;
  const third = watched({ folder, clock });
  await third.list(WEB);
  await expect.poll(() => suspectsIn(third.engine.read(EVERYTHING))).toEqual(['ConfigMap settings was deleted']);
});

it('folds reactions under their change, and never a write by a person', async () => {
  const live = watched();
  const [deployment, replicaSet, pod, other] = WEB as [KubeObject, KubeObject, KubeObject, KubeObject];
  await live.list([settings({ mode: 'fast' }), ...WEB]);
  const bad = app('shop/web', { container: { ...READS, image: 'nope' }, status: waiting('ErrImagePull') });
  const next = make('v1', 'Pod', 'shop/web-new', { spec: bad[2]!.spec!, status: bad[2]!.status! }, ownedBy(replicaSet));
  const labelled = { ...pod, metadata: { ...pod.metadata, labels: { debug: 'on' } } };

  live.after(MINUTE, written(settings({ mode: 'slow' }), 'kubectl-edit', 1));
  live.after(MINUTE, written(app('shop/web', { container: READS, replicas: 3 })[0]!, 'kubectl', 2));
  live.after(100, { ...other, metadata: { ...other.metadata, name: 'web-2', uid: '2' } });
  live.clock.now += 10 * MINUTE;
  live.emit({ type: 'delete', id: idOf(other) });
  live.after(100, { ...replicaSet, status: { replicas: 1 } });
  live.after(
    MINUTE,
    written({ ...bad[0]!, spec: { ...(bad[0]!.spec as JsonObject), replicas: 3 } }, 'kubectl-set', 13),
    next,
  );
  live.after(100, written(labelled, 'kubectl-label', 13, { 'f:metadata': { 'f:labels': { 'f:debug': {} } } }));

  const page = await live.ask<ChangePage>('changes', 'reactions=folded');
  expect(lines(page)).toEqual([
    'changed web-0 kubectl-label',
    'changed web kubectl-set',
    'deleted web-1',
    'changed web kubectl',
    'changed settings kubectl-edit',
  ]);
  expect(page.entries.slice(1, 4)).toMatchObject([
    { rollout: { entries: 1, failed: true } },
    { reactions: 1 },
    { reactions: 1 },
  ]);
  expect(lines(await live.ask('changes', `reactions=folded&rollout=${page.entries[3]!.id}`))).toEqual([
    'created web-2',
  ]);
  expect(lines(await live.ask('changes'))).toEqual(
    expect.arrayContaining(['changed web-0 kubectl-label', 'created web-2', 'changed web-rs']),
  );

  const own = `object=${idOf(deployment)}&reactions=folded`;
  expect(lines(await live.ask('changes', own))).toEqual(lines(page).slice(0, -1));
  expect(lines(await live.ask('changes', `${own}&uses=true`))).toEqual(lines(page));
});

it('shows a call as broken by its change at a much later past time', async () => {
  const live = watched();
  const api = (port: number) =>
    make('v1', 'Service', 'shop/api', { spec: { selector: { app: 'api' }, ports: [{ port }] } });
  await live.list([
    ...app('shop/web', { container: { env: [{ name: 'URL', value: 'http://api:80' }] } }),
    ...app('shop/api'),
    api(80),
  ]);
  live.after(MINUTE, api(81));
  const at = live.after(60 * MINUTE, make('v1', 'ConfigMap', 'shop/other'));
  expect(findings(await live.history.read({ at, scope: EVERYTHING, namespaces: undefined }), [])).toMatchObject([
    { rule: 'broken-call', severity: 'warning', suspects: [{ object: idOf(api(81)) }] },
  ]);
});
