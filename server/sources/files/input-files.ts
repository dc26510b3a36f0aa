import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import type { Problem } from '@/lib/k8s/source-event';
import { compareText } from '@/lib/k8s/text';
import { causeOf, collect, decompressed, limited, type Bytes } from '@/server/platform/text/byte-stream';
import {
  formatBytes,
  InputError,
  MAX_ARCHIVE_BYTES,
  MAX_FILE_BYTES,
  MAX_TOTAL_BYTES,
  tooLarge,
} from '@/server/platform/text/limits';
import { isRecording } from '@/server/sources/recording/format';
import { SourceError } from '@/server/sources/source-error';

/** `named`: the user asked for this very file, rather than for a folder or archive that holds it. */
export type InputFile = { path: string; named: boolean; content: Buffer };
/** What one path holds. A recording is left unread, for its own reader. */
export type Input = { files: InputFile[]; problems: Problem[]; recording?: Bytes };

export const STDIN = '-';
const DATA_FILE = /\.(ya?ml|json|jsonl|ndjson)$/i;
/** With the resource forks that macOS adds to archives. */
const SKIPPED_NAME = /^(\.git|node_modules|__MACOSX|\._.*)$/;

export function displayPath(path: string): string {
  return path === STDIN ? 'stdin' : path;
}

/** By its name, whether a file in a folder may hold objects. */
export function isDataFile(path: string): boolean {
  return DATA_FILE.test(path.replace(/\.gz$/i, ''));
}

const LIMITS = { file: MAX_FILE_BYTES, archive: MAX_ARCHIVE_BYTES, total: MAX_TOTAL_BYTES };

/** Reads files, folders, archives and standard input, each real file once, within one limit on memory. */
export class InputReader {
  private readonly seen = new Set<string>();
  private bytesKept = 0;

  constructor(
    private readonly stdin?: NodeJS.ReadableStream,
    private readonly limits = LIMITS,
  ) {}

  async read(path: string): Promise<Input> {
    const input: Input = { files: [], problems: [] };
    if (path === STDIN) {
      await this.attempt(displayPath(path), input, async () => {
        if (this.isNew(STDIN)) await this.readStream(displayPath(path), this.stdin ?? process.stdin, true, input);
      });
      return input;
    }
    await stat(path).catch((error: unknown) => {
      throw new SourceError({ message: `Cannot read ${path}: ${causeOf(error)}.`, fix: 'Check the path.' });
    });
    await this.visit(path, true, input);
    return input;
  }

  private async visit(path: string, named: boolean, input: Input): Promise<void> {
    const isWanted = named || isDataFile(path);
    await this.attempt(path, input, async () => {
      const entry = await stat(path).catch((error: unknown) => {
        if (isWanted) throw error;
      });
      // A pipe is read only when named: one met in a folder would block for ever.
      if (!entry || !(named || entry.isDirectory() || (isWanted && entry.isFile()))) return;
      if (!this.isNew(await realpath(path).catch(() => path))) return;
      if (!entry.isDirectory()) return this.readStream(path, createReadStream(path), named, input, entry.size);
      for (const name of (await readdir(path)).sort(compareText)) {
        if (!SKIPPED_NAME.test(name)) await this.visit(join(path, name), false, input);
      }
    });
  }

  private async readStream(
    path: string,
    stream: NodeJS.ReadableStream,
    named: boolean,
    input: Input,
    size = 0,
  ): Promise<void> {
    const { head, bytes } = await decompressed(stream);
    if (named && isRecording(head)) input.recording = bytes;
    else if (named && head.toString('latin1', 257, 263).match(/^ustar[\0 ]/))
      await this.readArchive(path, bytes, input);
    else if (size > this.limits.file) {
      // Refused by its size on disk, without reading up to the limit first.
      if (stream instanceof Readable) stream.destroy();
      throw tooLarge(this.limits.file);
    } else {
      const content = await this.keep(bytes);
      if (head.toString('latin1', 0, 4) === 'PK\x03\x04') throw new InputError('it is a zip archive; unpack it first');
      input.files.push({ path, named, content });
    }
  }

  /** Nothing is unpacked to disk, so the paths and links in an archive can do no harm. */
  private async readArchive(path: string, bytes: Bytes, input: Input): Promise<void> {
    const archive = extract();
    const readEntries = async (): Promise<void> => {
      for await (const entry of archive) {
        const { name, type, size } = entry.header;
        const inner = `${path}/${name.replace(/^\.?\//, '')}`;
        if (type !== 'file' || !DATA_FILE.test(name) || name.split('/').some((part) => SKIPPED_NAME.test(part))) {
          entry.resume();
        } else if (size > this.limits.file) {
          input.problems.push({ message: `${inner}: ${tooLarge(this.limits.file).message}.` });
          entry.resume();
        } else input.files.push({ path: inner, named: false, content: await this.keep(entry as Bytes) });
      }
    };
    const outcomes = await Promise.allSettled([
      pipeline(limited(bytes, this.limits.archive), archive as unknown as NodeJS.WritableStream),
      readEntries(),
    ]);
    for (const outcome of outcomes.reverse()) if (outcome.status === 'rejected') throw outcome.reason;
  }

  private async keep(bytes: Bytes): Promise<Buffer> {
    const content = await collect(bytes, this.limits.file);
    if (this.bytesKept + content.length > this.limits.total) {
      throw new InputError(`with it the input passes the limit of ${formatBytes(this.limits.total)}`);
    }
    this.bytesKept += content.length;
    return content;
  }

  private isNew(realPath: string): boolean {
    return !this.seen.has(realPath) && Boolean(this.seen.add(realPath));
  }

  private async attempt(path: string, input: Input, read: () => Promise<void>): Promise<void> {
    try {
      await read();
    } catch (error) {
      input.problems.push({ message: `${path}: ${causeOf(error)}.` });
    }
  }
}
