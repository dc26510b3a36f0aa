import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { Problem } from '@/lib/k8s/source-event';
import { compareText } from '@/lib/k8s/text';
import { causeOf, collect, decompressed, type Bytes } from '@/server/platform/text/byte-stream';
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
import { isTar, isZip, visitTar, visitZip, type ArchivedFile } from './archives';

/** `named`: the user asked for this very file, rather than for a folder or archive that holds it. */
export type InputFile = { path: string; named: boolean; content: Buffer };
/** What one path holds. A recording is left unread, for its own reader. */
export type Input = { files: InputFile[]; problems: Problem[]; recording?: Bytes };

export const STDIN = '-';
const DATA_FILE = /\.(ya?ml|json|jsonl|ndjson)$/i;
/** `__MACOSX` and `._*` are the resource forks that macOS adds to archives. */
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
      // A pipe is read only if the user named it. One found in a folder would block forever.
      if (!entry || !(named || entry.isDirectory() || (isWanted && entry.isFile()))) return;
      if (!this.isNew(await realpath(path).catch(() => path))) return;
      if (!entry.isDirectory())
        return this.readStream(path, createReadStream(path), named, input, entry.isFile() ? entry.size : 0);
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
    const close = (): unknown => stream instanceof Readable && stream.destroy();
    const visit = (file: ArchivedFile): Promise<void> => this.readArchived(path, file, input);
    if (named && isRecording(head)) input.recording = bytes;
    else if (named && isTar(head)) await visitTar(bytes, this.limits.archive, visit);
    else if (named && isZip(head)) {
      // A pipe has no size, and cannot be opened again.
      const source = size > 0 ? path : await collect(bytes, this.limits.file);
      close();
      await visitZip(source, this.limits.archive, visit);
    } else if (size > this.limits.file) {
      // Refused by its size on disk, without reading up to the limit first.
      close();
      throw tooLarge(this.limits.file);
    } else input.files.push({ path, named, content: await this.keep(bytes) });
  }

  private async readArchived(archive: string, { name, size, open }: ArchivedFile, input: Input): Promise<void> {
    if (!DATA_FILE.test(name) || name.split('/').some((part) => SKIPPED_NAME.test(part))) return;
    const path = `${archive}/${name.replace(/^\.?\//, '')}`;
    if (size > this.limits.file) input.problems.push({ message: `${path}: ${tooLarge(this.limits.file).message}.` });
    else input.files.push({ path, named: false, content: await this.keep(await open()) });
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
