import { copyFile, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { maskDigests } from '@/lib/k8s/redaction';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { Finding } from '@/lib/k8s/wire';
import { NOW } from '@/lib/testing/cluster';
import type { ChangePage } from '@/lib/views/timeline/timeline';
import { folderWith } from '@/server/sources/files/testing/folder';
import { reopened } from '@/server/sources/recording/testing/reopened';
import { Redactor } from '@/server/sources/redaction/redactor';
import { unpackText, type Blob } from './database/blobs';
import { Sqlite } from './sqlite/sqlite';
import { careless, EDITS, PLAIN, SETTINGS } from './testing/careless';
import { KEY, until, watched } from './testing/watched';

const APP = 'apps/Deployment/shop/app';
const PASSWORD = 'spec.template.spec.containers[name=app].env[name=DB_PASSWORD].value';
const BLOBS = {
  history:
    'SELECT body AS blob FROM items UNION ALL SELECT patch FROM changes UNION ALL SELECT checkpoint FROM changes',
  baselines: 'SELECT events AS blob FROM parts',
};
const FILES = ['history', 'baselines'] as const;

async function folderOfRelease(stem = 'test') {
  const folder = await folderWith({});
  for (const name of FILES) {
    await copyFile(
      join(import.meta.dirname, 'fixtures', `with-credentials.${name}.db`),
      join(folder, `${stem}.${name}.db`),
    );
  }
  return folder;
}

function blobsIn(folder: string, stem = 'test') {
  return FILES.flatMap((name) => {
    const db = new Sqlite(join(folder, `${stem}.${name}.db`));
    const rows = db.all<{ blob: Blob | null }>(BLOBS[name]);
    db.close();
    return rows.flatMap(({ blob }) => (blob ? [Buffer.from(new Uint8Array(blob))] : []));
  });
}

const holds = (blobs: Buffer[], text: string) => blobs.some((blob) => unpackText(blob).includes(text));

async function opened(folder: string, options: Parameters<typeof watched>[0] = {}) {
  const live = watched({ folder, clock: { now: NOW + 60_000 }, ...options });
  await live.list([careless(EDITS)]);
  await live.history.baselines!.list();
  return live;
}

describe('files that were stored without masking', () => {
  it('keep every moment and change, and agree with what is masked now', async () => {
    const live = await opened(await folderOfRelease());
    for (let edit = 0; edit <= EDITS; edit++) {
      const { topology } = await live.history.read({ at: NOW + edit * 1000, scope: EVERYTHING, namespaces: undefined });
      expect(topology.storedBody(APP)).toEqual(new Redactor(KEY).object(careless(edit)));
      expect(topology.body('core/ConfigMap/shop/settings')?.data).toEqual({
        'app.ini': 'host = db\ntoken = (redacted)\n',
      });
    }
    const { entries } = await live.ask<ChangePage>('changes', `object=${APP}&limit=100`);
    expect(entries.filter((entry) => 'foundLater' in entry && entry.foundLater)).toEqual([]);
    const { objects } = await live.ask<{ objects: { fields: object[] }[] }>(
      'compare',
      `from=${new Date(NOW + 3000).toISOString()}&to=${new Date(NOW + 4000).toISOString()}`,
    );
    expect(objects[0]?.fields).toContainEqual({ field: PASSWORD, before: '(redacted)', after: '(redacted)' });

    const { findings } = await live.ask<{ findings: Finding[] }>('findings', 'baseline=before&posture=false');
    const drifted = findings.filter(({ rule, object }) => rule === 'drift' && object === APP).map(({ field }) => field);
    expect(drifted.sort()).toEqual(['spec.replicas', PASSWORD]);
  });

  it('hold no credential afterwards, not even in free pages', async () => {
    const folder = await folderOfRelease();
    const plain = blobsIn(folder).filter((blob) => holds([blob], PLAIN));
    expect(plain.length).toBeGreaterThan(EDITS);
    await (await opened(folder)).close();
    expect(holds(blobsIn(folder), PLAIN)).toBe(false);
    const bytes = Buffer.concat(await Promise.all((await readdir(folder)).map((name) => readFile(join(folder, name)))));
    expect(plain.filter((blob) => bytes.includes(blob))).toEqual([]);
  });

  it('are masked again for a name that is added later', async () => {
    const folder = await folderOfRelease();
    await (await opened(folder)).close();
    expect(holds(blobsIn(folder), 'pin-marker')).toBe(true);
    await (await opened(folder, { masking: { names: ['*_PIN'], exempt: [], references: {} } })).close();
    expect(holds(blobsIn(folder), 'pin-marker')).toBe(false);
  });

  it('are masked too where they are of another cluster', async () => {
    const folder = await folderOfRelease('other');
    await opened(folder, { retention: { maxAgeMs: 86_400_000, maxBytes: 1e9 } });
    await until(() => !holds(blobsIn(folder, 'other'), PLAIN));
    expect(holds(blobsIn(folder, 'other'), 'host = db')).toBe(true);
  });
});

it('masks a recording that was made without masking, and one that is exported from it', async () => {
  const lines = [
    { format: 'driftmap-recording', version: 1, startedAt: new Date(NOW).toISOString(), name: 'old' },
    { at: 0, type: 'upsert', object: SETTINGS },
    { at: 0, type: 'upsert', object: careless(0) },
    { at: 0, type: 'connection', connection: { status: 'connected' } },
    { at: 0, type: 'ready' },
    { at: 1000, type: 'upsert', object: careless(4) },
    { at: 2000, type: 'end' },
  ];
  const { engine, ask, respond } = await reopened(gzipSync(lines.map((line) => `${JSON.stringify(line)}\n`).join('')));
  expect(engine.read(EVERYTHING).topology.body(APP)).toEqual(maskDigests(new Redactor().object(careless(4))));
  expect(JSON.stringify(await ask('changes'))).toContain(JSON.stringify(PASSWORD));
  const exported = gunzipSync(await (await respond('recording')).arrayBuffer()).toString();
  expect([exported.includes('host = db'), exported.includes(PLAIN)]).toEqual([true, false]);
});
