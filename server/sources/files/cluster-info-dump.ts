// What `kubectl cluster-info dump` prints besides its lists.
import { countLines, type Part } from '@/server/platform/text/split-file';

/** A log may lack its last newline, so the end mark need not start a line. A dump that is cut short has none. */
const LOG_SECTION = /^==== START (logs for container \S+ of pod \S+ ====)[^]*?(?:(==== END \1)|$(?![^]))/gm;
const LOG_START = '\n==== START logs for container ';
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

/**
 * Yields the text between the logs of a dump that is too large for one string. An unterminated log keeps its first
 * line.
 */
export function* betweenLogs(dump: Buffer): Generator<Part> {
  for (let [at, linesBefore] = [0, 0]; ;) {
    const start = dump.indexOf(LOG_START, at) + 1;
    const titleEnd = start === 0 ? -1 : dump.indexOf(' ====', start + LOG_START.length);
    const endMark = titleEnd < 0 ? '' : dump.toString('utf8', start, titleEnd).replace('START', 'END') + ' ====';
    const end = titleEnd < 0 ? -1 : dump.indexOf(endMark, titleEnd);
    yield { bytes: dump.subarray(at, titleEnd < 0 ? undefined : start), linesBefore };
    if (titleEnd < 0) return;
    linesBefore += countLines(dump.subarray(at, end < 0 ? start : end));
    if (end < 0) {
      yield { bytes: dump.subarray(start, titleEnd + ' ===='.length), linesBefore };
      return;
    }
    at = end + Buffer.byteLength(endMark);
  }
}
