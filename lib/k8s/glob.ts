/** Matches the whole of a text against any of the globs, in which `*` stands for any text. */
export function globPattern(globs: readonly string[], flags = ''): RegExp {
  return globs.length === 0 ? /(?!)/ : new RegExp(`^(${globs.map(globSource).join('|')})$`, `s${flags}`);
}

export function globSource(glob: string): string {
  return glob.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replace(/\*+/g, '.*');
}
