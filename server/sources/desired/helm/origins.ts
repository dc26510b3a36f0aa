// Helm says which template an object came from. A field's line is looked for there, and followed to a values file.
import type { Lines, Origin } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, type Json } from '@/lib/k8s/json';
import type { Steps } from '@/server/platform/text/line-finder';
import {
  DEEPEST_LINE,
  entriesOf,
  isLeaf,
  joinedByFile,
  linesTo,
  valueAt,
  type Written,
} from '@/server/sources/desired/render/written';
import { ANY_ITEM, valuePathsByRow } from './value-paths';

/** A path in the values that a template reads, and how many steps the field lies below that point in the template. */
type Reference = { path: Steps; depth: number };

const KEY_LINE = /^(\s*(?:- )?)["']?([\w./-]+)["']?:(?:\s|$)/;

/** `values` are in order of precedence, highest first. The template is the last origin. */
export function chartOrigins(
  object: KubeObject,
  template: { file: string; text: string },
  values: readonly Written[],
): Origin[] {
  const rows = template.text.split(/\r?\n/).map((text) => {
    const [, lead, key] = KEY_LINE.exec(text) ?? [];
    return { text, key, indent: lead?.length ?? 0 };
  });
  const paths = valuePathsByRow(template.text);
  const fromValues: Origin[] = [];

  /** The rows with a key that are nested under this row. */
  const blockOf = (row: number): number[] => {
    const block: number[] = [];
    for (let index = row + 1; index < rows.length; index++) {
      const { key, indent = 0 } = rows[index] ?? {};
      if (key !== undefined && indent <= (rows[row]?.indent ?? 0)) break;
      block.push(index);
    }
    return block;
  };
  const referencesIn = (indexes: readonly number[], depth: number): Reference[] =>
    indexes.flatMap((index) => (paths.get(index) ?? []).map((path) => ({ path, depth })));

  const visit = (
    value: Json | undefined,
    steps: Steps,
    row: number,
    block: readonly number[],
    outer: readonly Reference[],
  ): Lines => {
    if (isLeaf(value) || steps.length >= DEEPEST_LINE) {
      const setter = setterOf(value, steps, outer, values);
      if (setter) fromValues.push({ file: setter.file, lines: linesTo(steps, setter.line) });
      return row + 1;
    }
    const keyed = block.filter((index) => rows[index]?.key !== undefined);
    const indent = keyed.reduce((least, index) => Math.min(least, rows[index]?.indent ?? 0), Infinity);
    const children = entriesOf(value).map(([step, item]) => {
      const inner = [...steps, step];
      if (typeof step === 'number') {
        // A list item starts at the row with its name, if the template has the name as a literal.
        const name = new Field(item).get('name').string;
        const start = block.findIndex(
          (index) => rows[index]?.text.trim().replaceAll('"', '') === `- name: ${name ?? '\0'}`,
        );
        return [step, visit(item, inner, block[start] ?? row, block.slice(Math.max(0, start)), outer)] as const;
      }
      const found = keyed.find((index) => rows[index]?.key === step && rows[index].indent === indent);
      if (found === undefined) return [step, visit(item, inner, row, [], outer)] as const;
      const below = blockOf(found);
      const actions = below.filter((index) => rows[index]?.key === undefined);
      // `with` comes on the row before the key.
      const before = /\{\{-?\s*with\b/.test(rows[found - 1]?.text ?? '') ? [found - 1] : [];
      const own = referencesIn([found, ...before, ...actions], inner.length);
      return [step, visit(item, inner, found, below, isLeaf(item) ? own : [...own, ...outer])] as const;
    });
    return [row + 1, Object.fromEntries(children)];
  };

  const kind = Math.max(
    0,
    rows.findIndex(({ text }) => text.trim() === `kind: ${object.kind}`),
  );
  const start = rows.findLastIndex(({ text }, index) => index < kind && text.startsWith('---')) + 1;
  const lines = visit(object, [], kind, [...rows.keys()].slice(start), []);
  return [...joinedByFile(fromValues), { file: template.file, lines }];
}

/** The highest-precedence values that set the field, or a part of it such as an image's tag. */
function setterOf(
  value: Json | undefined,
  steps: Steps,
  references: readonly Reference[],
  values: readonly Written[],
): { file: string; line: number } | undefined {
  for (const written of values) {
    // Search backwards, so that an image points at its tag, which changes more often than its repository.
    for (const { path, depth } of references.toReversed()) {
      const places = placesOf([...path, ...steps.slice(depth)], written.value);
      const isPart = (given: Json | undefined): boolean => {
        const text = typeof given === 'object' || given === undefined ? '' : String(given);
        return text !== '' && typeof value !== 'object' && String(value).includes(text);
      };
      const place =
        places.find((each) => deepEqual(valueAt(written.value, each), value)) ??
        places.find((each) => isPart(valueAt(written.value, each)));
      if (place) return { file: written.file, line: written.lineOf(place) };
    }
  }
  return undefined;
}

/** The places in the values that a path leads to. */
function placesOf([step, ...rest]: Steps, values: Json | undefined): Steps[] {
  if (values === undefined) return [];
  if (step === undefined) return [[]];
  const keys = step === ANY_ITEM ? entriesOf(values).map(([key]) => key) : [step];
  return keys.flatMap((key) => placesOf(rest, valueAt(values, [key])).map((place) => [key, ...place]));
}
