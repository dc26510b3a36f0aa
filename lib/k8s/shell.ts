/** Words as one line for a POSIX shell, each quoted if it needs to be. */
export function shellCommand(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w%./:@-][\w%./:=@-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');
}
