// What one write did, in the terms that the detectors need.
import { storedFieldChanges, type FieldChange } from '@/lib/k8s/changes/field-changes';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { Ownership } from '@/lib/k8s/managed-fields';
import { maskDigests, maskDigestsIn } from '@/lib/k8s/redaction';
import type { Step } from './loop';

const LONGEST_VALUE = 60;
const LEAD_IN = 16;

/** Fields that only mirror another change, or that hold a leader election lock. */
const ECHO =
  /observedGeneration$|"(deployment\.kubernetes\.io\/[\w-]+|control-plane\.alpha\.kubernetes\.io\/leader)"]$/;

/** A field's change. `from` and `to` are hashes, so values can be compared without being stored. */
export type Flip = Step & { from: number; to: number };

export const ABSENT = 0;

/** The values keep their digests, since all credentials would otherwise look the same. `excerpt` masks them. */
export function changesBetween(before: KubeObject, after: KubeObject): FieldChange[] {
  return storedFieldChanges(before, after)
    .filter(({ field }) => !ECHO.test(field))
    .map((change) => ({ ...change, field: maskDigestsIn(change.field) }));
}

/** Whether several managers write the status. A status with one writer goes back and forth by design. */
export function sharesStatus(before: KubeObject, after: KubeObject): boolean {
  const writers = [before, after].flatMap((object) => Ownership.of(object).field('status', false).writers);
  return writers.some(({ manager }) => manager !== writers[0]?.manager);
}

/** Undefined where the two values cannot be told apart. */
export function flipOf(change: FieldChange, after: KubeObject, at: number): Flip | undefined {
  const { field, managers = [] } = change;
  const from = fingerprint(change.before);
  const to = fingerprint(change.after);
  if (from === to) return undefined;
  const manager = managers.length === 1 ? managers[0] : undefined;
  const subresource = field === 'spec.replicas' ? replicasSubresource(after, manager) : undefined;
  return { at, from, to, value: excerpt(change.after, change.before), manager, subresource };
}

function replicasSubresource(object: KubeObject, manager: string | undefined): string | undefined {
  const { writers } = Ownership.of(object).field('spec', false).field('replicas');
  return writers.find((writer) => writer.manager === manager)?.subresource;
}

/** FNV-1a, truncated to a small integer that V8 stores without allocating. */
export function fingerprint(value: Json | undefined): number {
  if (value === undefined) return ABSENT;
  const text = JSON.stringify(value);
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 2 || 1;
}

/** A short value in full, or the part of a long value that differs from the other value. */
export function excerpt(stored: Json | undefined, storedOther?: Json): Json | undefined {
  const [value, other] = [stored, storedOther].map((each) => each && maskDigests(each));
  const textOf = (each: Json | undefined = ''): string => (typeof each === 'string' ? each : JSON.stringify(each));
  const [text, otherText] = [textOf(value), textOf(other)];
  if (text.length <= LONGEST_VALUE) return value;
  let shared = 0;
  while (shared < text.length && text[shared] === otherText[shared]) shared++;
  const start = Math.max(0, shared - LEAD_IN);
  const end = start + LONGEST_VALUE;
  // Copies the characters, since a V8 string slice would keep the whole text in memory.
  return [start > 0 ? '…' : '', ...text.slice(start, end).split(''), end < text.length ? '…' : ''].join('');
}
