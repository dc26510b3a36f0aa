import { replaceDigests } from '@/lib/k8s/redaction';

/** The object replacement character, and a number written in two private-use characters. */
const STAND_IN = /\ufffc([\ue000-\uefff])([\ue000-\uefff])/g;
const [ZERO, BASE] = [0xe000, 0x1000];

/**
 * Replaces digests with placeholders while further rules run. A digest contains colons, and would be mistaken for a
 * setting or a URL's password.
 */
export class StandIns {
  private readonly texts: string[] = [];

  /** Puts stand-ins in place of the digests in a text, and of anything that looks like a stand-in. */
  hideDigests(text: string): string {
    const add = (match: string): string => this.add(match);
    return replaceDigests(text.replace(STAND_IN, add), add);
  }

  add(text: string): string {
    const index = this.texts.push(text) - 1;
    return `\ufffc${String.fromCharCode(ZERO + Math.floor(index / BASE), ZERO + (index % BASE))}`;
  }

  restore(text: string): string {
    if (this.texts.length === 0) return text;
    return text.replace(STAND_IN, (match, high: string, low: string) => {
      return this.texts[(high.charCodeAt(0) - ZERO) * BASE + low.charCodeAt(0) - ZERO] ?? match;
    });
  }
}

export function startsWithStandIn(text: string): boolean {
  return text.startsWith('\ufffc');
}
