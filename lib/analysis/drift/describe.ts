import { writtenBy } from '@/lib/analysis/audit/names';
import { unique } from '@/lib/k8s/collections';
import { firstLine, type Lines } from '@/lib/k8s/declaration';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { deepEqual, own, type Json } from '@/lib/k8s/json';
import { latestFirst } from '@/lib/k8s/managed-fields';
import { holdsDigest, isDigest, maskDigests, maskDigestsIn } from '@/lib/k8s/redaction';
import { holdsUnknown } from '@/lib/k8s/unknown-value';
import { excerpt } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import type { Difference, Excuse } from './compare/difference';
import type { FieldCursor } from './compare/field-cursor';
import { namesIn } from './compare/order';
import type { Declaration } from './providers';
import type { DeclarationSource, FieldDifference, FieldDrift } from './types';

const LONGEST_QUOTE = 80;

export const EXCUSE_NOTES: Record<Excuse, string> = {
  controller: 'A controller added it.',
  admission: 'The API server or admission added it, or it came with the object when that was created.',
  unattributed: 'It is not declared, and without managedFields it cannot be told who added it.',
  autoscaler: 'An autoscaler sets the replicas.',
  injected: 'A certificate injector fills it in.',
  unapplied: 'It is as the last deployed revision declares it. The failed upgrade did not reach it.',
  'unknown-field': 'The kind has no such field, so the API server drops it.',
  'other-version': 'It is declared in another API version, so it is not comparable.',
  'other-key': 'The two values were not digested under the same key, so they are not comparable.',
  'from-secret': 'Its declared value comes from a Secret, so it is not comparable.',
  generated: 'The chart does not give it the same value at each render, so it is not comparable.',
  masked: 'Its declared value comes from a masked credential, so it is not comparable.',
  unresolved: 'Its declared value holds a variable whose value is not known, so it is not comparable.',
  ciphertext: 'Its declared value is encrypted with SOPS, so it is not comparable.',
};

/** A difference as plain JSON, without any credential or digest. */
export function plainDifference(
  { change, place, isOrder }: Difference,
  declaration: Declaration | undefined,
  isSecret: boolean,
): FieldDifference {
  const { owners, writers } = place.ownership;
  const latest = change === 'removed' || isOrder ? [] : latestFirst(owners.length > 0 ? owners : writers);
  const plain: FieldDifference = {
    change,
    field: maskDigestsIn(place.field),
    managers: unique(latest.map(({ manager }) => manager)),
  };
  Object.assign(
    plain,
    isSecret
      ? { secret: true }
      : isOrder
        ? { declared: namesIn(place.declared), live: namesIn(place.live) }
        : valuesAt(place),
  );
  if (latest[0]?.time !== undefined) plain.noLaterThan = latest[0].time;
  if (declaration?.source.type === 'file' && declaration.lines !== undefined) {
    plain.location = { file: declaration.source.file, line: lineOf(declaration.lines, place) };
  }
  return plain;
}

/** The readable part of a masked value is shown if it differs, as the host of a URL with a password may. */
function valuesAt(place: FieldCursor): Pick<FieldDifference, 'declared' | 'live' | 'secret'> {
  const values = defined({ declared: place.declared, live: place.live });
  // The live value may be a Secret's value, so it is not shown.
  if (holdsUnknown(place.declared)) return { secret: true };
  if (!holdsDigest(values)) return values;
  const masked = maskDigests(values);
  return Object.values(values).every(isDigest) || deepEqual(masked.declared, masked.live) ? { secret: true } : masked;
}

/** An added field gets the line of its nearest declared ancestor. */
function lineOf(root: Lines, place: FieldCursor): number {
  let lines = root;
  const steps = place.lineage.map(({ step }) => String(typeof step === 'object' ? step.declaredIndex : step));
  for (const [depth, step] of steps.entries()) {
    if (typeof lines === 'number') break;
    const children = lines[1];
    const asText = depth === 0 && step === 'data' ? own(children, 'stringData') : undefined;
    const holdsKey = Array.isArray(asText) && Object.hasOwn(asText[1], steps[1] ?? '');
    const inner = holdsKey ? asText : (own(children, step) ?? asText);
    if (inner === undefined) break;
    lines = inner;
  }
  return firstLine(lines);
}

export function findingOf(object: ObjectId, source: DeclarationSource, drift: FieldDrift): Finding {
  const { id, change, field, declared, live, managers, audit, noLaterThan: since, location } = drift;
  const predicate =
    source.type === 'baseline'
      ? sinceBaseline(drift, source.name)
      : predicateOf(drift, location?.file ?? declarerOf(source));
  return {
    id,
    rule: 'drift',
    severity: change === 'undeclared' && source.type !== 'baseline' ? 'info' : 'warning',
    object,
    message: `${nameWithKind(object)} ${predicate}`,
    ...defined({ field, declared, live, managers: field === undefined ? undefined : managers, audit, since, location }),
  };
}

function byWhom({ managers, audit }: FieldDifference): string {
  return managers.length > 0 || audit ? ` by ${writtenBy(managers, audit)}` : '';
}

function predicateOf(drift: FieldDifference, declarer: string): string {
  const { change, field = '', declared, live, audit } = drift;
  const by = byWhom(drift);
  const value = (lead: string, json: Json | undefined): string => (json === undefined ? '' : `${lead}${quote(json)}`);
  switch (change) {
    case 'absent':
      return `${audit ? `was deleted${by}` : 'does not exist'}, but ${declarer} declares it`;
    case 'undeclared':
      return `${audit ? `was created${by}` : 'is'} in a declared namespace, but no manifest declares it`;
    case 'changed':
      return declared === undefined
        ? `has ${field} changed${by} from what ${declarer} declares`
        : `has ${field}${live === undefined ? '' : ` set to ${quote(live, declared)}`}${by}, but ${declarer} declares ${quote(declared, live)}`;
    case 'removed':
      return `lacks ${field}, which ${declarer} declares${value(' as ', declared)}${by && `; it was removed${by}`}`;
    case 'added':
      return `has ${field}${typeof live === 'object' ? ' added' : value(' set to ', live) || ' added'}${by}, which ${declarer} does not declare`;
    case 'edited':
      return `has a hand edit${by}: ${field}${value(' is ', live)}`;
  }
}

function sinceBaseline(drift: FieldDifference, name: string): string {
  const { change, field = '', declared, live } = drift;
  const by = byWhom(drift);
  const since = `since baseline ${name}`;
  if (change === 'absent') return `was deleted${by} ${since}`;
  if (change === 'undeclared') return `was created${by} ${since}`;
  const was = declared === undefined ? '' : `, where it was ${quote(declared, live)}`;
  if (change === 'removed') return `has lost ${field} ${since}${was}${by && `; it was removed${by}`}`;
  const isQuoted = live !== undefined && (change === 'changed' || typeof live !== 'object');
  return `has ${field} ${isQuoted ? `set to ${quote(live, declared)}` : change}${by} ${since}${was}`;
}

function declarerOf(source: DeclarationSource): string {
  if (source.type === 'file') return source.file;
  if (source.type !== 'helm') return 'the last-applied annotation';
  const status = source.status === 'deployed' ? '' : `, ${source.status}`;
  return `Helm release ${source.release} (revision ${source.revision}${status})`;
}

function quote(value: Json, other?: Json): string {
  return excerpt(JSON.stringify(value), other === undefined ? '' : JSON.stringify(other), LONGEST_QUOTE - 1);
}

function defined<T extends object>(record: T): Partial<T> {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as Partial<T>;
}
