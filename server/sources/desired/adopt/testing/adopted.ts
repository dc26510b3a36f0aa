import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { adoptionSteps } from '@/lib/analysis/drift/adoption';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { EVERYTHING } from '@/lib/k8s/scope';
import { Engine } from '@/server/engine/engine';
import { adopt } from '@/server/sources/desired/adopt/adopt';
import { openFiles } from '@/server/sources/files/files-source';
import { folderWith } from '@/server/sources/files/testing/folder';

/** A live object, all of whose fields a person has edited. */
export function edited(apiVersion: string, kind: string, body: JsonObject, metadata: JsonObject = {}): KubeObject {
  const fieldsOf = (value: Json | undefined): JsonObject => {
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [`f:${key}`, fieldsOf(item)]));
    const items = Array.isArray(value) ? value.filter(isRecord) : [];
    return Object.fromEntries(
      items.map((item) => [`k:${JSON.stringify({ name: item.name })}`, { '.': {}, ...fieldsOf(item) }]),
    );
  };
  const managedFields = [
    { manager: 'kubectl-edit', operation: 'Update', apiVersion, fieldsV1: fieldsOf({ ...body, metadata }) },
  ];
  return { apiVersion, kind, metadata: { name: 'web', namespace: 'shop', ...metadata, managedFields }, ...body };
}

/** Applies the offered patch with Git, and gives the files and the drift that is left. */
export async function adopted(files: Record<string, string>, live: KubeObject, { path = '.', env = process.env } = {}) {
  const [folder, dump] = await Promise.all([folderWith(files), folderWith({ 'live.json': JSON.stringify(live) })]);
  execFileSync('git', ['init', '-q'], { cwd: folder });
  const read = async () => {
    const source = await openFiles({ paths: [dump], namespaces: [], complete: false });
    const engine = new Engine(source, { desired: { paths: [join(folder, path)], defaultNamespace: 'shop', env } });
    await engine.start().firstSync();
    await engine.stop();
    return { steps: adoptionSteps(engine.read(EVERYTHING), idOf(live)) ?? [], redactor: engine.redactor };
  };
  const { steps, redactor } = await read();
  const { patch, command = '', fields } = await adopt(idOf(live), steps, { redactor });
  if (patch) execFileSync('git', command.split(' ').slice(1, -1), { cwd: folder, input: patch, stdio: 'pipe' });
  const texts = await Promise.all(
    Object.keys(files).map(async (name) => [name, await readFile(join(folder, name), 'utf8')] as const),
  );
  const left = (await read()).steps.map(({ field }) => field);
  return { patch, command, notes: fields.flatMap(({ note }) => note ?? []), files: Object.fromEntries(texts), left };
}
