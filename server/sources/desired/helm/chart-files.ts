// Finds the files of a chart, and of the local charts that it depends on.
import { posix } from 'node:path';
import { Field } from '@/lib/k8s/field';
import { RenderError } from '@/server/sources/desired/render/errors';
import { filesUnder, type FileTree } from '@/server/sources/desired/render/file-tree';
import { below, fromRoot } from '@/server/sources/desired/render/paths';
import type { StagedFiles } from '@/server/sources/desired/render/staging';
import { documentIn, textOf } from '@/server/sources/desired/render/written';
import { CHART_FILE } from '@/server/sources/files/charts';

const LOCAL_REPOSITORY = 'file://';
/** Helm would download a remote `$ref` in a values schema. */
const REMOTE_REFERENCE =
  /"\$(ref|dynamicRef|recursiveRef)"\s*:\s*"(?!#)|"\$schema"\s*:\s*"(?!https?:\/\/json-schema\.org\/)|\\u/;

export function isChart(tree: FileTree, folder: string): boolean {
  return tree.file(fromRoot(folder, CHART_FILE)) !== undefined;
}

/**
 * The chart's files, keyed by path below `home`. A `file://` dependency goes where `helm dependency build` would put
 * it.
 */
export function chartFiles(tree: FileTree, folder: string, home: string, outer: readonly string[] = []): StagedFiles {
  const chart = tree.file(fromRoot(folder, CHART_FILE));
  if (chart === undefined) throw new RenderError(`${folder || '.'} holds no ${CHART_FILE}`);
  if (outer.includes(folder)) throw new RenderError(`the chart in ${folder} depends on itself`);
  const staged: StagedFiles = new Map();
  for (const path of filesUnder(tree, folder)) {
    const file = tree.file(path);
    if (file === undefined || (path.endsWith('values.schema.json') && REMOTE_REFERENCE.test(textOf(file)))) continue;
    staged.set(fromRoot(home, posix.relative(`/${folder}`, `/${path}`)), { file });
  }
  const lists = [chart, tree.file(fromRoot(folder, 'requirements.yaml')) ?? []].flat();
  for (const dependency of lists.flatMap((file) => new Field(documentIn(file).value).get('dependencies').items())) {
    const { name = '', repository = '' } = dependency.stringMap;
    const target = fromRoot(home, 'charts', posix.basename(name));
    const isThere = [...staged.keys()].some(
      (path) =>
        path.startsWith(`${target}/`) || (path.startsWith(target) && /^-v?\d.*\.tgz$/.test(path.slice(target.length))),
    );
    if (!repository.startsWith(LOCAL_REPOSITORY) || isThere) continue;
    const source = below(folder, repository.slice(LOCAL_REPOSITORY.length));
    if (source === undefined) throw new RenderError(`the dependency ${name} is outside the source`);
    for (const [path, file] of chartFiles(tree, source, target, [...outer, folder])) staged.set(path, file);
  }
  return staged;
}
