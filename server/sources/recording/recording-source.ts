import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { causeOf, decompressed, type Bytes } from '@/server/platform/text/byte-stream';
import type { Source } from '@/server/sources/source';
import { SourceError } from '@/server/sources/source-error';
import { readRecording } from './read-recording';
import { Replay, type ReplayOptions } from './replay';

/**
 * Replays a stream that is already open and decompressed, since a pipe cannot be opened twice. Opens at the recording's
 * end.
 */
export async function replayRecording(bytes: Bytes, path: string, options: ReplayOptions): Promise<Source> {
  const recording = await readRecording(bytes, path);
  return new Replay({ type: 'recording', name: recording.header.name || basename(path), location: path }, recording, {
    past: Infinity,
    ...options,
  });
}

export async function openBytes(path: string): Promise<Bytes> {
  try {
    return (await decompressed(createReadStream(path))).bytes;
  } catch (error) {
    throw new SourceError({ message: `Cannot read the recording ${path}: ${causeOf(error)}.` });
  }
}
