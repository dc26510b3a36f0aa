import { existsSync, readdirSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { reachable } from '@/lib/k8s/collections';
import { compareText } from '@/lib/k8s/text';
import { CHART_FILE } from '@/server/sources/files/charts';
import { isKustomization, KUSTOMIZATION_NAMES } from '@/server/sources/desired/kustomize/kustomization-files';
import { attempt } from '@/server/sources/desired/render/errors';
import type { Inputs } from '@/server/sources/desired/render/inputs';
import { selfAndParents } from '@/server/sources/desired/render/paths';
import { documentsIn, entriesOf } from '@/server/sources/desired/render/written';
import { isDataFile } from '@/server/sources/files/input-files';
import type { Json } from '@/lib/k8s/json';

/** What one `--desired` path holds, found without reading the manifests. */
export type Survey = {
  /** The kustomizations that no other one includes. */
  kustomizations: string[];
  /** The files that belong to no kustomization or chart, and the folders that could not be listed. */
  plain: string[];
  /** The folders of the charts. */
  charts: string[];
};

/** Hidden names include a mounted ConfigMap's `..data`, whose files are reached through the symlinks beside it. */
const SKIPPED_NAME = /^(\..*|node_modules|__MACOSX)$/;

export function survey(path: string, inputs: Inputs): Survey {
  const isFolder = statOf(path, inputs)?.isDirectory() ?? false;
  const chart = isFolder ? join(path, CHART_FILE) : path;
  const own = isFolder ? kustomizationIn(path, inputs) : isKustomization(path) ? path : undefined;
  if (own === undefined && basename(chart) === CHART_FILE && statOf(chart, inputs)) {
    return { kustomizations: [], plain: [], charts: [dirname(chart)] };
  }
  if (!isFolder && own === undefined) return { kustomizations: [], plain: [path], charts: [] };
  const files = own === undefined ? dataFilesUnder(path, inputs) : [own];
  const kustomizations = files.filter(isKustomization);
  const named = namedByAll(kustomizations, inputs);
  const isIncluded = (file: string): boolean => named.has(resolve(file)) || named.has(resolve(dirname(file)));
  const folders = new Set(kustomizations.map((file) => resolve(dirname(file))));
  // Files beside a kustomization may be patches, which look like manifests.
  const rest = files.filter(
    (file) => !named.has(resolve(file)) && !selfAndParents(resolve(file)).some((folder) => folders.has(folder)),
  );
  return {
    kustomizations: kustomizations.filter((file) => !isIncluded(file)),
    plain: rest.filter((file) => basename(file) !== CHART_FILE),
    charts: rest.filter((file) => basename(file) === CHART_FILE).map((file) => dirname(file)),
  };
}

/** The absolute paths that the kustomizations and their bases refer to. */
export function namedByAll(kustomizations: readonly string[], inputs: Inputs): Set<string> {
  const next = (path: string): string[] =>
    isKustomization(path) ? namedBy(path, inputs) : [kustomizationIn(path, inputs) ?? []].flat();
  return reachable(
    kustomizations.flatMap((file) => namedBy(file, inputs)),
    next,
  );
}

/** For a chart, returns only its Chart.yaml. */
export function dataFilesUnder(folder: string, inputs: Inputs, seen = new Set<string>()): string[] {
  const real = attempt(() => realpathSync.native(folder)) ?? folder;
  if (seen.has(real)) return [];
  seen.add(real);
  inputs.watchNames(folder);
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true }));
  if (entries === undefined) return [folder];
  const names = entries.map(({ name }) => name);
  if (names.includes(CHART_FILE) && !names.some(isKustomization)) return [join(folder, CHART_FILE)];
  return entries
    .filter(({ name }) => !SKIPPED_NAME.test(name))
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      const target = entry.isSymbolicLink() ? statOf(path, inputs) : entry;
      if (target?.isDirectory()) return dataFilesUnder(path, inputs, seen);
      return (target?.isFile() ?? true) && (isDataFile(path) || isKustomization(path)) ? path : [];
    });
}

function statOf(path: string, inputs: Inputs): Stats | undefined {
  inputs.watch(path);
  return attempt(() => statSync(path));
}

function kustomizationIn(folder: string, inputs: Inputs): string | undefined {
  if (!attempt(() => statSync(folder).isDirectory())) return undefined;
  return KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find((file) => statOf(file, inputs));
}

/** The local files and folders that a kustomization names. Any string in it is treated as a possible path. */
function namedBy(file: string, inputs: Inputs): string[] {
  inputs.watch(file);
  const folder = resolve(dirname(file));
  return (
    (attempt(() => documentsIn(file)) ?? [])
      .flatMap(({ value }) => textsIn(value))
      .filter((name) => /^[^/\n][^\n]*$/.test(name))
      // A generator's file may be given as key=path.
      .map((name) => resolve(folder, name.replace(/^[\w.-]+=(?=[^/])/, '')))
      .filter((path) => path !== folder && existsSync(path))
  );
}

function textsIn(value: Json | undefined): string[] {
  return typeof value === 'string' ? [value] : entriesOf(value).flatMap(([, item]) => textsIn(item));
}
