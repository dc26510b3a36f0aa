import { printable } from '@/lib/k8s/printable';
import type { Problem } from '@/lib/k8s/source-event';

const ERASE_LINE = '\r\u001b[K';
let hasStatus = false;

/** Prints a command's output, with control characters escaped. In JSON the escapes do not change the value. */
export function print(text: string): void {
  process.stdout.write(printableLines(text));
}

/** Logs, progress and warnings go to stderr, so that stdout holds data alone. */
export function log(message: string): void {
  showStatus('');
  process.stderr.write(printableLines(message));
}

/** Replaces the terminal's last line, until the next log. An empty text erases it. */
export function showStatus(text: string): void {
  if (hasStatus || text !== '') process.stderr.write(ERASE_LINE + printable(text));
  hasStatus = text !== '';
}

export function logProblem(level: 'error' | 'warning', { message, fix }: Problem): void {
  log(`${level}: ${message}${fix === undefined ? '' : `\n  ${fix}`}`);
}

/** For a fault in Driftmap itself. */
export function stackOf(error: unknown): string {
  return error instanceof Error ? (error.stack ?? error.message) : String(error);
}

function printableLines(text: string): string {
  return `${text.replace(/[^\n]+/g, printable)}\n`;
}
