import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { maskingFor } from '@/lib/config/masking';
import { DEFAULT_CONFIG } from '@/lib/config/schema';
import { MAX_DEPTH } from '@/lib/k8s/nesting';
import { EVERYTHING } from '@/lib/k8s/scope';
import { Engine } from '@/server/engine/engine';
import { SYSTEM_CLOCK } from '@/server/platform/timing';
import { FakeApi, POD } from '@/server/sources/cluster/testing/fake-api';
import { openWith, serve } from '@/server/sources/cluster/testing/servers';
import { DigestKey } from '@/server/sources/redaction/digest-key';
import { Redactor } from '@/server/sources/redaction/redactor';
import { readPage } from './items';
import { RedactionPool } from './redaction-pool';

const PASSWORD = 'hunter2-hunter2';
const PODS = { apiVersion: 'v1', kind: 'Pod' };

const metadata = (name: string) => ({ name, namespace: 'default', uid: name, resourceVersion: '1' });
const pod = (name: string, variable = 'MODE', value = 'fast') => ({
  metadata: metadata(name),
  spec: { containers: [{ name: 'app', image: 'app:1', env: [{ name: variable, value }] }] },
});
const secret = (name: string) => ({ metadata: metadata(name), data: { word: btoa(PASSWORD) } });
const listOf = (kind: string, items: unknown[], next = '') =>
  JSON.stringify({ kind: `${kind}List`, apiVersion: 'v1', metadata: { resourceVersion: '1', continue: next }, items });

function poolFor(redactor = new Redactor()) {
  const pool = new RedactionPool(redactor, 1);
  onTestFinished(() => pool.close());
  return pool;
}

describe('the redaction pool', () => {
  it("redacts as the engine does, with its key and the team's rules", async () => {
    const redactor = new Redactor(new DigestKey(), { ...maskingFor(DEFAULT_CONFIG), names: ['HOUSE_WORD'] });
    const items = [
      pod('plain'),
      'no object',
      pod('usual', 'DB_PASSWORD', PASSWORD),
      pod('own', 'HOUSE_WORD', PASSWORD),
    ];
    const bytes = Buffer.from(listOf('Pod', items));
    const [, ...masked] = Array.from(readPage(bytes, PODS).items, ({ object }) =>
      JSON.stringify(redactor.object(object)),
    );
    expect(masked.join()).not.toContain(PASSWORD);
    expect(await poolFor(redactor).redact(bytes, PODS)).toEqual(['unchanged', ...masked.map((json) => ({ json }))]);
  });

  it('leaves an object that nests too deep to the engine', async () => {
    const deep = { ...pod('deep'), status: JSON.parse('['.repeat(MAX_DEPTH) + ']'.repeat(MAX_DEPTH)) };
    const page = Buffer.from(listOf('Pod', [deep, pod('plain')]));
    expect(await poolFor().redact(page, PODS)).toEqual([undefined, 'unchanged']);
  });

  it('goes on after a broken page, and answers nothing once it is closed', async () => {
    const pool = poolFor();
    const page = listOf('Pod', [pod('a'), pod('b')]);
    expect(await pool.redact(Buffer.from(page.replace('"name":"b"', '"name":b')), PODS)).toEqual([]);
    expect(await pool.redact(Buffer.from(page), PODS)).toEqual(['unchanged', 'unchanged']);
    await pool.close();
    expect(await pool.redact(Buffer.from(page), PODS)).toEqual([]);
  });

  it('leaves everything to the engine if its thread cannot start', async () => {
    const pool = new RedactionPool(new Redactor(), 1, join(import.meta.dirname, 'absent.js'));
    const page = Buffer.from(listOf('Pod', [pod('a')]));
    expect(await Promise.all([pool.redact(page, PODS), pool.redact(page, PODS)])).toEqual([[], []]);
    await pool.close();
  });

  it('gives the graph the same objects on every page of a long list', async () => {
    const api = new FakeApi(SYSTEM_CLOCK, [POD, { group: '', kind: 'Secret' }]);
    const pages = [0, 1, 2, 3];
    api.fault(
      ({ verb }) => verb === 'list',
      ({ plural, query, response }) => {
        const page = Number(query.get('continue'));
        const next = page + 1 < pages.length ? String(page + 1) : '';
        const pods = [pod(`plain-${page}`), pod(`leaky-${page}`, 'DB_PASSWORD', PASSWORD)];
        response.end(plural === 'pods' ? listOf('Pod', pods, next) : listOf('Secret', [secret(`s-${page}`)], next));
      },
    );
    const { source } = await openWith({ cluster: { server: (await serve(api.handle)).url } });
    const engine = new Engine(source).start();
    onTestFinished(() => engine.stop());
    expect(await engine.firstSync()).toBeUndefined();

    for (const page of pages) {
      const listed = [
        { ...PODS, ...pod(`plain-${page}`) },
        { ...PODS, ...pod(`leaky-${page}`, 'DB_PASSWORD', PASSWORD) },
        { apiVersion: 'v1', kind: 'Secret', ...secret(`s-${page}`) },
      ];
      const stored = listed.map((each) =>
        engine.read(EVERYTHING).topology.storedBody(`core/${each.kind}/default/${each.metadata.name}`),
      );
      expect(stored).toEqual(listed.map((each) => engine.redactor.object(each)));
      expect(JSON.stringify(stored)).not.toMatch(new RegExp(`${PASSWORD}|${btoa(PASSWORD)}`));
    }
  });
});
