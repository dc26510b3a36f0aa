import { tryParseJson } from '@/lib/k8s/json';
import { isTooDeep, TOO_DEEP } from '@/lib/k8s/nesting';
import type { Problem } from '@/lib/k8s/source-event';
import { formatDuration } from '@/lib/k8s/text';
import { causeOf, limited, type Bytes } from '@/server/platform/text/byte-stream';
import { InputError, MAX_FILE_BYTES } from '@/server/platform/text/limits';
import { SourceError } from '@/server/sources/source-error';
import {
  anyEntrySchema,
  ENTRY_TYPES,
  entrySchema,
  headerSchema,
  VERSION,
  versionSchema,
  type Entry,
  type Header,
} from './format';

/** The entries are in order of time. With `damage`, they are those that came before it. */
export type Recording = { header: Header; entries: Entry[]; damage?: Problem };

const CUT_SHORT = 'it is cut short';
/** The extra nesting that an entry may add around an object, so that any recorded object can be read back. */
const ENVELOPE_LEVELS = 8;

export async function readRecording(bytes: Bytes, path: string): Promise<Recording> {
  let header: Header | undefined;
  const entries: Entry[] = [];
  let line = 1;
  try {
    for await (const text of linesOf(limited(bytes, MAX_FILE_BYTES))) {
      if (header === undefined) header = readHeader(text, path);
      else if (text.trim() !== '') entries.push(...readEntry(text, entries.at(-1)));
      line++;
    }
    if (header === undefined || entries.at(-1)?.type !== 'end') throw new InputError(CUT_SHORT);
    return { header, entries };
  } catch (error) {
    if (error instanceof SourceError) throw error;
    const message = `${path}:${line}: ${causeOf(error)}.`;
    if (header === undefined || !entries.some(({ type }) => type === 'upsert')) {
      throw new SourceError({ message: `${message} No object comes before that.`, fix: 'Copy or record it again.' });
    }
    const shown = `The recording is shown up to there, ${formatDuration(entries.at(-1)?.at ?? 0)} in.`;
    return { header, entries, damage: { message: `${message} ${shown}` } };
  }
}

function readHeader(text: string, path: string): Header {
  const value = tryParseJson(text.trim());
  const version = versionSchema.safeParse(value).data?.version;
  if (version !== undefined && version > VERSION) {
    const message = `${path} is a recording in format version ${version}, and this Driftmap reads up to ${VERSION}.`;
    throw new SourceError({ message, fix: 'Upgrade Driftmap to open it.' });
  }
  const header = headerSchema.safeParse(value).data;
  if (header === undefined) throw new InputError('it does not start with the header of a recording');
  return header;
}

/** An entry of a type from a later release is passed over. */
function readEntry(text: string, previous: Entry | undefined): Entry[] {
  const value = tryParseJson(text);
  const common = anyEntrySchema.safeParse(value).data;
  if (common && !ENTRY_TYPES.has(common.type)) return [];
  if (isTooDeep(value, -ENVELOPE_LEVELS)) throw new InputError(TOO_DEEP);
  const entry = entrySchema.safeParse(value).data;
  if (entry === undefined) throw new InputError('this entry is damaged or cut short');
  if (previous && (previous.type === 'end' || entry.at < previous.at))
    throw new InputError('this entry is out of order');
  return [entry];
}

async function* linesOf(bytes: Bytes): AsyncIterable<string> {
  let pending: Buffer[] = [];
  for await (const chunk of bytes) {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
      yield Buffer.concat([...pending, chunk.subarray(start, end)]).toString();
      pending = [];
      start = end + 1;
    }
    if (start < chunk.length) pending.push(chunk.subarray(start));
  }
  if (pending.length > 0) yield Buffer.concat(pending).toString();
}
