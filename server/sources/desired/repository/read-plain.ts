// Manifests and kustomizations that no release deploys, read as `kubectl apply` would.
import { realpathSync } from 'node:fs';
import { dirname, parse, relative, sep } from 'node:path';
import { KindCatalog } from '@/lib/kinds/catalog';
import { build } from '@/server/sources/desired/kustomize/build';
import { attempt } from '@/server/sources/desired/render/errors';
import { diskTree } from '@/server/sources/desired/render/file-tree';
import { displayPath, InputReader, STDIN, type Input } from '@/server/sources/files/input-files';
import { readManifests } from '@/server/sources/files/manifests';
import { SourceError } from '@/server/sources/source-error';
import { renderPart, type Part, type Session } from './session';
import type { Survey } from './survey';

const CATALOG = new KindCatalog();

/** `named` is the path that the user gave. Anything in that file that is not a manifest is reported. */
export async function readPlain(
  found: Survey,
  session: Session,
  named?: string,
  stdin?: NodeJS.ReadableStream,
): Promise<Part[]> {
  const parts = found.plain.length > 0 ? [await readFiles(found.plain, session, named, stdin)] : [];
  for (const file of found.kustomizations) parts.push(await buildKustomization(file, session));
  const reason = 'its release and values are not known; give --desired the chart itself, with --release and --values';
  return [
    ...parts,
    ...found.charts.map((chart): Part => ({
      subject: `The chart ${chart}`,
      objects: [],
      problems: [],
      leftOut: [{ reason, level: 'uncompared' }],
    })),
  ];
}

function readFiles(
  paths: readonly string[],
  session: Session,
  named?: string,
  stdin?: NodeJS.ReadableStream,
): Promise<Part> {
  const subject = displayPath(named ?? session.folder);
  return renderPart(session, { key: JSON.stringify(paths), subject }, async ({ inputs }) => {
    const reader = new InputReader(stdin);
    const read: Input[] = [];
    for (const path of paths) {
      if (path !== STDIN) inputs.watch(path);
      read.push(await readOne(reader, path, path === named));
    }
    const contents = read.flatMap(({ files }) => files).map((file) => readManifests(file, CATALOG));
    return {
      objects: contents
        .flatMap(({ manifests }) => manifests)
        .map((manifest) => ({
          ...manifest,
          inputs: [attempt(() => realpathSync.native(manifest.file)) ?? manifest.file],
        })),
      problems: [...read, ...contents].flatMap(({ problems }) => problems),
      leftOut: [],
    };
  });
}

/** The user named this kustomization, so its bases may be anywhere. */
function buildKustomization(file: string, session: Session): Promise<Part> {
  return renderPart(session, { key: `kustomization ${file}`, subject: file }, ({ inputs, program }) => {
    inputs.watch(file);
    const real = realpathSync.native(dirname(file));
    const { root } = parse(real);
    const tree = diskTree(root, { isHidden: () => false }, inputs);
    return build({ tree, folder: relative(root, real).replaceAll(sep, '/'), isRestricted: true }, program);
  });
}

async function readOne(reader: InputReader, path: string, named: boolean): Promise<Input> {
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
