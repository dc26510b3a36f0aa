import { expect, it } from 'vitest';
import { app, waiting } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { object, owns } from '@/lib/analysis/drift/testing/drifting';
import {
  APP,
  application,
  BY_FLUX_HELM,
  BY_HELM,
  BY_KUSTOMIZATION,
  FLUX_RELEASE,
  fluxRelease,
  KUSTOMIZATION,
  kustomization,
  record,
  RELEASE,
  SETTINGS,
  settings,
  tracked,
} from '@/lib/analysis/releases/testing/releases';
import { idOf } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { Revisions } from '@/lib/views/releases/revisions';
import type { ChangePage, ObjectChange } from '@/lib/views/timeline/timeline';
import { watched } from './testing/watched';

const written = (manager: string, marks: JsonObject, mode: string) =>
  settings({ ...marks, managedFields: [owns(manager, ['data>mode'])] }, { mode });
const helmed = (mode: string, manager = 'helm') =>
  written(manager, { annotations: BY_HELM, labels: BY_FLUX_HELM }, mode);
const chart = (revision: number, status: string, mode = 'a') => record(revision, status, [settings({}, { mode })]);

/** Each entry, with the objects of those inside it. */
async function outline(live: ReturnType<typeof watched>, query = '') {
  const { entries } = await live.ask<ChangePage>('changes', query);
  return Promise.all(
    (entries as ObjectChange[]).map(async ({ id, object, revision }) => {
      const inside = (await live.ask<ChangePage>('changes', `rollout=${id}`)).entries.map((entry) => entry.object);
      return revision ? [object, revision.name, revision.outcome, inside.reverse()] : [object];
    }),
  );
}

it("makes one entry of a Helm upgrade, with a hand edit outside it, and none of Helm's records", async () => {
  const live = watched();
  await live.list([chart(1, 'superseded'), chart(2, 'deployed'), helmed('a')]);
  live.after(1000, chart(3, 'pending-upgrade', 'b'), helmed('b'), helmed('mine', 'kubectl-edit'));
  live.after(1000, chart(2, 'superseded'), chart(3, 'deployed', 'b'));
  live.emit({ type: 'delete', id: idOf(chart(1, '')) });
  live.after(60_000, chart(4, 'pending-upgrade'), chart(4, 'failed'));
  live.after(1000, chart(4, 'superseded'));
  expect(await outline(live)).toEqual([
    [RELEASE, '4', 'failed', []],
    [SETTINGS],
    [RELEASE, '3', 'deployed', [SETTINGS]],
  ]);
  expect(await outline(live, `object=${RELEASE}`)).toHaveLength(2);
  expect(await outline(live, `object=${SETTINGS}`)).toEqual([[SETTINGS], [SETTINGS]]);
});

it('takes in a write that was heard first, a new workload with its pods, and an uninstall', async () => {
  const live = watched();
  await live.list([]);
  const web = object('apps/v1/Deployment', 'spec: {replicas: 1}', {
    uid: 'web',
    annotations: BY_HELM,
    managedFields: [owns('helm', ['spec'])],
  });
  const pod = object('v1/Pod', '{}', {
    uid: 'pod',
    ownerReferences: [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }],
  });
  live.after(1000, helmed('a'), chart(1, 'pending-install'), web, chart(1, 'deployed'), pod);
  live.after(60_000, chart(1, 'uninstalling'));
  for (const id of [SETTINGS, idOf(chart(1, ''))]) live.emit({ type: 'delete', id });
  expect(await outline(live)).toEqual([
    [RELEASE, undefined, 'uninstalled', [SETTINGS]],
    [RELEASE, '1', 'deployed', [SETTINGS, idOf(web)]],
  ]);
});

