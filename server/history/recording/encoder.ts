import { getOrCreate } from '@/lib/k8s/collections';
import { idOf, type ObjectId } from '@/lib/k8s/identity';
import { EMPTY_DIGEST, formatDigest } from '@/lib/k8s/redaction';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { FORMAT, VERSION, type Entry, type Header, type Marker } from '@/server/sources/recording/format';
import { isReservedKeyId, unknownCause, unknownValue } from '@/lib/k8s/unknown-value';
import { DigestKey } from '@/server/sources/redaction/digest-key';

type DesiredEvent = Extract<SourceEvent, { type: 'desired' }>;

const DIGESTS = new RegExp(formatDigest('([0-9a-f]+)', '([0-9a-f]+)'), 'g');

/** Makes the lines of a recording out of redacted events. */
export class Encoder {
  /** A temporary key for each original digest key, so that digests made with different keys stay incomparable. */
  private readonly keys = new Map<string, DigestKey>();
  private desired = new Map<ObjectId, string>();
  private readonly startedAt: number;
  private at = 0;

  constructor(startedAt: number) {
    this.startedAt = Math.floor(startedAt);
  }

  header(name: string): string {
    const startedAt = new Date(this.startedAt).toISOString();
    return `${JSON.stringify({ format: FORMAT, version: VERSION, startedAt, name } satisfies Header)}\n`;
  }

  /** A `desired` event must hold all that is desired. Only what differs from the last one is written. */
  line(time: number, event: SourceEvent | Marker): string {
    // Never goes back, even when the clock is set back.
    this.at = Math.max(this.at, Math.floor(time) - this.startedAt);
    const entry: Entry = { at: this.at, ...(event.type === 'desired' ? this.newsIn(event) : event) };
    return `${this.rekeyed(JSON.stringify(entry))}\n`;
  }

  private newsIn(event: DesiredEvent): DesiredEvent {
    const before = this.desired;
    this.desired = new Map(event.changed.map((each) => [idOf(each.object), JSON.stringify(each)]));
    return {
      ...event,
      changed: event.changed.filter(({ object }) => before.get(idOf(object)) !== this.desired.get(idOf(object))),
      removed: [...before.keys()].filter((id) => !this.desired.has(id)),
    };
  }

  /** Works on the text, since digests also sit in the JSON of annotations. Equal digests stay equal. */
  private rekeyed(text: string): string {
    return text.replace(DIGESTS, (whole, keyId: string, digest: string) => {
      // A reserved digest marks an unknown declared value. Keep only its cause, since the rest names a Secret.
      if (isReservedKeyId(keyId)) return unknownValue(unknownCause(whole) ?? 'masked');
      const key = getOrCreate(this.keys, keyId, () => new DigestKey());
      return key.digest('', '', digest === EMPTY_DIGEST ? '' : digest);
    });
  }
}
