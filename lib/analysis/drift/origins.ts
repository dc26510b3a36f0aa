import { firstLine, type Lines, type Origin } from '@/lib/k8s/declaration';
import { own } from '@/lib/k8s/json';
import type { FieldCursor } from './compare/field-cursor';

type Location = { file: string; line: number };

/**
 * Finds the file and line of a rendered field. A scalar is in the highest-precedence file that sets it. A map or list
 * is in the lowest, since patches only add to it. An added field gets its nearest declared ancestor's location.
 */
export function originOf(origins: readonly Origin[], place: FieldCursor): Location | undefined {
  const steps = declaredSteps(place);
  for (let depth = steps.length; depth >= 0; depth--) {
    const found = origins.flatMap(({ file, lines }) => {
      const inner = linesAt(lines, steps.slice(0, depth));
      return inner === undefined ? [] : { file, lines: inner };
    });
    const origin = found.find(({ lines }) => typeof lines === 'number') ?? found.at(-1);
    if (origin) return { file: origin.file, line: firstLine(origin.lines) };
  }
  return undefined;
}

/** Each file that sets this exact field, highest precedence first. */
export function declaringLines(origins: readonly Origin[], place: FieldCursor): Location[] {
  const steps = declaredSteps(place);
  return (place.declared === undefined ? [] : origins).flatMap(({ file, lines }) => {
    const inner = linesAt(lines, steps);
    return inner === undefined ? [] : { file, line: firstLine(inner) };
  });
}

/** The keys and indexes that lead to the field in the declaration, as far as it is declared. */
export function declaredSteps(place: FieldCursor): string[] {
  return place.lineage
    .filter(({ declared }) => declared !== undefined)
    .map(({ step }) => String(typeof step === 'object' ? step.declaredIndex : step));
}

/** The location of the object's own manifest. */
export function homeOf(origins: readonly Origin[] = []): Location | undefined {
  const base = origins.at(-1);
  return base && { file: base.file, line: firstLine(base.lines) };
}

function linesAt(lines: Lines, [first, ...rest]: readonly string[]): Lines | undefined {
  const below = (steps: readonly string[]): Lines | undefined =>
    steps.reduce<Lines | undefined>((outer, step) => (Array.isArray(outer) ? own(outer[1], step) : undefined), lines);
  if (first === undefined) return lines;
  // A Secret's `stringData` is compared as `data`.
  return below([first, ...rest]) ?? (first === 'data' ? below(['stringData', ...rest]) : undefined);
}
