import { Readable } from 'node:stream';
import { TransportError } from '@/server/sources/cluster/connect/errors';

const MOST_EVENT_BYTES = 32 << 20;
const NEWLINE = 0x0a;
/** A chunk holds from one event to some tens of kilobytes. */
const CHUNKS = { mostAhead: 1024, backlog: 16 };

/**
 * Splits a watch stream into lines. It reads ahead, since the server ends a watch that is read slowly, and so that the
 * backlog can be measured.
 */
export class WatchText {
  private readonly ahead: Readable;

  constructor(chunks: AsyncIterable<Buffer>) {
    this.ahead = Readable.from(chunks, { highWaterMark: CHUNKS.mostAhead });
  }

  get hasBacklog(): boolean {
    return this.ahead.readableLength >= CHUNKS.backlog;
  }

  /** Splits bytes, not text, since a chunk may end inside a character. */
  async *lines(): AsyncGenerator<string> {
    let parts: Buffer[] = [];
    let size = 0;
    for await (const chunk of this.ahead as AsyncIterable<Buffer>) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
        const line =
          size === 0
            ? chunk.toString('utf8', start, end)
            : Buffer.concat([...parts, chunk.subarray(start, end)]).toString();
        [parts, size, start] = [[], 0, end + 1];
        if (line.trim() !== '') yield line;
      }
      if (start < chunk.length) parts.push(chunk.subarray(start));
      size += chunk.length - start;
      if (size > MOST_EVENT_BYTES) throw new TransportError('TOO_LARGE', 'a watch event is too large');
    }
    if (size > 0) throw new TransportError('MALFORMED', 'the watch ended in the middle of an object');
  }
}
