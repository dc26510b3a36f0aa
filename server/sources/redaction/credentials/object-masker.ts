import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { parseRecord } from '@/lib/k8s/nesting';
import { ANY_FORMAT } from './formats';
import { entriesKindOf, type CredentialNames, type NameKind } from './names';
import { isReference } from './references';
import { maskText, mayHoldCredential } from './text';
import { maskNamed, type Mask } from './values';

/** What a key says about the value under it. Keys repeat across a cluster, so this is worked out once for each. */
type KeyInfo = {
  name: string;
  kind: NameKind | undefined;
  /** The kind of the entries below that have none of their own. */
  entries?: NameKind;
  isProse: boolean;
  /** Names below it say nothing: a label called `token` is matched by selectors, and is no credential. */
  isOpaque: boolean;
  /** The key may itself hold a credential, as a URL does. */
  isText: boolean;
  /** The last values that were too plain to hold a credential. The next object is likely to have the same. */
  plain?: string[];
};

/** What differs from one object to the next. */
export type MaskJob = {
  mask: Mask;
  /** The keys whose values `driftmap.yaml` declares to be references to other objects. */
  references?: readonly string[];
  /** The fields, as `parent.key`, that are references in this kind. The same key elsewhere may hold a credential. */
  referenceFields?: ReadonlySet<string>;
  /** Gives a replacement for a map that has rules of its own, as an embedded Secret does. */
  replace(map: JsonObject): JsonObject;
};

const PROSE = /^(message|note|reason|error|description|.*(Message|Error))$/;
const OPAQUE = /^(labels|matchLabels|nodeSelector|selector|matchExpressions|encryptedData)$/;
/** Beside these, `key` names an entry of a Secret or a label. */
const KEY_SIBLINGS = ['name', 'path', 'operator', 'secretName', 'property'];
const MOST_CACHED_KEYS = 20_000;
const PLAIN_VALUES = { most: 6, longest: 200 };
const SMALLEST_PIN = 1000;
const NO_KEY: KeyInfo = { name: '', kind: undefined, isProse: false, isOpaque: false, isText: false };

/** Masks the credentials anywhere in an object. It runs on every object of a cluster, and copies only what changes. */
export class ObjectMasker {
  private readonly keys = new Map<string, KeyInfo>();

  constructor(private readonly names: CredentialNames) {}

  mask(object: JsonObject, job: MaskJob): JsonObject {
    const masked = this.map(object, NO_KEY, job, false);
    const { metadata } = masked;
    if (masked === object || !isRecord(metadata) || metadata.managedFields === undefined) return masked;
    // The keys in managedFields repeat list items, so they hold a credential only if the object does.
    const managedFields = this.value(metadata.managedFields, NO_KEY, job, true);
    return managedFields === metadata.managedFields ? masked : { ...masked, metadata: { ...metadata, managedFields } };
  }

  private value(value: Json | undefined, key: KeyInfo, job: MaskJob, isOpaque: boolean): Json | undefined {
    if (key.kind === 'exempt') return value;
    if (typeof value === 'string') return this.text(value, key, job);
    if (typeof value === 'object' && value !== null) {
      if (Array.isArray(value)) return this.list(value, key, job, isOpaque);
      return this.map(typeof value.kind === 'string' ? job.replace(value) : value, key, job, isOpaque);
    }
    const isPin = typeof value === 'number' && value >= SMALLEST_PIN;
    return isPin && (key.kind === 'credential' || key.kind === 'always') ? job.mask(key.name, String(value)) : value;
  }

  private text(value: string, { name, kind, isProse, plain }: KeyInfo, job: MaskJob): string {
    if (name === LAST_APPLIED) return this.lastApplied(value, job);
    const masked = maskNamed(name, kind, value, job.mask);
    if (masked !== value || plain?.includes(value)) return masked;
    const context = { names: this.names, mask: job.mask, isProse };
    if (mayHoldCredential(value, context)) return maskText(value, context);
    if (plain && kind === undefined && value.length <= PLAIN_VALUES.longest && plain.unshift(value) > PLAIN_VALUES.most)
      plain.pop();
    return value;
  }

  /** Masked as an object, so that its digests equal those of the live fields. */
  private lastApplied(text: string, job: MaskJob): string {
    const applied = parseRecord(text);
    if (applied === undefined) {
      return /"secrets?"/i.test(text) ? job.mask(LAST_APPLIED, text) : this.text(text, NO_KEY, job);
    }
    const masked = this.mask(job.replace(applied), job);
    return masked === applied ? text : JSON.stringify(masked);
  }

