import { finished } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { codeOf } from '@/server/platform/error-code';
import { InputError, tooLarge } from './limits';

export type Bytes = AsyncIterable<Buffer>;
/** A stream, and its first bytes to tell its format by. `bytes` starts from the beginning. */
export type PeekedBytes = { head: Buffer; bytes: Bytes };

const MOST_JOINED_BYTES = 128 << 20;
const HEAD_BYTES = 512;
/** Deflate expands about a thousandfold at most, so this bounds what one step can produce. */
const SLICE_BYTES = 16 * 1024;

/** Undoes gzip, if it is there. The stream is read only once, so a pipe works as well as a file. */
export async function decompressed(stream: AsyncIterable<Buffer | string>): Promise<PeekedBytes> {
  const raw = await peek(stream);
  if (raw.head[0] !== 0x1f || raw.head[1] !== 0x8b) return raw;
  return peek(gunzip(raw.bytes));
}

export async function* limited(bytes: Bytes, most: number): Bytes {
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > most) throw tooLarge(most);
    yield chunk;
  }
}

export async function collect(bytes: Bytes, most: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let large: Buffer | undefined;
  let [size, copied] = [0, 0];
  for await (const chunk of limited(bytes, most)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size <= MOST_JOINED_BYTES) continue;
    // `Buffer.concat` would hold the file in memory twice. The untouched pages of this buffer use no memory.
    large ??= Buffer.allocUnsafeSlow(most);
    for (const each of chunks.splice(0)) copied += each.copy(large, copied);
  }
  return large?.subarray(0, size) ?? Buffer.concat(chunks);
}

const CAUSES: Record<string, string> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'it does not exist',
  EACCES: 'permission was denied',
  EPERM: 'permission was denied',
  EISDIR: 'it is a folder',
  ELOOP: 'it is a link that leads to itself',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file has reached its size limit',
  EROFS: 'the file system is read-only',
  Z_BUF_ERROR: 'it is cut short',
  Z_DATA_ERROR: 'its compressed data is damaged',
};

/** Why reading failed, as a clause. Other messages are not passed on, since they may quote what was read. */
export function causeOf(error: unknown): string {
  if (error instanceof InputError) return error.message;
  const code = codeOf(error);
  return code === undefined ? 'it is damaged' : (CAUSES[code] ?? `the system reported ${code}`);
}

/** Yields all that came before any damage, and only then throws. A pipeline would drop what it had buffered. */
async function* gunzip(bytes: Bytes): Bytes {
  const inflater = createGunzip();
  const output: Buffer[] = [];
  let failure: Error | undefined;
  let wake = (): void => undefined;
  inflater.on('data', (chunk: Buffer) => output.push(chunk));
  const done = finished(inflater)
    .catch((error: unknown) => (failure = error as Error))
    .finally(() => wake());
  try {
    for await (const chunk of bytes) {
      for (let start = 0; start < chunk.length && !inflater.destroyed; start += SLICE_BYTES) {
        await new Promise<void>((resolve) => {
          wake = resolve;
          inflater.write(chunk.subarray(start, start + SLICE_BYTES), () => resolve());
        });
        yield* output.splice(0);
      }
      if (inflater.destroyed) break;
    }
    inflater.end();
    await done;
    yield* output;
    if (failure) throw failure;
  } finally {
    inflater.destroy();
  }
}

async function peek(stream: AsyncIterable<Buffer | string>): Promise<PeekedBytes> {
  const iterator = stream[Symbol.asyncIterator]();
  const asBuffer = (chunk: Buffer | string): Buffer => (typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
  let head = Buffer.alloc(0);
  let failure: Error | undefined;
  try {
    while (head.length < HEAD_BYTES) {
      const next = await iterator.next();
      if (next.done) break;
      head = Buffer.concat([head, asBuffer(next.value)]);
    }
  } catch (error) {
    if (head.length === 0) throw error;
    failure = error as Error;
  }
  async function* bytes(): Bytes {
    try {
      yield head;
      if (failure) throw failure;
      for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield asBuffer(next.value);
    } finally {
      await iterator.return?.();
    }
  }
  return { head, bytes: bytes() };
}
