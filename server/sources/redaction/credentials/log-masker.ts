import { REDACTED } from '@/lib/k8s/redaction';
import type { LogLine } from '@/lib/views/logs/lines';
import type { CredentialNames } from './names';
import { maskText } from './text';

/** A 4096-bit RSA key has 51 lines. */
const REMEMBERED_LINES = 128;
const OPENS_BLOCK = /PRIVATE KEY|\bSecret\b|^\s*(- )?name:/;
/** A whole line of a PEM or OpenSSH key. */
const KEY_LINE = /^(?=.*[a-z])(?=.*[A-Z])([A-Za-z\d+/]{64}|[A-Za-z\d+/]{70})$/;

/** Masks one container's log as it arrives. A private key or a Secret manifest may span several lines and chunks. */
export class LogMasker {
  /** The latest lines, from the first that may begin something still unfinished. */
  private earlier: string[] = [];
  /** The tail of a log may begin in the middle of a key, after its BEGIN line. */
  private isAtStart = true;

  constructor(private readonly names: CredentialNames) {}

  mask(lines: readonly LogLine[]): LogLine[] {
    const all = [...this.earlier, ...lines.map(({ text }) => text)];
    const mask = (_: string, credential: string): string => credential.replace(/[^\n]+/g, REDACTED);
    const masked = maskText(all.join('\n'), { names: this.names, mask, isProse: true })
      .split('\n')
      .slice(this.earlier.length);
    const latest = all.slice(-REMEMBERED_LINES);
    const opening = latest.findIndex((text) => OPENS_BLOCK.test(text));
    this.earlier = opening < 0 ? [] : latest.slice(opening);
    return lines.map((line, index) => {
      this.isAtStart &&= KEY_LINE.test(line.text);
      return { ...line, text: this.isAtStart ? REDACTED : (masked[index] ?? REDACTED) };
    });
  }
}
