import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Field } from '@/lib/k8s/field';
import { filesUnder, type FileTree } from '@/server/sources/desired/render/file-tree';
import { fromRoot } from '@/server/sources/desired/render/paths';
import { manifestsIn, type RawOutput } from '@/server/sources/desired/render/rendered';
import { textOf } from '@/server/sources/desired/render/written';

const MANIFEST = /\.(ya?ml|json|jsonnet)$/;
const SKIP_MARK = '+argocd:skip-file-rendering';

/** The plain manifests of a folder, by an Application's `directory` settings. */
export function readDirectory(tree: FileTree, folder: string, settings: Field): RawOutput {
  const all = settings.get('recurse').isTrue
    ? filesUnder(tree, folder)
    : tree.list(folder).flatMap(({ name, isFolder }) => (isFolder ? [] : fromRoot(folder, name)));
  const [include, exclude] = [settings.get('include').string, settings.get('exclude').string];
  const paths = all.filter((path) => {
    const inner = posix.relative(`/${folder}`, `/${path}`);
    return (
      MANIFEST.test(path) && (!include || matchesGlob(inner, include)) && !(exclude && matchesGlob(inner, exclude))
    );
  });
  const contents = paths.flatMap((path) => {
    const file = path.endsWith('.jsonnet') ? undefined : tree.file(path);
    const text = file === undefined ? SKIP_MARK : textOf(file);
    return file === undefined || text.includes(SKIP_MARK) ? [] : manifestsIn(file, text);
  });
  return {
    objects: contents
      .flatMap(({ manifests }) => manifests)
      .map((manifest) => ({ ...manifest, inputs: [manifest.file] })),
    leftOut: paths.some((path) => path.endsWith('.jsonnet'))
      ? [{ reason: 'Jsonnet is not run', level: 'uncompared' }]
      : [],
    problems: contents.flatMap(({ problems }) => problems),
  };
}

/** In Argo CD's globs, `*` also matches a slash, and braces may hold alternatives. */
export function matchesGlob(path: string, glob: string): boolean {
  const flat = (text: string): string => text.replaceAll('/', '\u2215');
  return picomatch.isMatch(
    flat(path),
    flat(glob)
      .replace(/\{([^{},]*)\}/g, '$1')
      .replace(/\*+/g, '*') || '\0',
    { dot: true, noextglob: true, nonegate: true },
  );
}
