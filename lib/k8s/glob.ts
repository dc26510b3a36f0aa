/** Matches the whole of a text against any of the globs, in which `*` stands for any text. */
export function globPattern(globs: readonly string[], flags = ''): RegExp {
  return globs.length === 0 ? /(?!)/ : new RegExp(`^(${globs.map(globSource).join('|')})$`, `s${flags}`);
}

export function globSource(glob: string): string {
  return glob.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replace(/\*+/g, '.*');
}

/** Compiles an untrusted regular expression. Undefined if it is invalid or risks catastrophic backtracking. */
export function boundedPattern(source: string): RegExp | undefined {
  if (/\)[*+{]|\\\d/.test(source) || source.split(/[*+?{|]/).length > 12 || source.split(/[*+{]/).length > 4)
    return undefined;
  try {
    return new RegExp(source);
  } catch {
    return undefined;
  }
}
