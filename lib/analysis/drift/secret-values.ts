// Compares a declared value that comes from a Secret by digests, since the value itself is never kept.
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { isRecord, own, type Json } from '@/lib/k8s/json';
import { parseQuantity } from '@/lib/k8s/quantity';
import { holdsDigest, isDigest, keyIdOf } from '@/lib/k8s/redaction';
import { compareText } from '@/lib/k8s/text';
import { clueIn, unknownCause, type Fingerprint, type SecretTemplate } from '@/lib/k8s/unknown-value';
import type { Topology } from '@/lib/store/topology';
import type { FieldCursor } from './compare/field-cursor';
import { isPlainList, listAt } from './compare/lists';
import { isGoDuration, isQuantity, itemKeysOf, secondsOf } from './compare/values';
import { Declarations } from './declarations';
import type { DriftOptions } from './policy';

type Digest = NonNullable<DriftOptions['digest']>;

/** Flux drops a value's line breaks, so a longer one may be wrapped base64, whose digest would not match. */
const LONGEST_ONE_LINE = 63;
/** The API server omits a field that has one of these values. */
const ZERO_VALUES = ['', 0, false, null];

/** Digests of a value as text, as a quantity and as a duration. Each digest is specific to the object. */
export function digestsOf(value: Json, { kind, metadata }: KubeObject, digest: Digest): string[] {
  const sorted = (_: string, item: Json): Json =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => compareText(a, b))) : item;
  const text = typeof value === 'string' ? value : JSON.stringify(value, sorted);
  return [text, parseQuantity(value), secondsOf(value)].map((spelling, index) =>
    digest(`${kind} ${metadata.name}`, `substituted ${index}`, `=${spelling ?? text}`),
  );
}

/** Compares for one viewer. Without the right to read the Secret, the viewer cannot use the result to test a guess. */
export class SecretValues {
  constructor(
    private readonly topology: Topology,
    private readonly live: KubeObject,
    private readonly isBuiltIn: boolean,
  ) {}

  /** Undefined if the values cannot be compared. */
  matches(place: FieldCursor): boolean | undefined {
    if (!Array.isArray(place.declared)) return this.matchesValue(place);
    const answers = isPlainList(place)
      ? place.declared.flatMap((item, index) =>
          unknownCause(item) ? [this.matchesValue(place.item({ declaredIndex: index, liveIndex: index }))] : [],
        )
      : this.unknownKeys(place).map(({ candidates }) =>
          candidates.some((each) => this.matchesValue(each) === undefined) ? undefined : false,
        );
    return answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
  }

  /** The list with each unknown key, such as a port, replaced by the live one that matches it. */
  readonly identify = (list: FieldCursor): Json | undefined => {
    const items = [...listAt(list.declared)];
    const keys = isPlainList(list) ? [] : this.unknownKeys(list);
    const found = keys.flatMap(({ index, key, candidates }) => {
      const value = candidates.find((each) => each.live !== undefined && this.matchesValue(each))?.live;
      return value === undefined ? [] : { index, key, value };
    });
    for (const { index, key, value } of found) {
      const item = items[index];
      items[index] = key !== undefined && isRecord(item) ? { ...item, [key]: value } : value;
    }
    return found.length > 0 ? items : undefined;
  };

  /** The unknown list keys, each with the same key of every live item as candidates. A set's item is its own key. */
  private unknownKeys(list: FieldCursor): { index: number; key?: string; candidates: FieldCursor[] }[] {
    return listAt(list.declared).flatMap((item, index) =>
      (isRecord(item) ? itemKeysOf(list) : [undefined])
        .filter((key) => unknownCause(key !== undefined && isRecord(item) ? own(item, key) : item))
        .map((key) => {
          const live = listAt(list.live);
          const pairs = (live.length > 0 ? [...live.keys()] : [0]).map((liveIndex) =>
            list.item({ declaredIndex: index, liveIndex }),
          );
          return { index, key, candidates: key === undefined ? pairs : pairs.map((pair) => pair.child(key)) };
        }),
    );
  }

  private matchesValue(place: FieldCursor): boolean | undefined {
    const { digest } = this.topology.graph.index(Declarations);
    const clue = clueIn(place.declared);
    if (!digest || !clue) return undefined;
    return Array.isArray(clue)
      ? matchesTemplate(clue, place.live, this.topology, digest)
      : this.matchesFingerprint(clue, place, digest);
  }

  private matchesFingerprint(
    { secrets, digests, isStructure }: Fingerprint,
    place: FieldCursor,
    digest: Digest,
  ): boolean | undefined {
    const isOwnKey = keyIdOf(digests[0] ?? '') === keyIdOf(digest('', '', ''));
    if (!isOwnKey || !secrets.every((secret) => this.topology.allows(secret))) return undefined;
    const counts = [true, isQuantity(place, this.isBuiltIn), isGoDuration(place, this.isBuiltIn)];
    const isSame = (place.live === undefined ? ZERO_VALUES : [place.live]).some((value) =>
      digestsOf(value, this.live, digest).some((each, index) => counts[index] && each === digests[index]),
    );
    // The server and controllers add to a map or a list, so one that differs as a whole need not have drifted.
    return isSame || (isStructure ? undefined : false);
  }
}

/**
 * For when only the Secret's digests are available, as in a recording. The text at the variable's position must match
 * the digest.
 */
function matchesTemplate(
  template: SecretTemplate,
  live: Json | undefined,
  topology: Topology,
  digest: Digest,
): boolean | undefined {
  if (typeof live === 'object' || live === undefined || holdsDigest(live)) return undefined;
  const [variable, ...others] = template.filter((part) => typeof part !== 'string');
  if (variable === undefined || others.some(({ secret, key }) => secret !== variable.secret || key !== variable.key))
    return undefined;
  const { secret, key } = variable;
  const stored = new Field(topology.storedBody(secret)).get('data', key).value;
  if (!isDigest(stored) || keyIdOf(stored) !== keyIdOf(digest(secret, key, ''))) return undefined;

  const text = String(live);
  const literals = template.filter((part) => typeof part === 'string');
  const length = (text.length - literals.join('').length) / (others.length + 1);
  const start = typeof template[0] === 'string' ? template[0].length : 0;
  const value = text.slice(start, start + length);
  const fits = template.map((part) => (typeof part === 'string' ? part : value)).join('') === text;
  // YAML strips quotes and trailing space from a value that is a whole scalar.
  const spellings = [value, `"${value}"`, `'${value}'`, `${value} `].flatMap((each) => [each, `${each}\n`]);
  if (fits && spellings.some((each) => digest(secret, key, each) === stored)) return true;
  // A number or a boolean has many spellings, and a longer text may have been folded or cut at a comment.
  return typeof live === 'string' && length <= LONGEST_ONE_LINE && !/\s/.test(text) ? false : undefined;
}
