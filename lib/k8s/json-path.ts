// The part of kubectl's JSONPath that CRDs use in their printer columns. `[]` is short for `[*]`, and `[?(!@.key)]` tests for absence.
import type { Field } from './field';

type Step = (field: Field) => Field[];

const QUOTED = String.raw`"[^"]*"|'[^']*'`;
const STEP = String.raw`\.?((?:\\.|[^.[\]\\])+)|\.?\[((?:${QUOTED}|[^\]"'])*)\]`;
const FILTER = /^\?\( *(!?)@\.([\w.-]+) *(?:([=!]=) *(.+?))? *\)$/;

/** A reader of the values at a path such as `.status.conditions[?(@.type=="Ready")].status`. Other syntax finds nothing. */
export function compileJsonPath(text: string): (object: Field) => Field[] {
  const path = text.trim().replace(/^\$/, '');
  const tokens = [...path.matchAll(new RegExp(STEP, 'gy'))];
  if (path === '' || tokens.map(([token]) => token).join('') !== path) return () => [];
  const steps = tokens.map(([, key, subscript = '']) => (key ? keyStep(key) : subscriptStep(subscript.trim())));
  return (object) => steps.reduce((fields, step) => fields.flatMap(step).filter(({ exists }) => exists), [object]);
}

function keyStep(escaped: string): Step {
  if (escaped === '*') return (field) => field.keys.map((key) => field.get(key));
  const key = escaped.replace(/\\(.)/g, '$1');
  return (field) => [field.get(key)];
}

function subscriptStep(subscript: string): Step {
  if (subscript === '' || subscript === '*') return (field) => field.items();
  if (/^["']/.test(subscript)) return (field) => [field.get(unquoted(subscript).replaceAll('\\.', '.'))];
  if (/^-?\d+$/.test(subscript)) return (field) => [field.items().at(Number(subscript)) ?? []].flat();
  const [slice, start, end] = /^(-?\d*):(-?\d*)$/.exec(subscript) ?? [];
  if (slice) return (field) => field.items().slice(Number(start), end ? Number(end) : undefined);
  const [, not, member, operator, literal = ''] = FILTER.exec(subscript) ?? [];
  if (member === undefined) return () => [];
  const passes = (item: Field): boolean => {
    const { exists, value } = item.get(...member.split('.'));
    if (operator === undefined) return exists !== (not === '!');
    const isEqual = exists && typeof value !== 'object' && String(value) === unquoted(literal);
    return isEqual === (operator === '==');
  };
  // A filter on a value that is no list tests that value itself.
  return (field) => (Array.isArray(field.value) ? field.items() : [field]).filter(passes);
}

function unquoted(text: string): string {
  return text.replace(/^(["'])(.*)\1$/, '$2');
}
