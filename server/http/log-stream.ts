import { HEARTBEAT_MS, type LogEvents } from '@/lib/api/stream';
import { errorMessage } from '@/lib/k8s/text';
import { LineSplitter } from '@/lib/views/logs/lines';
import type { LogMasker } from '@/server/sources/redaction/credentials/log-masker';
import { eventBytes } from './event-stream';

const MOST_UNREAD_BYTES = 64 * 1024;

/** Streams a log with backpressure from the viewer, and calls `stop` when the stream ends for any reason. */
export function logStream(
  chunks: AsyncIterable<Uint8Array>,
  masker: LogMasker,
  stop: () => void,
): ReadableStream<Uint8Array> {
  const source = chunks[Symbol.asyncIterator]();
  const [decoder, splitter] = [new TextDecoder(), new LineSplitter()];
  const event = <Name extends keyof LogEvents>(name: Name, data: LogEvents[Name]): Uint8Array =>
    eventBytes(name, JSON.stringify(data));
  let heartbeat: NodeJS.Timeout | undefined;
  let isOver = false;
  const finish = (): void => {
    isOver = true;
    clearInterval(heartbeat);
    stop();
  };

  /** The next events. A chunk may hold less than a line. */
  const read = async (): Promise<{ events: Uint8Array[]; isLast: boolean }> => {
    try {
      for (let next = await source.next(); !next.done; next = await source.next()) {
        const lines = splitter.push(decoder.decode(next.value, { stream: true }));
        if (lines.length > 0) return { events: [event('lines', masker.mask(lines))], isLast: false };
      }
      return { events: [event('lines', masker.mask(splitter.end())), event('end', {})], isLast: true };
    } catch (error) {
      return { events: [event('broken', { message: errorMessage(error) })], isLast: true };
    }
  };

  return new ReadableStream<Uint8Array>(
    {
      start(controller) {
        controller.enqueue(event('open', {}));
        heartbeat = setInterval(() => {
          if ((controller.desiredSize ?? 0) > 0) controller.enqueue(event('heartbeat', {}));
        }, HEARTBEAT_MS).unref();
      },
      async pull(controller) {
        const { events, isLast } = await read();
        if (isOver) return;
        for (const bytes of events) controller.enqueue(bytes);
        if (!isLast) return;
        finish();
        controller.close();
      },
      cancel: finish,
    },
    new ByteLengthQueuingStrategy({ highWaterMark: MOST_UNREAD_BYTES }),
  );
}
