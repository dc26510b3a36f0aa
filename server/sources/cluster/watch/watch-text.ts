import { Readable } from 'node:stream';
import { TransportError } from '@/server/sources/cluster/connect/errors';

const MOST_EVENT_BYTES = 32 << 20;
const NEWLINE = 0x0a;
/** A chunk holds from one event to some tens of kilobytes. */
const MOST_CHUNKS_AHEAD = 1024;

/** The lines that had arrived at one moment. `isAll`: reading had not paused, so no more were held back at the server. */
export type Lines = { lines: Buffer[]; isAll: boolean };

/**
 * Splits a watch stream into lines. It reads ahead, since the server ends a watch that is read slowly, and so that the
 * backlog can be measured.
 */
export class WatchText {
  private readonly ahead: Readable;
  /** The start of a line whose end has not arrived. */
  private parts: Buffer[] = [];
  private partBytes = 0;

  constructor(chunks: AsyncIterable<Buffer>) {
    this.ahead = Readable.from(chunks, { highWaterMark: MOST_CHUNKS_AHEAD });
  }

  /** The chunks that have arrived since the last batch. */
  get waiting(): number {
    return this.ahead.readableLength;
  }

  async *batches(): AsyncGenerator<Lines> {
    for await (const first of this.ahead as AsyncIterable<Buffer>) {
      const batch: Lines = { lines: [], isAll: this.waiting + 1 < MOST_CHUNKS_AHEAD };
      for (let chunk: Buffer | null = first; chunk; chunk = this.ahead.read() as Buffer | null) {
        this.split(chunk, batch.lines);
      }
      yield batch;
      if (this.partBytes > MOST_EVENT_BYTES) throw new TransportError('TOO_LARGE', 'a watch event is too large');
    }
    if (this.partBytes > 0) throw new TransportError('MALFORMED', 'the watch ended in the middle of an object');
  }

  /** Splits bytes, not text, since a chunk may end inside a character. */
  private split(chunk: Buffer, lines: Buffer[]): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      if (this.partBytes > MOST_EVENT_BYTES) break;
      const last = chunk.subarray(start, end);
      lines.push(this.partBytes === 0 ? last : Buffer.concat([...this.parts, last]));
      [this.parts, this.partBytes, start] = [[], 0, end + 1];
    }
    if (start < chunk.length) this.parts.push(chunk.subarray(start));
    this.partBytes += chunk.length - start;
  }
}
