// Regenerates the table of built-in schemas from the lab's API server: npx tsx scripts/merge-keys.ts
import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { startLab } from '@/lab/lab';
import { Field } from '@/lib/k8s/field';
import type { Json } from '@/lib/k8s/json';
import type { Schema } from '@/lib/k8s/schema';
import { schemaOfOpenApi } from '@/lib/k8s/schemas/openapi';
import { compareText } from '@/lib/k8s/text';

const TABLE = fileURLToPath(new URL('../lib/k8s/schemas/built-in.json', import.meta.url));

function sorted<T>(record: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => compareText(a, b)));
}

const lab = await startLab({ controllers: false });
try {
  const get = async (path: string): Promise<Json> => JSON.parse(await lab.kubectl(['get', '--raw', path])) as Json;
  const table: Schema = { kinds: {}, types: {} };
  const paths = new Field(await get('/openapi/v3')).get('paths').keys;
  for (const path of paths.filter((name) => /^(api|apis\/[^/]+)\/v/.test(name))) {
    const { kinds, types } = schemaOfOpenApi(await get(`/openapi/v3/${path}`));
    Object.assign(table.kinds, kinds);
    Object.assign(table.types, types);
  }
  const kubernetes = new Field(await get('/version')).get('gitVersion').string;
  const text = JSON.stringify({ kubernetes, kinds: sorted(table.kinds), types: sorted(table.types) });
  await writeFile(TABLE, await format(text, { ...(await resolveConfig(TABLE)), parser: 'json' }));
  process.stdout.write(`Wrote ${Object.keys(table.kinds).length} kinds to ${TABLE}\n`);
} finally {
  await lab.stop();
}
