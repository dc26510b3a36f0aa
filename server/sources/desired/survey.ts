import { readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { compareText } from '@/lib/k8s/text';
import { isDataFile } from '@/server/sources/files/input-files';
import { isWithin } from './checkout';
import { isKustomization, KUSTOMIZATION_NAMES, namedBy } from './kustomize';

/** What one `--desired` path holds, found without reading the manifests. */
export type Survey = {
  /** The kustomizations that no other one includes. */
  kustomizations: string[];
  /** The files that belong to no kustomization, and the folders that could not be listed. */
  plain: string[];
  /** Everything whose change may change the result. */
  watched: string[];
};

/** Also a mounted ConfigMap's `..data`, whose files are linked from beside it. */
const SKIPPED_NAME = /^(\..*|node_modules|__MACOSX)$/;

export async function survey(path: string): Promise<Survey> {
  const isFolder = await stat(path).then(
    (entry) => entry.isDirectory(),
    () => false,
  );
  if (!isFolder && !isKustomization(path)) return { kustomizations: [], plain: [path], watched: [path] };
  const own = isFolder ? await kustomizationIn(path) : path;
  const files = own === undefined ? await filesUnder(path, new Set()) : [own];
  const kustomizations = files.filter(isKustomization);
  const named = await namedByAll(kustomizations);
  const isIncluded = (file: string): boolean => named.has(resolve(file)) || named.has(resolve(dirname(file)));
  const folders = kustomizations.map((file) => resolve(dirname(file)));
  return {
    kustomizations: kustomizations.filter((file) => !isIncluded(file)),
    // Beside a kustomization lie patches, which look like manifests and are not.
    plain: files.filter(
      (file) => !named.has(resolve(file)) && !folders.some((folder) => isWithin(resolve(file), folder)),
    ),
    watched: [...files, ...named],
  };
}

/** Differs whenever one of the files has been written, replaced, made or removed. */
export async function fingerprint(paths: readonly string[]): Promise<string> {
  const stampOf = async (path: string): Promise<string> => {
    const entry = await stat(path).catch(() => undefined);
    // A pipe's times move as it is written, and it can be read only once.
    return entry?.isFile()
      ? [path, entry.ino, entry.size, entry.mtimeMs, entry.ctimeMs].join()
      : `${path} ${String(entry?.mode)}`;
  };
  return (await Promise.all(paths.map(stampOf))).join('\n');
}

/** What the kustomizations name, then what their bases do. */
export async function namedByAll(kustomizations: readonly string[]): Promise<Set<string>> {
  const named = new Set<string>();
  const visited = new Set(kustomizations.map((file) => resolve(file)));
  for (const file of visited) {
    for (const path of await namedBy(file)) {
      named.add(path);
      const inner = await kustomizationIn(path);
      if (inner !== undefined) [named, visited].forEach((set) => set.add(inner));
    }
  }
  return named;
}

async function kustomizationIn(folder: string): Promise<string | undefined> {
  const names = await readdir(folder).catch((): string[] => []);
  const name = KUSTOMIZATION_NAMES.find((candidate) => names.includes(candidate));
  return name && join(folder, name);
}

async function filesUnder(folder: string, seen: Set<string>): Promise<string[]> {
  const real = await realpath(folder).catch(() => folder);
  if (seen.has(real)) return [];
  seen.add(real);
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => undefined);
  if (entries === undefined) return [folder];
  const files: string[] = [];
  for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
    if (SKIPPED_NAME.test(entry.name)) continue;
    const path = join(folder, entry.name);
    const target = entry.isSymbolicLink() ? await stat(path).catch(() => undefined) : entry;
    if (target?.isDirectory()) files.push(...(await filesUnder(path, seen)));
    else if ((target?.isFile() ?? true) && (isDataFile(path) || isKustomization(path))) files.push(path);
  }
  return files;
}
