import { printable } from '@/lib/k8s/printable';

export const LONGEST_LINE = 8000;
export const MOST_LINES = 5000;

/** `time` is in UTC with nine decimals, so that times compare as text. An error line from the kubelet has no time. */
export type LogLine = { time?: string; text: string };

const STAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)(?: |$)/;
// eslint-disable-next-line no-control-regex -- these are what it is there to find
const COLOUR_CODES = /\u001b\[[\d;:]*[mK]/g;

/** Splits a log stream into sanitized lines, whatever its chunking, and buffers at most one line. */
export class LineSplitter {
  private partial = '';

  push(text: string): LogLine[] {
    const pieces = (this.partial + text).split('\n');
    this.partial = (pieces.pop() ?? '').slice(0, LONGEST_LINE + 1);
    return pieces.map(parseLine);
  }

  end(): LogLine[] {
    return this.partial === '' ? [] : this.push('\n');
  }
}

function parseLine(whole: string): LogLine {
  const raw = whole.length > LONGEST_LINE ? `${whole.slice(0, LONGEST_LINE)}… (cut)` : whole;
  const [stamp = '', seconds = '', fraction = '', zone = ''] = STAMP.exec(raw) ?? [];
  const at = Date.parse(seconds + zone);
  const text = raw
    .slice(stamp.length)
    .replace(/\r$/, '')
    .replace(COLOUR_CODES, '')
    .split('\t')
    .map(printable)
    .join('\t');
  if (Number.isNaN(at)) return { text };
  return { time: `${new Date(at).toISOString().slice(0, 19)}.${fraction.padEnd(9, '0')}Z`, text };
}

/** The newest lines of one log. A resumed stream repeats up to a second of lines, which are dropped. */
export class LogBuffer {
  lines: readonly (LogLine & { number: number })[] = [];
  private count = 0;
  private held = new Set<string>();

  /** The time at which a new stream should begin. Call this before each stream. */
  resume(): string | undefined {
    const second = this.lines.findLast(({ time }) => time)?.time?.slice(0, 19);
    this.held = new Set(this.lines.filter(({ time }) => time === undefined || time >= (second ?? '')).map(keyOf));
    return second && `${second}Z`;
  }

  /** Returns whether any of the lines was new. */
  add(lines: readonly LogLine[]): boolean {
    const fresh = lines
      .filter((line) => !this.held.has(keyOf(line)))
      .map((line) => ({ ...line, number: ++this.count }));
    if (fresh.length > 0) this.lines = [...this.lines, ...fresh].slice(-MOST_LINES);
    return fresh.length > 0;
  }
}

function keyOf({ time = '', text }: LogLine): string {
  return `${time} ${text}`;
}

/** A literal, case-insensitive pattern. Splitting a line by it puts the matches at the odd indexes. */
export function searchPattern(text: string): RegExp | undefined {
  return text === '' ? undefined : new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i');
}