it('says of a deployed revision that its rollout failed', async () => {
  const live = watched();
  const web = (options?: Parameters<typeof app>[1]) =>
    app('shop/web', { ...options, metadata: { annotations: BY_HELM, managedFields: [owns('helm', ['spec'])] } });
  await live.list([chart(1, 'deployed'), ...web()]);
  const broken = web({ container: { image: 'nope' }, status: waiting('ErrImagePull') });
  live.after(1000, chart(2, 'pending-upgrade'), ...broken, chart(2, 'deployed'));
  expect((await live.ask<ChangePage>('changes', 'reactions=folded')).entries).toMatchObject([
    { revision: { name: '2', outcome: 'deployed' }, rollout: { failed: true } },
  ]);
});

it.each([
  ['with its records', true, RELEASE],
  ['without them', false, FLUX_RELEASE],
])("makes one entry of a HelmRelease's upgrade, %s", async (_, seesRecords, release) => {
  const live = watched();
  const at = (version: number) =>
    fluxRelease({}, { history: [{ name: 'shop', namespace: 'shop', version, status: 'deployed' }] });
  await live.list([at(1), helmed('a', 'helm-controller')]);
  live.after(1000, ...(seesRecords ? [chart(2, 'pending-upgrade')] : []), helmed('b', 'helm-controller'));
  live.after(120_000, ...(seesRecords ? [chart(2, 'deployed')] : []), at(2));
  expect(await outline(live)).toEqual([
    [release, '2', 'deployed', seesRecords ? [SETTINGS, FLUX_RELEASE] : [SETTINGS]],
  ]);
});

it("shows a sync in its members' namespace, and its fields among the revisions", async () => {
  const live = watched();
  const member = (mode: string) => written('argocd-controller', { annotations: tracked() }, mode);
  const history = [{ id: 0, revision: 'old', deployedAt: '2025-01-01T00:00:00Z' }];
  const syncing = (phase: string) =>
    application({}, { history, operationState: { phase, startedAt: 'now', syncResult: { revision: 'new' } } });
  await live.list([application({}, { history }), member('a')]);
  live.after(1000, syncing('Running'), member('b'));
  live.after(1000, syncing('Succeeded'));
  for (const query of ['', 'namespace=shop'])
    expect(await outline(live, query)).toEqual([[APP, 'new', 'deployed', [SETTINGS, APP]]]);
  expect(await outline(live, 'namespace=other')).toEqual([]);
  expect((await live.ask<Revisions>('revisions', `id=${APP}`)).revisions).toMatchObject([
    { name: 'new', changes: [{ object: SETTINGS, fields: [{ field: 'data.mode', before: 'a', after: 'b' }] }] },
    { name: 'old', unknown: expect.stringContaining('no history') },
  ]);
});

it('gives each of two quick revisions its own changes, and leaves out a later correction of drift', async () => {
  const live = watched();
  const member = (mode: string) => written('kustomize-controller', { labels: BY_KUSTOMIZATION }, mode);
  const at = (revision: string) => kustomization({}, { lastAppliedRevision: revision });
  await live.list([at('1'), member('a')]);
  live.after(1000, member('b'), at('2'));
  live.after(1000, member('c'), at('3'));
  live.after(10_000, member('d'));
  expect(await outline(live)).toEqual([
    [SETTINGS],
    [KUSTOMIZATION, '3', 'deployed', [SETTINGS]],
    [KUSTOMIZATION, '2', 'deployed', [SETTINGS]],
  ]);
});

it('compares each Helm revision with the last that did not fail', async () => {
  const live = watched();
  await live.list([chart(1, 'superseded', 'a'), chart(2, 'failed', 'bad'), chart(3, 'deployed', 'b')]);
  const changed = (before: string, after: string) => [{ fields: [{ field: 'data.mode', before, after }] }];
  expect((await live.ask<Revisions>('revisions', `id=${RELEASE}`)).revisions).toMatchObject([
    { name: '3', outcome: 'deployed', changes: changed('a', 'b') },
    { name: '2', outcome: 'failed', changes: changed('a', 'bad') },
    { name: '1', changes: [{ object: SETTINGS, type: 'created' }] },
  ]);
});
