import type { Stats } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { counted, errorMessage } from '@/lib/k8s/text';
import { MOST_BYTES } from '@/lib/learn/authored/format';
import { parseAuthored } from '@/lib/learn/authored/parse';
import { walkthroughOf } from '@/lib/learn/authored/walkthrough';
import type { TeamWalkthroughs, WalkthroughError } from '@/lib/learn/model';
import { codeOf } from '@/server/platform/error-code';
import { decodeText } from '@/server/platform/text/decode-text';

const MOST_FILES = 200;
const MOST_ERRORS_PER_FILE = 10;
/** Stands for the folder in an error, since viewers are not told the server's paths. */
export const WHOLE_FOLDER = '--tours';

const READ_FAULTS = new Map([
  ['ENOENT', 'it does not exist'],
  ['ENOTDIR', 'it is not a folder'],
  ['EACCES', 'permission is denied'],
  ['ELOOP', 'its links go round in a circle'],
]);

type Entry = TeamWalkthroughs & { stamp: string };

/** The Markdown files of `--tours`. Each is parsed again only when it has changed. */
export class WalkthroughFolder {
  /** Why the folder itself could not be read last time. */
  fault?: string;
  private entries = new Map<string, Entry>();

  constructor(private readonly path: string) {}

  get contents(): TeamWalkthroughs {
    const entries = [...this.entries.values()];
    return {
      walkthroughs: entries.flatMap((each) => each.walkthroughs),
      errors: entries.flatMap((each) => each.errors),
    };
  }

  /** Undefined if no file has changed. Otherwise, the errors in the changed files. */
  async refresh(): Promise<WalkthroughError[] | undefined> {
    const earlier = this.entries;
    this.entries = await this.readAll();
    const fresh = [...this.entries].filter(([name, { stamp }]) => earlier.get(name)?.stamp !== stamp);
    if (fresh.length === 0 && earlier.size === this.entries.size) return undefined;
    return fresh.flatMap(([, { errors }]) => errors);
  }

  private async readAll(): Promise<Map<string, Entry>> {
    let names: string[];
    try {
      names = (await readdir(this.path)).filter(isWalkthrough).sort();
      this.fault = undefined;
    } catch (error) {
      this.fault = causeOf(error);
      return new Map([[WHOLE_FOLDER, refusal(WHOLE_FOLDER, `the folder cannot be read: ${this.fault}`)]]);
    }
    const entries = new Map<string, Entry>();
    for (const name of names.slice(0, MOST_FILES)) entries.set(name, await this.read(name));
    if (names.length > MOST_FILES) {
      const message = `only the first ${MOST_FILES} of ${counted(names.length, 'file')} are read`;
      entries.set(WHOLE_FOLDER, refusal(WHOLE_FOLDER, message));
    }
    return entries;
  }

  private async read(name: string): Promise<Entry> {
    const path = join(this.path, name);
    try {
      // It follows links, and so sees the swap by which a mounted ConfigMap is updated.
      const stats = await stat(path);
      if (!stats.isFile()) return refusal(name, 'it is not a file');
      if (stats.size > MOST_BYTES) return refusal(name, `it is larger than the limit of ${MOST_BYTES / 1024} KiB`);
      const [stamp, earlier] = [stampOf(stats), this.entries.get(name)];
      return earlier?.stamp === stamp ? earlier : { stamp, ...walkthroughsIn(name, decodeText(await readFile(path))) };
    } catch (error) {
      return refusal(name, `it cannot be read: ${causeOf(error)}`);
    }
  }
}

/** Hidden files belong to an editor or to a mounted ConfigMap (`..data`). A README is about the folder. */
function isWalkthrough(name: string): boolean {
  return /^[^.].*\.(md|markdown)$/i.test(name) && !/^readme\.\w+$/i.test(name);
}

function walkthroughsIn(file: string, text: string): TeamWalkthroughs {
  try {
    const parsed = parseAuthored(text);
    if ('authored' in parsed) return { walkthroughs: [walkthroughOf(file, parsed.authored)], errors: [] };
    return {
      walkthroughs: [],
      errors: parsed.faults.slice(0, MOST_ERRORS_PER_FILE).map((fault) => ({ file, ...fault })),
    };
  } catch (error) {
    const cause = error instanceof RangeError ? 'it is nested too deeply' : errorMessage(error);
    return { walkthroughs: [], errors: [{ file, message: `it cannot be parsed: ${cause}` }] };
  }
}

function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return [ino, size, mtimeMs, ctimeMs].join();
}

function refusal(file: string, message: string): Entry {
  return { stamp: message, walkthroughs: [], errors: [{ file, message }] };
}

/** Node's own message would name the path. */
function causeOf(error: unknown): string {
  const code = codeOf(error) ?? 'an unknown error';
  return READ_FAULTS.get(code) ?? code;
}
