import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { changedBy } from '@/lib/analysis/audit/attribution';
import { namesOf } from '@/lib/analysis/audit/names';
import { AuditTrail } from '@/lib/analysis/audit/trail';
import { findings as findingsIn } from '@/lib/analysis/incidents/findings';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import type { JsonObject } from '@/lib/k8s/json';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { Finding } from '@/lib/k8s/wire';
import { NOW } from '@/lib/testing/cluster';
import { changesQuerySchema } from '@/lib/views/timeline/query';
import type { ChangePage, ObjectChange } from '@/lib/views/timeline/timeline';
import { configMap, iso, watched } from '@/server/history/testing/watched';
import { changes } from '@/server/history/timeline';
import { folderWith } from '@/server/sources/files/testing/folder';
import { auditLine } from './testing/events';

const ID = 'core/ConfigMap/shop/settings';
const CREATED = NOW - 3_600_000;
const DECLARED = { a: '0', b: '0' };
const second = (time: number) => iso(Math.floor(time / 1000) * 1000);
let versions = 0;

/** The ConfigMap with the values that `kubectl edit` had set by then. */
function edited(values: JsonObject, at?: number, metadata: JsonObject = {}) {
  const entry = (manager: string, time: number, keys: string[]) => ({
    manager,
    operation: 'Update',
    time: second(time),
    fieldsV1: { 'f:data': Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) },
  });
  const keys = Object.keys(values).filter((key) => values[key] !== undefined);
  const applied = { ...configMap('settings', DECLARED), metadata: { name: 'settings', namespace: 'shop' } };
  return configMap('settings', JSON.parse(JSON.stringify({ ...DECLARED, ...values })) as JsonObject, {
    resourceVersion: String(++versions),
    creationTimestamp: second(CREATED),
    annotations: { [LAST_APPLIED]: JSON.stringify(applied) },
    managedFields: [
      entry(
        'kubectl-client-side-apply',
        CREATED,
        ['a', 'b'].filter((key) => !(key in values)),
      ),
      ...(at === undefined ? [] : [entry('kubectl-edit', at, keys)]),
    ],
    ...metadata,
  });
}

async function audited(earlier = '', folder?: string, clock = { now: NOW }) {
  const auditLog = join(await folderWith({ 'audit.log': earlier }), 'audit.log');
  const cluster = watched({ auditLog, folder, clock });
  const log = async (...lines: string[]) => {
    await appendFile(auditLog, lines.join(''));
    await cluster.engine.audit!.catchUp();
  };
  const findings = async (query = '') => (await cluster.ask<{ findings: Finding[] }>('findings', query)).findings;
  return {
    ...cluster,
    log,
    findings,
    drift: async (query = '') =>
      Object.fromEntries((await findings(query)).map(({ field = '', audit }) => [field, audit && namesOf(audit)])),
    /** Oldest first. */
    timeline: async () =>
      ((await cluster.ask<ChangePage>('changes')).entries as ObjectChange[])
        .map(({ audit }) => audit && namesOf(audit))
        .reverse(),
  };
}

