import { lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { unique } from '@/lib/k8s/collections';
import { compareText } from '@/lib/k8s/text';
import { attempt, RenderError } from './errors';
import type { Inputs } from './inputs';
import { fromRoot, isWithin } from './paths';

/** A source as its tool sees it. Paths are from its root, and a file is given as its real path on disk. */
export type FileTree = {
  file(path: string): string | undefined;
  isFolder(path: string): boolean;
  /** A folder's files and subfolders, sorted. As in Flux and Argo CD, a symlink to a folder is skipped. */
  list(path: string): { name: string; isFolder: boolean }[];
};

/** Without a `folder`, the bounds are the tree's own root. `isHidden` takes a real path on disk. */
export type Bounds = { folder?: string; isHidden: (real: string) => boolean };

/** The files below `root`. Symlinks cannot escape the bounds, and each access is recorded in `inputs`. */
export function diskTree(root: string, bounds: Bounds, inputs: Inputs): FileTree {
  const entryAt = (path: string): { real: string; isFolder: boolean } | undefined => {
    const full = join(root, path);
    inputs.watch(full);
    const real = attempt(() => realpathSync.native(full));
    if (real === undefined) return undefined;
    if (!isWithin(real, bounds.folder ?? root))
      throw new RenderError(`${path} is a link that leads out of the checkout`);
    const entry = statSync(real);
    const isFolder = entry.isDirectory();
    return (isFolder || entry.isFile()) && !bounds.isHidden(real) ? { real, isFolder } : undefined;
  };
  return {
    file(path) {
      const entry = entryAt(path);
      return entry?.isFolder === false ? entry.real : undefined;
    },
    isFolder: (path) => entryAt(path)?.isFolder ?? false,
    list(path) {
      const folder = entryAt(path);
      if (!folder?.isFolder) return [];
      inputs.watchNames(folder.real);
      return readdirSync(folder.real)
        .sort(compareText)
        .filter((name) => !bounds.isHidden(join(folder.real, name)))
        .map((name) => ({ name, isFolder: attempt(() => lstatSync(join(folder.real, name)).isDirectory()) ?? false }));
    },
  };
}

/** A tree that is put together from files elsewhere. */
export function mappedTree(files: ReadonlyMap<string, string>): FileTree {
  const pathsIn = (folder: string): string[] =>
    [...files.keys()].flatMap((path) =>
      folder === '' ? path : path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : [],
    );
  return {
    file: (path) => files.get(path),
    isFolder: (path) => pathsIn(path).length > 0,
    list: (path) =>
      unique(pathsIn(path).map((inner) => inner.replace(/\/.*/s, '')))
        .sort(compareText)
        .map((name) => ({ name, isFolder: !files.has(fromRoot(path, name)) })),
  };
}

/** The paths of all files at any depth. */
export function filesUnder(tree: FileTree, folder: string): string[] {
  return tree
    .list(folder)
    .flatMap(({ name, isFolder }) => (isFolder ? filesUnder(tree, fromRoot(folder, name)) : fromRoot(folder, name)));
}

export function parentOf(path: string): string {
  return fromRoot(posix.dirname(path));
}
