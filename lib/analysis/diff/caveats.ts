// What a comparison could not see, in sentences.
import { unique } from '@/lib/k8s/collections';
import { fullName, nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { REDACTED } from '@/lib/k8s/redaction';
import { counted, formatTime, listed } from '@/lib/k8s/text';
import type { Snapshot, SnapshotObject } from './snapshot';
import type { DiffSideInfo, DiffSource } from './types';

const MOST_NAMED = 6;
const TROUBLES = {
  syncing: 'is still listing',
  stale: 'has an outdated list of',
  unavailable: 'could not list',
} as const;

/** Labels a side by how it differs from the other side: "staging", or "prod (baseline friday)". */
export function labelled(side: DiffSource, other: DiffSource): DiffSideInfo {
  const timeOf = ({ baseline, at }: DiffSource): string =>
    baseline ? `(baseline ${baseline})` : at ? `at ${at}` : 'now';
  const place = [
    ...(side.source === other.source ? [] : [side.source]),
    ...(side.namespace === other.namespace ? [] : [side.namespace]),
  ].join('/');
  const name = place === '' ? (side.namespace ?? side.source) : place;
  const isTimeTold = timeOf(side) !== timeOf(other) && (place === '' || side.at !== undefined);
  return { ...side, label: isTimeTold ? `${name} ${timeOf(side)}` : name };
}

/** `unpaired` are the other side's objects that this one may or may not have. */
export function uncheckedOn(
  { sight, problems, info }: Snapshot,
  label: string,
  unpaired: readonly ObjectId[],
): string[] {
  const troubles = Object.entries(TROUBLES).flatMap(([status, trouble]) => {
    const kinds = sight.unlisted[status as keyof typeof TROUBLES];
    return kinds ? `The side "${label}" ${trouble} ${listed(kinds, MOST_NAMED)}.` : [];
  });
  const names = unpaired.map((id) => (info.namespace === undefined ? fullName(id) : nameWithKind(id)));
  const kinds = unique(unpaired.map((id) => parseId(id).kindKey)).length > 1 ? 'their kinds' : 'that kind';
  const unknown = `It is not known whether "${label}" has ${listed(names, MOST_NAMED)}, since it has no full list of ${kinds}.`;
  return [...problems, ...troubles, ...(names.length > 0 ? [unknown] : [])];
}

/** A forbidden kind is only a note, as in `check`, unless the other side has an object of that kind. */
export function forbiddenNotes(sides: readonly { snapshot: Snapshot; label: string }[]): string[] {
  const lists = sides.map(({ snapshot }) => snapshot.sight.unlisted.forbidden ?? []);
  const tell = (subject: string, kinds: readonly string[]): string[] =>
    kinds.length > 0 ? [`${subject} no full list of ${listed(kinds, MOST_NAMED)}.`] : [];
  const shared = unique(lists.flat()).filter((kind) => lists.every((list) => list.includes(kind)));
  return [
    ...tell('Both sides have', shared),
    ...sides.flatMap(({ label }, index) =>
      tell(`The side "${label}" has`, lists[index]?.filter((kind) => !shared.includes(kind)) ?? []),
    ),
  ];
}

export function maskingNotes(compared: readonly SnapshotObject[]): string[] {
  const count = compared.filter(({ body }) => JSON.stringify(body).includes(REDACTED)).length;
  const note = `Secrets are compared by key names, and masked credentials are not compared (${counted(count, 'object')}).`;
  return count > 0 ? [note] : [];
}

export function unwatchedProblem(source: string, at: number): string {
  return `${source} was not fully watched at ${formatTime(at) ?? ''}, so that side shows what was last known.`;
}
