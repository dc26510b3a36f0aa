import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { Compressor } from '@/lib/store/body-store';

/** The window holds a whole block. At this quality Brotli takes half the time of the quickest deflate, and packs tighter. */
const params = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 16 };
/** Room for a whole block, so that it need not be joined from parts. */
const chunkSize = 64 << 10;

export const BROTLI: Compressor = {
  compress: (text) => brotliCompressSync(text, { params }).toString('latin1'),
  decompress: (bytes) => brotliDecompressSync(Buffer.from(bytes, 'latin1'), { chunkSize }).toString(),
};
