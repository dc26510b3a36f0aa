import { deflateRawSync, inflateRawSync } from 'node:zlib';

/** Compressed JSON, as a driver returns it. */
export type Blob = ArrayBuffer | Buffer;

/** For most objects, setting up zlib's full-size tables would take longer than the compression. */
const SMALL = { characters: 16 << 10, options: { level: 1, windowBits: 14, memLevel: 5, chunkSize: 2048 } };

export function pack(json: string): Buffer {
  return deflateRawSync(json, json.length < SMALL.characters ? SMALL.options : { level: 1 });
}

export function unpackText(blob: Blob): string {
  return inflateRawSync(blob).toString();
}

export function unpack(blob: Blob): unknown {
  return JSON.parse(unpackText(blob));
}

/** A blob that was read, in the form that can be written. */
export function bufferOf(blob: Blob): Buffer {
  return Buffer.isBuffer(blob) ? blob : Buffer.from(blob);
}
