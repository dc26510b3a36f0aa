import { dirname, posix, sep } from 'node:path';

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Joins a path relative to the source's root, which is ''. As in Flux and Argo CD, `..` stops at the root. */
export function fromRoot(...parts: string[]): string {
  return posix.join('/', ...parts).replace(/^\/|\/$/g, '');
}

/** `path` as seen from `folder`, both from the root of a source. Undefined if it leads out of the source. */
export function below(folder: string, path: string): string | undefined {
  const joined = posix.join(folder || '.', path);
  return posix.isAbsolute(path) || /^\.\.(\/|$)/.test(joined) ? undefined : fromRoot(joined);
}

/** An absolute path and each folder above it. Looking these up replaces a test of `isWithin` against every folder. */
export function selfAndParents(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [path] : [path, ...selfAndParents(parent)];
}