describe('a change that was watched', () => {
  it('gives each field to its own user, although one manager has both, whichever news comes first', async () => {
    const cluster = await audited();
    await cluster.list([edited({})]);
    await cluster.log(auditLine('alice', { at: NOW + 10_000 }));
    const between = cluster.after(10_010, edited({ a: '1' }, NOW + 10_000));
    cluster.after(10_000, edited({ a: '1', b: '1' }, NOW + 20_000));
    expect(await cluster.drift()).toEqual({ 'data.a': 'alice', 'data.b': undefined });
    expect(await cluster.timeline()).toEqual(['alice', undefined]);

    await cluster.log(
      auditLine('system:serviceaccount:ci:bot', { at: NOW + 20_000 }, { impersonatedUser: { username: 'bob' } }),
    );
    expect(await cluster.timeline()).toEqual(['alice', 'ServiceAccount ci/bot as bob']);
    expect((await cluster.findings()).map(({ message }) => message)).toEqual([
      expect.stringContaining('data.a set to "1" by alice via kubectl-edit,'),
      expect.stringContaining('data.b set to "1" by ServiceAccount ci/bot as bob via kubectl-edit,'),
    ]);

    cluster.after(10_000, edited({ a: '2', b: '1' }, NOW + 30_000));
    await cluster.log(auditLine('carol', { at: NOW + 30_000 }));
    expect(await cluster.drift()).toMatchObject({ 'data.a': 'carol' });
    expect(await cluster.drift(`at=${iso(between)}`)).toEqual({ 'data.a': 'alice' });
  });

  it('names a ServiceAccount only to a viewer who may list it', async () => {
    const cluster = await audited();
    const { engine, history } = cluster;
    await cluster.list([edited({})]);
    const at = cluster.after(10_000, edited({ a: '1' }, NOW + 10_000));
    const impersonatedUser = { username: 'system:serviceaccount:shop:own' };
    await cluster.log(auditLine('system:serviceaccount:birch:bot', { at }, { impersonatedUser }));
    const answersTo = async (scope: Scope) => {
      const page = await changes({ history, scope, categoryOf: () => 'configuration' }, changesQuerySchema.parse({}));
      const reading = engine.read(scope);
      return [page, findingsIn(reading, []), changedBy(reading.topology, ID, at, at)].map((each) =>
        JSON.stringify(each),
      );
    };
    for (const answer of await answersTo(EVERYTHING)) expect(answer).toContain('birch:bot');
    for (const answer of await answersTo({ key: 'shop', namespaces: ['shop'], allows: (_, home) => home === 'shop' })) {
      expect(answer).toContain('{"name":"an unseen ServiceAccount","as":"system:serviceaccount:shop:own"}');
      expect(answer).not.toContain('birch');
    }
  });

  it('names both when two requests fit, and no one whose manager, object or time is another', async () => {
    const cluster = await audited();
    await cluster.list([edited({})]);
    const at = cluster.after(10_500, edited({ a: '1' }, NOW + 10_500));
    await cluster.log(
      auditLine('manager', { at, manager: 'kubectl-label' }),
      auditLine('object', { at, name: 'other' }),
      auditLine('time', { at: at - 2000 }),
      auditLine('status', { at, subresource: 'status' }),
    );
    expect([await cluster.drift(), await cluster.timeline()]).toEqual([{ 'data.a': undefined }, [undefined]]);
    await cluster.log(auditLine('bob', { at }), auditLine('alice', { at: at - 100 }));
    expect([await cluster.drift(), await cluster.timeline()]).toEqual([{ 'data.a': 'alice or bob' }, ['alice or bob']]);
  });

  it('names who removed a field, and not the user of the edit just before', async () => {
    const cluster = await audited();
    await cluster.list([edited({})]);
    const first = cluster.after(10_000, edited({ a: '1' }, NOW + 10_000));
    const removal = cluster.after(2000, edited({ a: '1', b: undefined }, first));
    await cluster.log(auditLine('alice', { at: first }));
    expect(await cluster.timeline()).toEqual(['alice', undefined]);
    await cluster.log(auditLine('bob', { at: removal }));
    expect(await cluster.drift()).toEqual({ 'data.a': 'alice', 'data.b': 'bob' });
  });

  it('names both sides of an edit that was put back', async () => {
    const cluster = await audited();
    await cluster.list([edited({})]);
    const edit = cluster.after(10_000, edited({ a: '1' }, NOW + 10_000));
    const managedFields = [
      { manager: 'keeper', operation: 'Update', time: second(edit + 2000), fieldsV1: { 'f:data': { 'f:a': {} } } },
    ];
    const answer = cluster.after(2000, edited({}, undefined, { managedFields }));
    await cluster.log(auditLine('alice', { at: edit }), auditLine('robot', { at: answer, manager: 'keeper' }));
    expect(await cluster.findings()).toMatchObject([
      {
        message: expect.stringMatching(/^alice via kubectl-edit changed .* robot via keeper put it back/),
        loop: { steps: ['alice', 'robot'].map((name) => ({ audit: { users: [{ name }] } })) },
      },
    ]);
  });

  it('puts a deletion down to who asked for it, not to who removed the finalizer', async () => {
    const cluster = await audited();
    await cluster.list([edited({})], ['core/ConfigMap']);
    const asked = cluster.after(10_000, edited({}, undefined, { deletionTimestamp: second(NOW + 10_000) }));
    const gone = cluster.after(60_000);
    cluster.emit({ type: 'delete', id: ID });
    await cluster.log(auditLine('alice', { at: asked, verb: 'delete' }), auditLine('operator', { at: gone }));
    expect(await cluster.timeline()).toEqual(['alice', 'alice']);
  });
});

