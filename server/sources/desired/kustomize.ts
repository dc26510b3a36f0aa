import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import type { Json } from '@/lib/k8s/json';
import { decodeText } from '@/server/platform/text/decode-text';
import { parseDocuments, type ParsedDocument } from '@/server/platform/text/documents';
import type { Input } from '@/server/sources/files/input-files';
import { runProgram, type ProgramOptions } from './run-program';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

const BUILDERS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;

/** Kustomize quotes its input in errors, and that may be a Secret's value, so only these parts are passed on. */
const CAUSES: [RegExp, string][] = [
  [/(?:lstat|open) (\S+): no such file or directory/, '$1 does not exist'],
  [/must specify --enable-helm/, 'it uses helmCharts, which needs --enable-helm; pipe the build into --desired -'],
  [/already registered id/, 'it holds one object twice'],
  [/no (matches for|resource matches)|failed to find unique target/, 'a patch matches no object'],
  [/yaml: line \d+|MalformedYAMLError|invalid Kustomization/, 'it, or a file that it names, is not valid'],
];

export function isKustomization(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(basename(path));
}

/** What a kustomization builds, as one file under the kustomization's name. */
export async function build(file: string, options: ProgramOptions): Promise<Input> {
  const failure = (cause: string, fix: string): Input => ({
    files: [],
    problems: [{ message: `${file}: ${cause}.`, fix }],
  });
  for (const [program, verb] of BUILDERS) {
    try {
      const content = await runProgram(program, [verb, resolve(dirname(file))], options);
      return { files: [{ path: file, named: true, content }], problems: [] };
    } catch (error) {
      const { code, stderr } = error as { code?: unknown; stderr?: Buffer };
      if (code === 'ENOENT') continue;
      const text = stderr?.toString() ?? '';
      const [cause] = CAUSES.flatMap(([pattern, words]) => pattern.exec(text)?.[0].replace(pattern, words) ?? []);
      return failure(
        `it does not build${cause ? `: ${cause}` : ''}`,
        `To see why, run: ${program} ${verb} ${dirname(file)}`,
      );
    }
  }
  return failure('a kustomization needs kustomize or kubectl, and neither is on PATH', 'Install one of them.');
}

/** The local files and folders that a kustomization names, as absolute paths. Any text in it may be one. */
export async function namedBy(file: string): Promise<string[]> {
  const texts = (await documentsIn(file)).flatMap(({ value }) => textsIn(value));
  const folder = resolve(dirname(file));
  // A generator's file may be given as key=path.
  const paths = texts
    .filter((name) => /^[^/\n][^\n]*$/.test(name))
    .map((name) => resolve(folder, name.replace(/^[\w.-]+=(?=[^/])/, '')));
  const found = await Promise.all(
    paths.map((path) =>
      stat(path).then(
        () => [path],
        () => [],
      ),
    ),
  );
  return found.flat().filter((path) => path !== folder);
}

/** What cannot be read or parsed is left out: the build reports it. */
export async function documentsIn(file: string): Promise<ParsedDocument[]> {
  const text = await readFile(file)
    .then(decodeText)
    .catch(() => '');
  return [...parseDocuments(text)].filter((document) => 'value' in document);
}

function textsIn(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
