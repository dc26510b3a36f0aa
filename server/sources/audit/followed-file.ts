import { open, stat, type FileHandle } from 'node:fs/promises';
import { InputError } from '@/server/platform/text/limits';
import { LineSplitter } from './line-splitter';

/** The event loop runs between chunks. */
const CHUNK_BYTES = 256 << 10;
const HEAD_BYTES = 256;
/** Of a larger file, only the end is read. */
const MOST_BACKLOG_BYTES = 512 << 20;

/**
 * `break` means that lines may have been missed. `unfinished` is a last line without a newline, and is sent again when
 * it grows or ends.
 */
export type FileNews = { type: 'lines'; lines: string[] } | { type: 'unfinished'; line: string } | { type: 'break' };

type Opened = { handle: FileHandle; inode: bigint; position: number; head: Buffer; splitter?: LineSplitter };

/** Follows a file like `tail -F`, through renames, replacement and truncation. */
export class FollowedFile {
  private file?: Opened;

  constructor(
    private readonly path: string,
    private readonly mostBacklog = MOST_BACKLOG_BYTES,
  ) {}

  /** All that is new since the last call. Throws while the file cannot be read. */
  async *read(): AsyncGenerator<FileNews> {
    // Stat first, so that everything written to the old file before its rotation is read below.
    const found = await stat(this.path, { bigint: true }).catch((error: unknown) => error as Error);
    if (this.file) yield* this.drain(this.file);
    if (found instanceof Error) throw found;
    if (!found.isFile()) throw new InputError(found.isDirectory() ? 'it is a folder' : 'it is not a regular file');
    // A writer may keep using the renamed file for a while, so an empty new file is not followed yet.
    if (this.file && (found.ino === this.file.inode || found.size === 0n)) return;
    const handle = await open(this.path);
    await this.close();
    this.file = { handle, inode: (await handle.stat({ bigint: true })).ino, position: 0, head: Buffer.alloc(0) };
    yield* this.drain(this.file);
  }

  async close(): Promise<void> {
    const { file } = this;
    this.file = undefined;
    await file?.handle.close();
  }

  private async *drain(file: Opened): AsyncGenerator<FileNews> {
    const { size } = await file.handle.stat();
    const head = await bytesAt(file, 0, HEAD_BYTES);
    // A truncated file may already have grown past its old size, but then its first bytes differ.
    if (size < file.position || !file.head.equals(head.subarray(0, file.head.length))) {
      [file.position, file.splitter] = [0, undefined];
      yield { type: 'break' };
    }
    file.head = head;
    if (size === file.position) return;
    let isMidLine = size - file.position > this.mostBacklog;
    if (isMidLine) {
      // An even offset keeps UTF-16 aligned.
      [file.position, file.splitter] = [2 * Math.floor((size - this.mostBacklog) / 2), undefined];
      yield { type: 'break' };
    }
    const splitter = (file.splitter ??= new LineSplitter(head));
    while (file.position < size) {
      const bytes = await bytesAt(file, file.position, Math.min(CHUNK_BYTES, size - file.position));
      if (bytes.length === 0) return;
      file.position += bytes.length;
      const lines = splitter.take(bytes);
      if (isMidLine) isMidLine = lines.shift() === undefined;
      yield { type: 'lines', lines };
    }
    if (splitter.unfinished !== '' && !isMidLine) yield { type: 'unfinished', line: splitter.unfinished };
  }
}

async function bytesAt({ handle }: Opened, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}
