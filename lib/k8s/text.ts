/** Created once: `toLocaleString` is much slower, and a map may format counts for thousands of cards. */
const GROUPED = new Intl.NumberFormat('en-US');

/** "1 pod", "1,200 pods". */
export function counted(count: number, singular: string, plural: string = pluralOf(singular)): string {
  return `${count < 1000 ? count : GROUPED.format(count)} ${count === 1 ? singular : plural}`;
}

export function pluralOf(noun: string): string {
  if (/(ss|x|ch|sh|us)$/.test(noun)) return `${noun}es`;
  if (noun.endsWith('s')) return noun;
  return /[^aeiou]y$/.test(noun) ? `${noun.slice(0, -1)}ies` : `${noun}s`;
}

/** "a", "a and b", "a, b and 3 more". */
export function listed(items: readonly string[], most = 3): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.slice(-1).join()}` : shown.join();
}

/** The words of "a,b" or "a, b". */
export function commaList(list = ''): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

/** A duration in its largest whole unit: "45s", "12m", "3h", "9d". */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 2 * 86400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86400)}d`;
}

export function formatTime(milliseconds: number | undefined): string | undefined {
  return milliseconds === undefined ? undefined : new Date(milliseconds).toISOString().replace('.000Z', 'Z');
}

/** An order that is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** The order for names that people read: team-2 comes before team-10. Several times faster than `Intl.Collator`. */
export function compareNames(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  const [digitsOfA, digitsOfB] = [digitsFrom(a, at), digitsFrom(b, at)];
  const areNumbers = (digitsOfA > 0 && digitsOfB > 0) || digitsFrom(a, at - 1) > 0;
  return (areNumbers && digitsOfA - digitsOfB) || compareText(a, b);
}

function digitsFrom(text: string, start: number): number {
  let end = start;
  while (text.charCodeAt(end) >= 48 && text.charCodeAt(end) <= 57) end++;
  return end - start;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** "main@sha1:0123abcd…" as "main@0123abc". */
export function shortRevision(revision: string): string {
  return revision.replace(/(sha\d+:)?([0-9a-f]{7})[0-9a-f]{33,}/g, '$2');
}

/** A long text, cut around the place where it first differs from the other. */
export function excerpt(text: string, other: string, longest: number): string {
  if (Math.max(text.length, other.length) <= longest) return text;
  let same = 0;
  while (same < text.length && text[same] === other[same]) same++;
  const start = Math.max(0, same - Math.floor(longest / 2));
  const end = start + longest;
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}
