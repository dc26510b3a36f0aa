import { dirname, join, relative, resolve } from 'node:path';
import type { Lines, Origin } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, isRecord, own, type Json } from '@/lib/k8s/json';
import type { ParsedDocument } from '@/server/platform/text/documents';
import type { Steps } from '@/server/platform/text/line-finder';
import { isDataFile } from '@/server/sources/files/input-files';
import { documentsIn, isKustomization } from './kustomize';
import { namedByAll } from './survey';

type Written = ParsedDocument & { file: string };

/** Kustomize does not say where a field came from, so it is looked for in the local files that went into the build. */
export async function originFinder(kustomization: string): Promise<(built: KubeObject) => Origin[]> {
  const folder = dirname(kustomization);
  const named = [...(await namedByAll([kustomization]))]
    .filter((path) => isDataFile(path) || isKustomization(path))
    .map((path) => join(folder, relative(resolve(folder), path)));
  const documents: Written[] = [];
  for (const file of [kustomization, ...named]) {
    for (const document of await documentsIn(file)) documents.push({ ...document, file });
  }
  const kustomizations = documents.filter(({ file }) => isKustomization(file));

  return (built) => {
    // Even a key in a Secret's file may be a value that has slipped.
    if (built.kind === 'Secret') return [];
    const transformed = kustomizations.map((each) => ({ file: each.file, lines: transformedLines(built, [], each) }));
    const written = manifestsOf(built, documents).map((each) => ({
      file: each.file,
      lines: sharedLines(built, each.value, [], each),
    }));
    return [...written, ...transformed].flatMap(({ file, lines }) => (lines === undefined ? [] : [{ file, lines }]));
  };
}

/** The resource and its patches. A build may put a prefix and a suffix on the name, so the longest that fits is meant. */
function manifestsOf(built: KubeObject, documents: readonly Written[]): Written[] {
  const nameOf = ({ value }: Written): string => new Field(value).get('metadata', 'name').string ?? '';
  const fitting = documents.filter(
    (each) => new Field(each.value).get('kind').string === built.kind && built.metadata.name.includes(nameOf(each)),
  );
  const longest = Math.max(1, ...fitting.map((each) => nameOf(each).length));
  return fitting.filter((each) => nameOf(each).length === longest);
}

/** The lines of what a manifest has in common with the built object, by the built object's keys and indexes. */
function sharedLines(
  built: Json | undefined,
  written: Json | undefined,
  steps: Steps,
  from: Written,
): Lines | undefined {
  if (typeof built !== 'object' || built === null) return built === written ? from.lineOf(steps) : undefined;
  if (typeof written !== 'object' || written === null) return undefined;
  return branch(from.lineOf(steps), built, (key, value) => {
    if (!Array.isArray(written)) return sharedLines(value, own(written, key), [...steps, key], from);
    const index = written.findIndex((item) => isSameItem(value, item));
    return sharedLines(value, written[index], [...steps, index], from);
  });
}

function isSameItem(built: Json | undefined, written: Json | undefined): boolean {
  const name = isRecord(built) ? built.name : undefined;
  return deepEqual(built, written) || (name !== undefined && isRecord(written) && written.name === name);
}

/** The lines of the entries of `images` and `replicas` that set a field. */
function transformedLines(built: KubeObject, steps: Steps, from: Written, value: Json = built): Lines | undefined {
  const entry = (list: string, sets: (entry: Field) => boolean): number | undefined => {
    const index = new Field(from.value).get(list).items().findIndex(sets);
    return index < 0 ? undefined : from.lineOf([list, index]);
  };
  if (steps.join('.') === 'spec.replicas') {
    return entry(
      'replicas',
      (each) => each.get('count').value === value && built.metadata.name.includes(each.get('name').string ?? ''),
    );
  }
  if (steps.at(-1) === 'image' && typeof value === 'string') {
    const repository = value.replace(/(:[^:/@]+)?(@.*)?$/, '');
    return entry('images', (each) => (each.get('newName').string ?? each.get('name').string) === repository);
  }
  if (typeof value !== 'object' || value === null) return undefined;
  const lines = branch(1, value, (key, inner) => transformedLines(built, [...steps, key], from, inner ?? null));
  return Object.keys(lines[1]).length > 0 ? lines : undefined;
}

function branch(
  line: number,
  parent: Json & object,
  linesAt: (key: string, value: Json | undefined) => Lines | undefined,
): Exclude<Lines, number> {
  const children = Object.entries(parent).flatMap(([key, value]) => {
    const lines = linesAt(key, value);
    return lines === undefined ? [] : [[key, lines] as const];
  });
  return [line, Object.fromEntries(children)];
}
