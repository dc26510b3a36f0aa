const MIB = 1024 * 1024;

/** One file, after decompression. A JavaScript string cannot be much longer. */
export const MAX_FILE_BYTES = 500 * MIB;
/** Everything that comes out of one archive, logs included. */
export const MAX_ARCHIVE_BYTES = 16 * 1024 * MIB;
/** All the files of one source, which are in memory together. */
export const MAX_TOTAL_BYTES = 1024 * MIB;
/** YAML aliases may grow a file to this many times its size, plus the allowance. */
export const MAX_ALIAS_GROWTH = 10;
export const ALIAS_ALLOWANCE = 4 * MIB;

/** Input that cannot be read. Its message never quotes the input, which may hold a Secret's value. */
export class InputError extends Error {}

export function formatBytes(bytes: number): string {
  return bytes >= 1024 * MIB ? `${bytes / 1024 / MIB} GiB` : `${bytes / MIB} MiB`;
}

export function tooLarge(limit: number): InputError {
  return new InputError(`it holds more than the limit of ${formatBytes(limit)}`);
}
