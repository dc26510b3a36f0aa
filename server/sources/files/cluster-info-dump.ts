// What `kubectl cluster-info dump` prints besides its lists.

/** A log may lack its last newline, so the end mark need not start a line. A dump that is cut short has none. */
const LOG_SECTION = /^==== START (logs for container \S+ of pod \S+ ====)[^]*?(?:(==== END \1)|$(?![^]))/gm;
const CLOSING_LINE = /^Cluster info dumped to .*/gm;

/**
 * Blanks the containers' logs, which may hold anything, even manifests. Each line keeps its number. `cutAt` is the line
 * of a log that never ends.
 */
export function withoutLogs(dump: string): { text: string; cutAt?: number } {
  let cutAt: number | undefined;
  const text = dump.replace(LOG_SECTION, (section, _title, end: string | undefined, start: number) => {
    if (end === undefined) cutAt = dump.slice(0, start).split('\n').length;
    return section.replace(/[^\n]+/g, '');
  });
  return { text: text.replace(CLOSING_LINE, ''), cutAt };
}
