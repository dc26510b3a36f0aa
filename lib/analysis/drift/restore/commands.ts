// Restore commands as text for a POSIX shell.
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Json, JsonObject } from '@/lib/k8s/json';
import { printable } from '@/lib/k8s/printable';
import { shellCommand } from '@/lib/k8s/shell';
import type { Operation } from './json-patch';

/** `flags` make kubectl reach this cluster and no other. */
export type Target = { id: ObjectId; apiVersion: string; flags: readonly string[] };

/** Linux refuses an argument of more than 128 KiB, and a character takes up to three bytes. */
const LONGEST_ARGUMENT = 40_000;

/** A patch under the given field manager, or under kubectl's own. */
export function patchCommand(target: Target, patch: readonly Operation[], manager?: string, ...more: string[]): string {
  const words = [
    ...wordsOf('patch', target),
    '--type=json',
    ...(manager === undefined ? [] : [`--field-manager=${manager}`]),
    ...more,
  ];
  const text = jsonText([...patch]);
  if (text.length <= LONGEST_ARGUMENT) return shellCommand([...words, '-p', text]);
  return piped(text, [...words, '--patch-file=/dev/stdin']);
}

/**
 * The server records a patch as an Update, which a later server-side apply conflicts with even under the same manager
 * name. So a second patch replaces that manager's entries by `entries`. It keeps the other managers' entries as the
 * first patch left them.
 */
export function patchAndReassign(
  target: Target,
  patch: readonly Operation[],
  manager: string,
  entries: readonly JsonObject[],
): string {
  const others = `jsonpath={range .metadata.managedFields[?(@.manager!="${manager}")]},{@}{end}`;
  const first = patchCommand(target, patch, manager, '-o', others);
  return `managers=$(${first}) && ${setManagers(target, entries, '"$managers"')}`;
}

/** Replaces `managedFields`. `more` is shell text that expands to further entries, each after a comma. */
export function setManagers(target: Target, entries: readonly JsonObject[], more = ''): string {
  const opening = `{"metadata":{"managedFields":[${entries.map(jsonText).join(',')}`;
  const body = more === '' ? shellCommand([`${opening}]}}`]) : `${shellCommand([opening])}${more}']}}'`;
  const words = [...wordsOf('patch', target), '--type=merge'];
  if (opening.length <= LONGEST_ARGUMENT / 2) return `${shellCommand([...words, '-p'])} ${body}`;
  return `printf %s ${body} | ${shellCommand([...words, '--patch-file=/dev/stdin'])}`;
}

/** Sends a whole object to `kubectl apply` or `kubectl create`. */
export function sendObject({ flags }: Target, object: JsonObject, verb: readonly string[]): string {
  return piped(jsonText(object), ['kubectl', ...flags, ...verb, '-f', '-']);
}

/** No escape makes a name with a control character safe to paste. */
export function isSafeToName({ id }: Target): boolean {
  return printable(id) === id;
}

export function deleteCommand(target: Target): string {
  return shellCommand(wordsOf('delete', target));
}

function wordsOf(verb: string, { id, apiVersion, flags }: Target): string[] {
  const { kind, namespace, name } = parseId(id);
  const [group, version] = apiVersion.split('/');
  const resource = version === undefined ? kind.toLowerCase() : `${kind.toLowerCase()}.${version}.${group}`;
  return ['kubectl', ...flags, ...(namespace === null ? [] : ['-n', namespace]), verb, `${resource}/${name}`];
}

function piped(input: string, words: readonly string[]): string {
  return `${shellCommand(['printf', '%s', input])} | ${shellCommand(words)}`;
}

/** One line that cannot drive a terminal. kubectl reads a patch as YAML, which forbids a few characters more. */
function jsonText(value: Json): string {
  return printable(JSON.stringify(value)).replace(
    /[\ufeff\ufffe\uffff]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16)}`,
  );
}
