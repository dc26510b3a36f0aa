// Builds the JSON patch that restores units (see units.ts). Every kind accepts a JSON patch, and it is atomic.
import { diffArrays } from 'diff';
import type { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';
import { listAt, pairItems } from '@/lib/analysis/drift/compare/lists';
import { groupBy } from '@/lib/k8s/collections';
import { deepEqual, isRecord, own, type Json } from '@/lib/k8s/json';
import { holdsDigest, REDACTED } from '@/lib/k8s/redaction';
import { isItemSwap } from './units';

export type Operation = { op: 'test' | 'add' | 'replace' | 'remove'; path: string; value?: Json };

/** Whether the value holds a digest, or the mask that replaces one in a dump from Driftmap's own API. */
export function holdsMask(value: Json | undefined): boolean {
  return holdsDigest(value) || JSON.stringify(value ?? null).includes(REDACTED);
}

/** Whether restoring the unit would write, overwrite or drop a masked value. */
export function touchesMask(unit: FieldCursor): boolean {
  return holdsMask([...guardsOf(unit), ...operationsAt(unit)]);
}

/**
 * Units must not be nested. `test` operations come first, so a stale patch fails instead of changing the wrong item.
 */
export function patchOf(units: readonly FieldCursor[]): Operation[] {
  const guards = new Map(units.flatMap(guardsOf).map((guard) => [guard.path, guard]));
  const swaps = [...groupBy(units.filter(isItemSwap), ({ parent }) => parent?.field).values()];
  return [
    ...guards.values(),
    ...units.filter((unit) => !isItemSwap(unit)).flatMap(operationsAt),
    // Inner lists are patched first, while the indexes of the outer lists are still valid.
    ...swaps.sort(([a], [b]) => b.lineage.length - a.lineage.length).flatMap(swapItems),
  ];
}

function guardsOf(place: FieldCursor): Operation[] {
  return place.lineage.flatMap((item): Operation[] => {
    const { step, live } = item;
    if (typeof step !== 'object' || live === undefined) return [];
    if (!isRecord(live)) return [{ op: 'test', path: pointerOf(item), value: live }];
    return Object.keys(step.key ?? {})
      .map((key) => item.child(key))
      .flatMap((key) => (key.live === undefined ? [] : [{ op: 'test', path: pointerOf(key), value: key.live }]));
  });
}

function operationsAt(place: FieldCursor): Operation[] {
  const { live, declared } = place;
  const path = pointerOf(place);
  if (holdsMask(live) || holdsMask(declared)) return leastChange(path, live, declared);
  if (declared !== undefined) return [{ op: live === undefined ? 'add' : 'replace', path, value: declared }];
  // The server would refill `serviceAccountName` from the deprecated `serviceAccount`.
  const hasAlias = place.step === 'serviceAccountName' && place.parent?.schema.field('containers').isList;
  const alias: Operation[] = hasAlias ? [{ op: 'add', path: path.replace(/Name$/, ''), value: '' }] : [];
  return [{ op: 'remove', path }, ...alias];
}

/**
 * Skips equal values, such as a masked `--password=…` beside an edited argument. Each replaced value gets a `test`
 * operation, which is also how `touchesMask` detects that a masked value would be lost.
 */
export function leastChange(path: string, live: Json | undefined, declared: Json | undefined): Operation[] {
  if (deepEqual(live, declared)) return [];
  if (live === undefined) return [{ op: 'add', path, value: declared }];
  if (Array.isArray(live) && Array.isArray(declared)) return leastListChange(path, live, declared);
  if (isRecord(live) && isRecord(declared)) {
    return Object.keys({ ...live, ...declared }).flatMap((key) =>
      leastChange(`${path}/${escaped(key)}`, own(live, key) ?? undefined, own(declared, key) ?? undefined),
    );
  }
  const write: Operation = declared === undefined ? { op: 'remove', path } : { op: 'replace', path, value: declared };
  return [{ op: 'test', path, value: live }, write];
}

function leastListChange(path: string, live: Json[], declared: Json[]): Operation[] {
  const operations: Operation[] = [];
  let index = 0;
  let surplus: Json[] = [];
  const dropSurplus = (): void => {
    operations.push(...surplus.flatMap((item) => leastChange(`${path}/${index}`, item, undefined)));
    surplus = [];
  };
  for (const { added, removed, value: items } of diffArrays(live, declared, { comparator: deepEqual })) {
    if (removed) surplus = [...items];
    else if (added)
      for (const item of items) operations.push(...leastChange(`${path}/${index++}`, surplus.shift(), item));
    else {
      dropSurplus();
      index += items.length;
    }
  }
  dropSurplus();
  return operations;
}

/** Removes and inserts items of one list. An item goes behind its declared predecessor, since order matters in `env`. */
function swapItems(items: readonly [FieldCursor, ...FieldCursor[]]): Operation[] {
  const list = items[0].parent ?? items[0];
  const path = pointerOf(list);
  const declaredAt = new Map(pairItems(list, () => true).map((item) => [stepOf(item).liveIndex, stepOf(item)]));
  /** The declared index of each list item, after the operations so far. */
  const order = listAt(list.live).map((_, index) => declaredAt.get(index)?.declaredIndex ?? Infinity);
  // A removal already tests its item's key, so only pure insertions need the length guard.
  const operations = items.some(({ live }) => live !== undefined) ? [] : lengthGuard(path, order.length);
  for (const index of items.flatMap((item) => stepOf(item).liveIndex ?? []).sort((a, b) => b - a)) {
    order.splice(index, 1);
    operations.push({ op: 'remove', path: `${path}/${index}` });
  }
  for (const item of items.filter(({ live }) => live === undefined)) {
    const { declaredIndex = 0 } = stepOf(item);
    const index = order.findLastIndex((other) => other < declaredIndex) + 1;
    order.splice(index, 0, declaredIndex);
    operations.push({ op: 'add', path: `${path}/${index}`, value: item.declared });
  }
  return operations;
}

/** JSON patch cannot test a length, so a marker is appended and tested. Without it, a second run would insert twice. */
function lengthGuard(path: string, length: number): Operation[] {
  return [
    { op: 'add', path: `${path}/-`, value: 'end' },
    { op: 'test', path: `${path}/${length}`, value: 'end' },
    { op: 'remove', path: `${path}/${length}` },
  ];
}

function stepOf({ step }: FieldCursor): { declaredIndex?: number; liveIndex?: number } {
  return typeof step === 'object' ? step : {};
}

function pointerOf({ parent, step }: FieldCursor): string {
  if (parent === undefined || step === undefined) return '';
  return `${pointerOf(parent)}/${typeof step === 'string' ? escaped(step) : (step.liveIndex ?? '-')}`;
}

function escaped(key: string): string {
  return key.replaceAll('~', '~0').replaceAll('/', '~1');
}
