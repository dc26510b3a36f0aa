// With -n, the files of --from may be read a second time, whole, for the releases outside those namespaces.
import { createReadStream, statSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { MAX_FILE_BYTES } from '@/server/platform/text/limits';
import type { FilesOptions } from '@/server/sources/files/files-source';
import { STDIN } from '@/server/sources/files/input-files';

/**
 * A pipe can be read only once, so the first pipe is buffered and read as stdin. The second reading skips any other
 * pipe.
 */
export function twoReadings(options: FilesOptions): [limited: FilesOptions, whole: FilesOptions] {
  const piped = options.paths.includes(STDIN) ? STDIN : options.paths.find(isPipe);
  const input = piped === undefined ? undefined : piped === STDIN ? process.stdin : createReadStream(piped);
  const paths = options.paths.map((path) => (path === piped ? STDIN : path));
  const again = paths.filter((path) => path === STDIN || !isPipe(path));
  const complete = options.complete && again.length === paths.length;
  return [
    { ...options, paths, stdin: input && copyOf(input) },
    { paths: again, namespaces: [], complete, stdin: input && copyOf(input) },
  ];
}

function isPipe(path: string): boolean {
  try {
    return statSync(path).isFIFO();
  } catch {
    return false;
  }
}

function copyOf(input: NodeJS.ReadableStream): NodeJS.ReadableStream {
  // The copy's reader will get any error. Until it starts, an error without a listener would crash the process.
  const copy = new PassThrough({ highWaterMark: MAX_FILE_BYTES }).on('error', () => undefined);
  return input.on('error', (error: Error) => copy.destroy(error)).pipe(copy);
}
