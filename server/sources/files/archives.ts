// The files in an archive. Nothing is unpacked to disk, so its paths and links can do no harm.
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import { fromBufferPromise, getFileNameLowLevel, openPromise } from 'yauzl';
import { limited, type Bytes } from '@/server/platform/text/byte-stream';
import { InputError, tooLarge } from '@/server/platform/text/limits';

export type ArchivedFile = { name: string; size: number; open: () => Promise<Bytes> };
type Visitor = (file: ArchivedFile) => Promise<void>;

export function isTar(head: Buffer): boolean {
  return /^ustar[\0 ]/.test(head.toString('latin1', 257, 263));
}

export function isZip(head: Buffer): boolean {
  return head.toString('latin1', 0, 4) === 'PK\x03\x04';
}

export async function visitTar(bytes: Bytes, limit: number, visit: Visitor): Promise<void> {
  const archive = extract();
  const readEntries = async (): Promise<void> => {
    for await (const entry of archive) {
      const { name, type, size } = entry.header;
      if (type === 'file') await visit({ name, size, open: () => Promise.resolve(entry as Bytes) });
      entry.resume();
    }
  };
  const outcomes = await Promise.allSettled([
    pipeline(limited(bytes, limit), archive as unknown as NodeJS.WritableStream),
    readEntries(),
  ]);
  for (const outcome of outcomes.reverse()) if (outcome.status === 'rejected') throw outcome.reason;
}

/** A zip's index is at its end, so it is read from a path or from memory, and never as a stream. */
export async function visitZip(source: string | Buffer, limit: number, visit: Visitor): Promise<void> {
  // Decoding would refuse the whole archive for a name such as "../deploy/web.yaml".
  const options = { decodeStrings: false };
  const zip = await (typeof source === 'string' ? openPromise(source, options) : fromBufferPromise(source, options));
  let total = 0;
  for await (const entry of zip.eachEntry()) {
    // The library fails a file that is larger than its entry says.
    const size = entry.uncompressedSize;
    total += size;
    if (total > limit) throw tooLarge(limit);
    if (entry.isEncrypted()) throw new InputError('it is encrypted; unpack it first');
    const name = getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false);
    await visit({ name, size, open: () => zip.openReadStreamPromise(entry) });
  }
}
