import { once } from 'node:events';
import { open, rm, stat, type FileHandle } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { constants, createGzip } from 'node:zlib';
import type { Problem, SourceEvent } from '@/lib/k8s/source-event';
import type { EngineFeed } from '@/server/history/engine-feed';
import { codeOf } from '@/server/platform/error-code';
import { causeOf } from '@/server/platform/text/byte-stream';
import { MAX_FILE_BYTES } from '@/server/platform/text/limits';
import { InputReader } from '@/server/sources/files/input-files';
import { readRecording } from '@/server/sources/recording/read-recording';
import { SourceError } from '@/server/sources/source-error';
import { Encoder } from './encoder';
import { HeartbeatFilter } from './heartbeats';

type Recordable = Pick<EngineFeed, 'source' | 'feed'> & {
  start(): { firstSync(): Promise<Problem | undefined> };
  stop(): Promise<void>;
};

export type RecordOptions = {
  /** Ends the recording. */
  signal: AbortSignal;
  /** Called once the opening state is written. */
  onReady?: () => void;
  /** Before compression. */
  mostBytes?: number;
};

/** `isFull`: the recording stopped at the size limit, above which it could not be opened in full. */
export type Recorded = { isFull: boolean };

/** A recorder that is killed loses no more than this. */
const FLUSH_INTERVAL = 1000;
/** Leaves room for the data that is in flight when the limit is reached. */
const MOST_BYTES = MAX_FILE_BYTES * 0.98;

/**
 * Starts an engine and records it to a new, owner-only file until the signal aborts. Rejects with a SourceError if the
 * source cannot be reached or writing fails. The file is kept only if it holds a readable object.
 */
export async function record(engine: Recordable, path: string, options: RecordOptions): Promise<Recorded> {
  const { mostBytes = MOST_BYTES } = options;
  const file = await create(path);
  const created = await file.stat();
  const gzip = createGzip();
  const early = new AbortController();
  const written = pipeline(gzip, file.createWriteStream({ flush: true })).catch((error: unknown) => {
    early.abort();
    return causeOf(error);
  });
  const flushing = setInterval(() => gzip.flush(constants.Z_SYNC_FLUSH), FLUSH_INTERVAL);
  let bytes = 0;
  const recorder = new Recorder(engine, (line) => {
    gzip.write(line);
    if ((bytes += Buffer.byteLength(line)) > mostBytes) early.abort();
  });
  const unreached = await run(engine, AbortSignal.any([options.signal, early.signal]), options.onReady);
  recorder.end();
  clearInterval(flushing);
  gzip.end();
  const fault = await written;
  const found = await stat(path).catch(() => undefined);
  if (found?.ino !== created.ino) {
    throw new SourceError({ message: `${path} was moved or removed while it was being written.` });
  }
  if (fault !== undefined) {
    const isKept = await holdsObjects(path);
    if (!isKept) await rm(path, { force: true });
    const outcome = isKept ? 'It holds what came before that' : 'No recording was made';
    throw new SourceError({ message: `Writing ${path} failed: ${fault}. ${outcome}.` });
  }
  if (!recorder.hasObjects) {
    await rm(path, { force: true });
    throw new SourceError(unreached ?? { message: `No object was read, so ${path} was not written.` });
  }
  if (unreached) throw new SourceError(unreached);
  return { isFull: bytes > mostBytes };
}

/** Objects that were handed to the compressor need not have reached the disk, so the file itself is asked. */
async function holdsObjects(path: string): Promise<boolean> {
  try {
    const { recording } = await new InputReader().read(path);
    return (
      recording !== undefined && (await readRecording(recording, path)).entries.some(({ type }) => type === 'upsert')
    );
  } catch {
    return false;
  }
}

async function create(path: string): Promise<FileHandle> {
  try {
    return await open(path, 'wx', 0o600);
  } catch (error) {
    const code = codeOf(error);
    if (code === 'EEXIST') {
      throw new SourceError({ message: `${path} exists already.`, fix: 'Choose another name, or remove it first.' });
    }
    const cause = code === 'ENOENT' ? 'its folder does not exist' : causeOf(error);
    throw new SourceError({ message: `Cannot write ${path}: ${cause}.` });
  }
}

/** After the first sync, an outage is recorded and does not end the recording. */
async function run(engine: Recordable, signal: AbortSignal, onReady?: () => void): Promise<Problem | undefined> {
  const ended = (signal.aborted ? Promise.resolve() : once(signal, 'abort')).then(() => undefined);
  const problem = await Promise.race([engine.start().firstSync(), ended]);
  if (problem === undefined && !signal.aborted) {
    onReady?.();
    await ended;
  }
  await engine.stop();
  return problem;
}

class Recorder {
  hasObjects = false;
  private readonly encoder: Encoder;
  private readonly heartbeats = new HeartbeatFilter();
  private isReady = false;

  constructor(
    private readonly engine: Recordable,
    private readonly write: (line: string) => void,
  ) {
    this.encoder = new Encoder(engine.source.now());
    write(this.encoder.header(engine.source.info.name));
    engine.feed.subscribe((event, at) => this.add(event, at));
  }

  end(): void {
    this.write(this.encoder.line(this.engine.source.now(), { type: 'end' }));
  }

  private add(event: SourceEvent, at: number): void {
    if (event.type === 'upsert' && !this.heartbeats.isChange(event.object)) return;
    if (event.type === 'delete') this.heartbeats.forget(event.id);
    this.hasObjects ||= event.type === 'upsert';
    this.write(this.encoder.line(at, event));
    const mayEndList = event.type === 'coverage' || event.type === 'connection';
    if (this.isReady || !mayEndList || !this.engine.feed.isListed) return;
    this.isReady = true;
    this.write(this.encoder.line(at, { type: 'ready' }));
  }
}
