// The one write to a user's kubeconfig: refreshed OIDC tokens go back where kubectl looks for them.
import { constants, rmSync } from 'node:fs';
import { access, open, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { isAlias, isScalar, parseDocument, stringify, visit, type Pair, type ParsedNode, type YAMLMap } from 'yaml';
import { codeOf } from '@/server/platform/error-code';
import { decodeText } from '@/server/platform/text/decode-text';
import { sleep, SYSTEM_CLOCK } from '@/server/platform/timing';
import { CredentialError } from './errors';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const LOCK_POLL_MS = 50;
/** kubectl holds the lock for milliseconds and Driftmap for one refresh, so an older one was left by a crash. */
const LONGEST_LOCK_MS = 35_000;

type Tokens = { idToken?: string; refreshToken: string };
type Entry = Pair<ParsedNode, ParsedNode | null>;
type Edit = { start: number; end: number; text: string };

/** Holds `FILE.lock`, as kubectl does while it writes. The work does not begin unless the file can be written. */
export async function withLock<T>(file: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const lock = `${file}.lock`;
  await access(file, constants.W_OK);
  while (!(await tryLock(lock))) {
    await sleep(SYSTEM_CLOCK, LOCK_POLL_MS, signal);
    signal.throwIfAborted();
  }
  const unlock = (): void => rmSync(lock, { force: true });
  process.once('exit', unlock);
  const resumeSignals = deferStopSignals();
  try {
    return await work();
  } finally {
    process.off('exit', unlock);
    unlock();
    resumeSignals();
  }
}

/** A Ctrl-C that ended the process now would lose the new tokens, and leave a lock that stops kubectl. */
function deferStopSignals(): () => void {
  let received: NodeJS.Signals | undefined;
  const note = (signal: NodeJS.Signals): void => void (received = signal);
  const unhandled = STOP_SIGNALS.filter((signal) => process.listenerCount(signal) === 0);
  for (const signal of unhandled) process.on(signal, note);
  return () => {
    for (const signal of unhandled) process.off(signal, note);
    if (received) process.kill(process.pid, received);
  };
}

async function tryLock(lock: string): Promise<boolean> {
  try {
    await writeFile(lock, '', { flag: 'wx', mode: 0o600 });
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  const held = await stat(lock).catch(() => undefined);
  if (held === undefined || Math.abs(Date.now() - held.mtimeMs) < LONGEST_LOCK_MS) return false;
  throw new CredentialError({
    message: `An expired OIDC token cannot be refreshed while ${lock} exists.`,
    fix: 'If no kubectl is running, delete that file.',
  });
}

/** Changes nothing else: comments, layout, mode, owner and links stay. */
export async function saveTokens(file: string, spent: string, tokens: Tokens): Promise<void> {
  const path = await realpath(file);
  const bytes = Buffer.from(withTokens(decodeText(await readFile(path)), spent, tokens));
  // A rename cannot replace a file that is a mount point or another user's, and would split hard links.
  if (!(await replaceAtomically(path, bytes))) await overwrite(path, bytes);
}

/** Updates every user entry that holds the used refresh token, since its copies are invalid too. */
export function withTokens(source: string, spent: string, { idToken, refreshToken }: Tokens): string {
  // A lone CR is a line break to kubectl. The offsets stay the same.
  const document = parseDocument(source.replace(/\r(?!\n)/g, '\n'), { uniqueKeys: false, logLevel: 'silent' });
  const edits: Edit[] = [];
  visit(document, {
    Map(_, map) {
      const refresh = entryOf(map, 'refresh-token');
      const held = isAlias(refresh?.value) ? refresh.value.resolve(document) : refresh?.value;
      if (refresh === undefined || !isScalar(held) || held.source !== spent) return;
      if (refreshToken !== spent) edits.push(replacement(source, refresh, refreshToken));
      if (idToken === undefined) return;
      const id = entryOf(map, 'id-token');
      edits.push(id ? replacement(source, id, idToken) : insertion(source, map, refresh, idToken));
    },
  });
  const lastFirst = edits.sort((a, b) => b.start - a.start);
  return lastFirst.reduce((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), source);
}

function entryOf(map: YAMLMap, name: string): Entry | undefined {
  return (map.items as Entry[]).findLast(({ key }) => isScalar(key) && key.value === name);
}

function replacement(source: string, { key, value }: Entry, token: string): Edit {
  const [start, end] = value?.range ?? [key.range[1], key.range[1]];
  const old = source.slice(start, end);
  const colon = value ? '' : ':';
  if (old === '') {
    const [before, after] = [source[start - 1] === ' ' ? '' : ' ', source[start] === '#' ? ' ' : ''];
    return { start, end, text: colon + before + JSON.stringify(token) + after };
  }
  // A block scalar's range takes in the line break after it.
  return { start, end: start + old.trimEnd().length, text: old.startsWith('"') ? JSON.stringify(token) : plain(token) };
}

function insertion(source: string, { flow }: YAMLMap, { key }: Entry, token: string): Edit {
  const [start] = key.range;
  const indent = ' '.repeat(start - source.lastIndexOf('\n', start) - 1);
  const newline = source.includes('\r\n') ? '\r\n' : '\n';
  const text = flow ? `"id-token": ${JSON.stringify(token)}, ` : `id-token: ${plain(token)}${newline}${indent}`;
  return { start, end: start, text };
}

/** Without quotes, where kubectl's YAML 1.1 reads that as the same string. */
function plain(token: string): string {
  return /^[\w.-]+$/.test(token) ? stringify(token, { version: '1.1', lineWidth: 0 }).trimEnd() : JSON.stringify(token);
}

async function replaceAtomically(path: string, bytes: Buffer): Promise<boolean> {
  const { mode, uid, gid, nlink } = await stat(path);
  if (nlink > 1) return false;
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    const handle = await open(temporary, 'wx', 0o600);
    try {
      await handle.writeFile(bytes);
      await handle.chown(uid, gid);
      await handle.chmod(mode);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(temporary, path);
    return true;
  } catch {
    await rm(temporary, { force: true });
    return false;
  }
}

/** Grows the file before it touches the old content, so that a full disk does not leave half a kubeconfig. */
async function overwrite(path: string, bytes: Buffer): Promise<void> {
  const handle = await open(path, 'r+');
  try {
    const { size } = await handle.stat();
    for (let at = size; at < bytes.length;) {
      at += (await handle.write('\n'.repeat(bytes.length - at), at)).bytesWritten;
    }
    await handle.writeFile(bytes);
    await handle.truncate(bytes.length);
    await handle.sync();
  } finally {
    await handle.close();
  }
}
