import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { firstLine, type DesiredObject, type Lines } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { idOf, isOfKind, nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { deepEqual, type Json } from '@/lib/k8s/json';
import { EVENT } from '@/lib/k8s/kind-keys';
import type { Problem } from '@/lib/k8s/source-event';
import { KindCatalog } from '@/lib/kinds/catalog';
import type { Steps } from '@/server/platform/text/line-finder';
import { displayPath, InputReader, STDIN, type Input } from '@/server/sources/files/input-files';
import { clusterScopedKinds, placed } from '@/server/sources/files/kind-scopes';
import { readManifests, type Manifest } from '@/server/sources/files/manifests';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { SourceError } from '@/server/sources/source-error';
import { checkoutAt } from './checkout';
import { build } from './kustomize';
import { originFinder } from './kustomize-origins';
import type { ProgramOptions } from './run-program';
import type { Survey } from './survey';

type ReadOptions = ProgramOptions & { redactor: Redactor; defaultNamespace: string; stdin?: NodeJS.ReadableStream };

/** What one `--desired` path declares, redacted. */
export type Declared = { objects: DesiredObject[]; problems: Problem[]; watched: string[] };

const CATALOG = new KindCatalog();
/** Only the schema in a CRD goes deeper. What lies below has the line of its ancestor at this depth. */
const DEEPEST_LINE = 14;

export async function readDesired(path: string, found: Survey, options: ReadOptions): Promise<Declared> {
  const { redactor, defaultNamespace, stdin, ...program } = options;
  const reader = new InputReader(stdin);
  const inputs: Input[] = [];
  for (const file of found.plain) inputs.push(await readPlain(reader, file, file === path));
  for (const file of found.kustomizations) inputs.push(await build(file, program));
  const contents = inputs.flatMap(({ files }) => files).map((file) => readManifests(file, CATALOG));
  const problems = [...inputs, ...contents].flatMap((part) => part.problems);
  const manifests = contents.flatMap((content) => content.manifests).filter(isForCluster);
  if (manifests.length + problems.length === 0) {
    problems.push({ message: `No Kubernetes objects were found in ${displayPath(path)}.`, fix: 'Check --desired.' });
  }

  const entry = await stat(path).catch(() => undefined);
  const isOnDisk = path !== STDIN && entry !== undefined && (entry.isFile() || entry.isDirectory());
  const checkout = isOnDisk ? await checkoutAt(entry.isDirectory() ? path : dirname(path), program) : undefined;
  const clusterScoped = clusterScopedKinds(
    manifests.map(({ object }) => object),
    CATALOG,
  );
  const finders = new Map(
    await Promise.all(found.kustomizations.map(async (file) => [file, await originFinder(file)] as const)),
  );
  const objects: DesiredObject[] = [];
  for (const { object: raw, file, lineOf } of manifests) {
    const object = redactor.object(placed(raw, clusterScoped, defaultNamespace));
    const origins = finders.get(file)?.(raw);
    const desired: DesiredObject = origins
      ? { object, file, lines: 1, kustomized: true, origins }
      : { object, file, lines: linesOf(object, [], lineOf) };
    if (checkout) desired.commit = checkout.commit;
    if (await checkout?.differs(origins ? dirname(file) : file)) desired.uncommitted = true;
    objects.push(desired);
  }
  return { objects, problems, watched: checkout?.watched ?? [] };
}

/** Of two manifests for one object the last counts, as with `kubectl apply`. If they differ, that is a problem. */
export function merged(parts: readonly Declared[]): { objects: Map<ObjectId, DesiredObject>; problems: Problem[] } {
  const objects = new Map<ObjectId, DesiredObject>();
  const problems = parts.flatMap((part) => part.problems);
  const where = ({ file, lines }: DesiredObject): string => `${file}:${firstLine(lines)}`;
  for (const desired of parts.flatMap((part) => part.objects)) {
    const id = idOf(desired.object);
    const earlier = objects.get(id);
    if (earlier && !deepEqual(earlier.object, desired.object)) {
      problems.push({
        message: `${nameWithKind(id)} is declared differently in ${where(earlier)} and ${where(desired)}; the last is compared.`,
        fix: 'Give --desired only the manifests, or the one overlay, of this cluster.',
      });
    }
    objects.set(id, desired);
  }
  return { objects, problems };
}

async function readPlain(reader: InputReader, path: string, named: boolean): Promise<Input> {
  try {
    const { files, problems, recording } = await reader.read(path);
    if (recording === undefined)
      return { files: files.map((file) => ({ ...file, named: named && file.named })), problems };
    await recording[Symbol.asyncIterator]().return?.();
    return { files: [], problems: [{ message: `${displayPath(path)} is a recording, which declares nothing.` }] };
  } catch (error) {
    if (error instanceof SourceError) return { files: [], problems: [error.problem] };
    throw error;
  }
}

function isForCluster({ object }: Manifest): boolean {
  const isLocal =
    new Field(object).get('metadata', 'annotations').stringMap['config.kubernetes.io/local-config'] === 'true';
  return !isLocal && !isOfKind(idOf(object), EVENT);
}

/** It walks the redacted object, since even a key in a Secret's file may be a value that has slipped. */
function linesOf(value: Json | undefined, steps: Steps, lineOf: Manifest['lineOf']): Lines {
  const line = lineOf(steps);
  if (typeof value !== 'object' || value === null || steps.length >= DEEPEST_LINE) return line;
  const children = Object.entries(value).map(
    ([key, item]) => [key, linesOf(item, [...steps, Array.isArray(value) ? Number(key) : key], lineOf)] as const,
  );
  return [line, Object.fromEntries(children)];
}
