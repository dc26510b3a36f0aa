import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import type { Adoption, AdoptionStep } from '@/lib/analysis/drift/adoption';
import { unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { isWithin, selfAndParents } from '@/server/sources/desired/render/paths';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { adoptAtPath, adoptOnLine, locate } from './adopt-field';
import { NotAdoptable } from './refusal';
import { unifiedDiff, type FileChange } from './unified-diff';
import { documentsOf } from './yaml-nodes';

/** Editing parses the file once for each field, on the thread that serves the cluster. */
const LARGEST_FILE = 1 << 19;

type Editable = Extract<AdoptionStep, { place: unknown }>;
export type AdoptOptions = {
  redactor: Redactor;
  /** The viewer may not see every object, and a kustomization may mention many. */
  isLimited?: boolean;
};

/** Builds the patch that writes an object's live values into its files. The files are only read. */
export async function adopt(id: ObjectId, steps: readonly AdoptionStep[], options: AdoptOptions): Promise<Adoption> {
  const notes = new Map(steps.flatMap((step) => ('note' in step ? [[step.finding, step.note]] : [])));
  const files = new Map<string, FileChange>();
  const editable = steps.filter((step) => 'place' in step);
  for (const step of editable.toSorted(inSafeOrder)) {
    try {
      // A field is edited in all of its files or in none.
      const edited = new Map<string, FileChange>();
      for (const { file, line } of step.locations) {
        const change = edited.get(file) ?? files.get(file) ?? (await read(file));
        edited.set(file, edit(change, line, parseId(id).kind, step, options));
      }
      for (const [file, change] of edited) files.set(file, change);
    } catch (error) {
      if (!(error instanceof NotAdoptable)) throw error;
      notes.set(step.finding, error.message);
    }
  }
  const fields = steps.map(({ finding, field }) => ({ finding, field, note: notes.get(finding) }));
  if (files.size === 0) return { fields };
  const top = topOf([...files.values()].map(({ path }) => path));
  const diffs = [...files.values()].map((change) =>
    unifiedDiff({ ...change, path: relative(top, change.path).replaceAll(sep, '/') }, options.redactor),
  );
  const command = `git apply ${diffs.every(({ hasContext }) => hasContext) ? '' : '--unidiff-zero '}adopt.patch`;
  return { patch: diffs.map(({ text }) => text).join(''), command, fields };
}

function edit(
  change: FileChange,
  line: number,
  kind: string,
  { place }: Editable,
  { redactor, isLimited }: AdoptOptions,
): FileChange {
  const locator = locate(change.before, line, kind);
  if (isLimited && (locator === undefined || locator.isEmbedded)) {
    throw new NotAdoptable(
      'It is set in a file that other objects share, which only a viewer of the whole cluster may see.',
    );
  }
  const after = locator ? adoptAtPath(change.after, locator, place) : adoptOnLine(change.after, line, place);
  const edited = { ...change, after, lines: unique([...change.lines, line]) };
  // Each of these calls throws if the result is not safe to offer.
  documentsOf(after);
  unifiedDiff(edited, redactor);
  return edited;
}

/**
 * Replaces values first, from the bottom up, while line numbers are valid. Then adds keys, removes, and adds items in
 * order.
 */
function inSafeOrder(a: Editable, b: Editable): number {
  const keyOf = ({ place: { declared, live, steps, declaredDepth }, locations }: Editable): [number, number] => {
    const [step, upwards] = [steps[declaredDepth], -(locations[0]?.line ?? 0)];
    if (declared === undefined) return typeof step === 'object' ? [3, step.liveIndex ?? 0] : [1, 0];
    const last = steps.at(-1);
    return live === undefined
      ? [2, upwards - (typeof last === 'object' ? (last.declaredIndex ?? 0) / 1e6 : 0)]
      : [0, upwards];
  };
  const [left, right] = [keyOf(a), keyOf(b)];
  return left[0] - right[0] || left[1] - right[1];
}

async function read(file: string): Promise<FileChange> {
  const path = await realpath(file).catch(() => undefined);
  const stats = path === undefined ? undefined : await stat(path);
  if (path === undefined || !stats?.isFile())
    throw new NotAdoptable(`It is declared in ${file}, which is no file on disk.`);
  if (stats.size > LARGEST_FILE) throw new NotAdoptable(`${file} is over 512 KiB, which is too large to edit.`);
  const bytes = await readFile(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new NotAdoptable(`${file} is not UTF-8 text, which a patch must be.`);
  if (/\r(?!\n)/.test(bytes.toString()))
    throw new NotAdoptable(`${file} ends lines with a lone CR, which Git does not.`);
  return { path, before: bytes.toString(), after: bytes.toString(), lines: [] };
}

/**
 * The root for the patch's paths: the checkout, else the working folder if it holds the files, else the files' folder.
 */
function topOf(paths: readonly string[]): string {
  const above = selfAndParents(dirname(paths[0] ?? '')).filter((folder) =>
    paths.every((path) => isWithin(path, folder)),
  );
  return (
    above.find((folder) => existsSync(join(folder, '.git'))) ??
    above.find((folder) => folder === process.cwd()) ??
    above[0] ??
    sep
  );
}
