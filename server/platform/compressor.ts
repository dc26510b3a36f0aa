import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Compressor } from '@/lib/store/body-store';

/** Room for a whole block, so that it need not be joined from parts. */
const INFLATE_CHUNK = 64 << 10;

export const ZLIB: Compressor = {
  // Copied, since zlib returns a small view that would keep a large buffer alive.
  compress: (text) => new Uint8Array(deflateRawSync(text, { level: 1 })),
  decompress: (bytes) => inflateRawSync(bytes, { chunkSize: INFLATE_CHUNK }).toString(),
};
