// Records which user owns each set of history files. Files are named after the credential that created them, and
// `STEM.user` holds a digest of its user. So a user's credentials share files without renaming them.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const SUFFIXES = { history: '.history.db', baselines: '.baselines.db', owner: '.user' };

export function ownerOf(stem: string): string | undefined {
  try {
    return readFileSync(stem + SUFFIXES.owner, 'utf8') || undefined;
  } catch {
    return undefined;
  }
}

/**
 * Also updates the file's mtime, which marks it as last used. Errors are ignored: the next write to the folder reports
 * them.
 */
export function setOwner(stem: string, owner: string): void {
  const path = stem + SUFFIXES.owner;
  try {
    mkdirSync(dirname(stem), { recursive: true, mode: 0o700 });
    // Not truncated, so that another process never reads it empty.
    writeFileSync(path, owner, { flag: existsSync(path) ? 'r+' : 'wx', mode: 0o600 });
  } catch {
    return;
  }
}

/** The stems in the same folder that have a file with this ending. */
export function stemsBeside(stem: string, suffix: string): string[] {
  const folder = dirname(stem);
  try {
    return readdirSync(folder)
      .sort()
      .flatMap((name) => (name.endsWith(suffix) ? join(folder, name.slice(0, -suffix.length)) : []));
  } catch {
    return [];
  }
}

/** The other stems of the same cluster and user that have a file with this ending, the last used first. */
export function sameOwner(stem: string, suffix: string): string[] {
  const owner = ownerOf(stem);
  if (owner === undefined) return [];
  const usedAt = (each: string): number => statSync(each + SUFFIXES.owner, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return stemsBeside(stem, suffix)
    .filter((other) => other !== stem && ownerOf(other) === owner)
    .sort((a, b) => usedAt(b) - usedAt(a));
}
