import { open, stat, type FileHandle } from 'node:fs/promises';
import { InputError } from '@/server/platform/text/limits';
import { LineSplitter } from './line-splitter';

/** Other work gets its turn after each chunk. */
const CHUNK_BYTES = 256 << 10;
const HEAD_BYTES = 256;
/** Of a larger file, only the end is read. */
const MOST_BACKLOG_BYTES = 512 << 20;

/**
 * `break`: lines may have been missed before the next ones. `unfinished`: the last line, which has no end yet. It is told
 * again when it has grown or ended.
 */
export type FileNews = { type: 'lines'; lines: string[] } | { type: 'unfinished'; line: string } | { type: 'break' };

type Opened = { handle: FileHandle; inode: bigint; position: number; head: Buffer; splitter?: LineSplitter };

/** A file that grows, and is now and then renamed, replaced or truncated. */
export class FollowedFile {
  private file?: Opened;

  constructor(
    private readonly path: string,
    private readonly mostBacklog = MOST_BACKLOG_BYTES,
  ) {}

  /** All that is new since the last call. Throws while the file cannot be read. */
  async *read(): AsyncGenerator<FileNews> {
    // Looked at first, so that all which the old file got before it was replaced is read from it below.
    const found = await stat(this.path, { bigint: true }).catch((error: unknown) => error as Error);
    if (this.file) yield* this.drain(this.file);
    if (found instanceof Error) throw found;
    if (!found.isFile()) throw new InputError(found.isDirectory() ? 'it is a folder' : 'it is not a regular file');
    // A writer may stay with the renamed file for a while, so an empty successor is not yet followed.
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
    // A truncated file may have grown past its old size already, but then it begins with another event.
    if (size < file.position || !file.head.equals(head.subarray(0, file.head.length))) {
      [file.position, file.splitter] = [0, undefined];
      yield { type: 'break' };
    }
    file.head = head;
    if (size === file.position) return;
    let isMidLine = size - file.position > this.mostBacklog;
    if (isMidLine) {
      // An even offset keeps UTF-16 in step.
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