  private list(items: Json[], key: KeyInfo, job: MaskJob, isOpaque: boolean): Json[] {
    if (isCommand(items)) {
      // As one text, since a flag's value may be the next item.
      const command = `\0${items.join('\0')}`;
      const masked = maskText(command, { names: this.names, mask: job.mask, isProse: false });
      if (masked === command) return items;
      const words = masked.slice(1).split('\0');
      if (words.length === items.length) return words;
    }
    let result = items;
    for (let index = 0; index < items.length; index++) {
      const masked = this.value(items[index], key, job, isOpaque) ?? null;
      if (masked === items[index]) continue;
      if (result === items) result = [...items];
      result[index] = masked;
    }
    return result;
  }

  private map(map: JsonObject, parent: KeyInfo, job: MaskJob, isOpaque: boolean): JsonObject {
    let changes: Map<string, [string, Json | undefined]> | undefined;
    const commandLine = this.commandLine(map, job);
    for (const name in map) {
      if (name === 'managedFields' && parent.name === 'metadata') continue;
      const value = map[name];
      const key = this.keyIn(map, name, parent, job, isOpaque);
      // A CRD's schema is documentation, and large.
      if (key.name === 'openAPIV3Schema') continue;
      const masked = commandLine?.get(name) ?? this.value(value, key, job, isOpaque || key.isOpaque);
      const maskedName = key.isText ? this.text(name, NO_KEY, job) : name;
      if (masked !== value || maskedName !== name) (changes ??= new Map()).set(name, [maskedName, masked]);
    }
    return changes ? Object.fromEntries(Object.entries(map).map((entry) => changes.get(entry[0]) ?? entry)) : map;
  }

  /** A container's `command` and `args` are one command line: a flag may end the first, and its value begin the second. */
  private commandLine({ command, args }: JsonObject, job: MaskJob): Map<string, Json[]> | undefined {
    if (!Array.isArray(command) || !Array.isArray(args)) return undefined;
    const words = [...command, ...args];
    const masked = this.list(words, NO_KEY, job, false);
    return new Map([
      ['command', masked === words ? command : masked.slice(0, command.length)],
      ['args', masked === words ? args : masked.slice(command.length)],
    ]);
  }

  private keyIn(map: JsonObject, name: string, parent: KeyInfo, job: MaskJob, isOpaque: boolean): KeyInfo {
    let key = this.infoOf(name);
    if ((name === 'value' || name === 'default') && !isOpaque) {
      // An env var, an HTTP header, a Helm or Tekton parameter, a JSON patch, or `password: {value: …}`.
      const owner = map.name ?? map.key ?? map.path;
      key = typeof owner === 'string' ? this.infoOf(owner) : parent;
      if (key.kind !== undefined) return key;
    }
    if (key.kind === undefined) return parent.entries && !isOpaque ? { ...key, kind: parent.entries } : key;
    const [value, has] = [map[name], (sibling: string): boolean => Boolean(map[sibling])];
    const namesSomething =
      (name === 'key' && !parent.entries && KEY_SIBLINGS.some(has)) ||
      (key.kind === 'credential' && typeof value === 'string' && isReference(name, value, parent.name, has)) ||
      job.references?.includes(name) ||
      (job.referenceFields?.has(`${parent.name}.${name}`) && [value].flat().every(isObjectName));
    return isOpaque || namesSomething ? { ...key, kind: undefined } : key;
  }

  private infoOf(name: string): KeyInfo {
    let info = this.keys.get(name);
    if (info === undefined) {
      if (this.keys.size >= MOST_CACHED_KEYS) this.keys.clear();
      const kind = this.names.kindOf(name);
      info = {
        name,
        kind,
        entries: kind === 'always' ? kind : kind === 'exempt' ? undefined : entriesKindOf(name),
        isProse: PROSE.test(name),
        isOpaque: OPAQUE.test(name),
        isText: name.includes('=') || ANY_FORMAT.test(name),
        plain: [],
      };
      this.keys.set(name, info);
    }
    return info;
  }
}

/** A credential that was pasted where a name belongs is seldom a valid name. */
function isObjectName(value: Json | undefined): boolean {
  return typeof value === 'string' && /^[a-z\d]([a-z\d.-]*[a-z\d])?$/.test(value);
}

function isCommand(items: readonly Json[]): items is string[] {
  let hasFlag = false;
  for (const item of items) {
    if (typeof item !== 'string' || item.includes('\0')) return false;
    hasFlag ||= item.startsWith('-');
  }
  return hasFlag;
}
