import { promisify } from 'node:util';
import { constants, gunzip } from 'node:zlib';
import { codeOf } from '@/server/platform/error-code';
import { TransportError } from './errors';

/** Collects an answer's body. The limit applies both as it arrives and once it is decompressed. */
export async function readBody(chunks: AsyncIterable<Buffer>, isGzipped: boolean, mostBytes: number): Promise<Buffer> {
  const tooLarge = (): Error => new TransportError('TOO_LARGE', `the answer is larger than ${mostBytes >> 20} MiB`);
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    size += chunk.length;
    if (size > mostBytes) throw tooLarge();
  }
  const body = Buffer.concat(parts);
  if (!isGzipped) return body;
  try {
    // The gzip trailer gives the uncompressed size. One output chunk of that size avoids a concatenation.
    const told = body.length < 4 ? 0 : body.readUInt32LE(body.length - 4);
    const chunkSize = Math.min(Math.max(told + 1, constants.Z_DEFAULT_CHUNK), mostBytes);
    return await promisify(gunzip)(body, { maxOutputLength: mostBytes, chunkSize });
  } catch (error) {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : TransportError.from(error);
  }
}