describe('a change that was not watched', () => {
  const creation = auditLine('admin', { at: CREATED, verb: 'create', code: 201, manager: 'kubectl-client-side-apply' });
  const [early, late] = [NOW - 60_000, NOW - 30_000];

  it.each([
    ['alice', [creation, auditLine('alice', { at: late }), auditLine('no-op', { at: NOW })]],
    ['alice or bob', [creation, auditLine('bob', { at: early }), auditLine('alice', { at: late })]],
    ['alice or an earlier user', [auditLine('alice', { at: late })]],
    [undefined, [creation, auditLine('bob', { at: early })]],
  ])('is put down to %s by what the log holds', async (names, lines) => {
    const cluster = await audited(lines.join(''));
    await cluster.list([edited({ a: '1' }, late)]);
    await cluster.log();
    expect(await cluster.drift()).toEqual({ 'data.a': names });
  });

  it('is not put down to who was later seen to change another field', async () => {
    const cluster = await audited(creation + auditLine('alice', { at: late }));
    await cluster.list([edited({ a: '1' }, late)]);
    await cluster.log(auditLine('bob', { at: cluster.after(10_000, edited({ a: '1', b: '1' }, NOW + 10_000)) }));
    expect(await cluster.drift()).toEqual({ 'data.a': 'alice', 'data.b': 'bob' });
  });

  it('keeps names over a restart, and finds those of the time between', async () => {
    const [folder, clock] = [await folderWith({}), { now: NOW }];
    const first = await audited('', folder, clock);
    await first.list([edited({})]);
    await first.log(auditLine('alice', { at: first.after(10_000, edited({ a: '1' }, NOW + 10_000)) }));
    first.after(60_000);
    await first.close();

    clock.now += 600_000;
    const lines = [auditLine('reader', { at: NOW + 30_000, verb: 'get' }), auditLine('bob', { at: NOW + 300_000 })];
    const second = await audited(lines.join(''), folder, clock);
    await second.list([edited({ a: '2' }, NOW + 300_000)]);
    await second.log();
    expect(await second.timeline()).toEqual(['alice', 'bob']);
  });
});

it('admits to having dropped writes for room', () => {
  const trail = new AuditTrail({ perTarget: 2, total: 10 });
  const add = (target: string, name: string, at: number) =>
    trail.addWrite({
      target,
      write: { auditId: name, action: 'update', user: { name }, manager: 'm', began: at, ended: at, loggedSince: 0 },
    });
  const since = (from: number) => trail.attribute(ID, [{ actions: ['update'], from, to: 100 }]);
  for (const [at, name] of ['alice', 'bob', 'carol'].entries()) add(ID, name, at);
  expect(namesOf(since(0)!)).toBe('bob or carol or an earlier user');
  expect(namesOf(since(1)!)).toBe('bob or carol');
  for (let count = 0; count < 10; count++) add(`${ID}-${count}`, 'dave', 3);
  expect(since(0)).toBeUndefined();
  add(ID, 'erin', 50);
  expect([since(0), since(40)].map((each) => namesOf(each!))).toEqual(['erin or an earlier user', 'erin']);
});
