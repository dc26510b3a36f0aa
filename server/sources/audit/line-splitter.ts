import { utf16Encoding } from '@/server/platform/text/decode-text';

/** Far above a write with both of its bodies, which the API server limits to 3 MiB each. */
export const LONGEST_LINE = 16 << 20;
const KEPT_OF_LONG_LINE = 8192;

/** Splits bytes into lines, buffering at most one. An overlong line is truncated. */
export class LineSplitter {
  private readonly decoder: InstanceType<typeof TextDecoder>;
  private line = '';
  private isCut = false;

  /** `head` is the start of the file, which tells its encoding. */
  constructor(head: Uint8Array) {
    this.decoder = new TextDecoder(utf16Encoding(head) ?? 'utf-8');
  }

  /** The text since the last newline, which may be a half-written line. */
  get unfinished(): string {
    return this.line;
  }

  take(bytes: Uint8Array): string[] {
    // A writer that keeps its offset leaves zeros in a file that was truncated.
    const [first = '', ...rest] = this.decoder
      .decode(bytes, { stream: true })
      .replaceAll('\0', '')
      .split(/\r\n?|\n/);
    this.extend(first);
    return rest.map((next) => {
      const { line } = this;
      [this.line, this.isCut] = ['', false];
      this.extend(next);
      return line;
    });
  }

  private extend(text: string): void {
    if (this.isCut) return;
    this.line += text;
    if (this.line.length <= LONGEST_LINE) return;
    // Copied, since a slice would keep the whole line in memory.
    [this.line, this.isCut] = [Buffer.from(this.line.slice(0, KEPT_OF_LONG_LINE)).toString(), true];
  }
}
