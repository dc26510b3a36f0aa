import { firstLine, type Lines, type Origin } from '@/lib/k8s/declaration';
import { own } from '@/lib/k8s/json';
import type { FieldCursor } from './compare/field-cursor';

/** Where a built field is written. An added field has the place of the nearest thing above it that is declared. */
export function originOf(origins: readonly Origin[], place: FieldCursor): { file: string; line: number } | undefined {
  const steps = place.lineage
    .filter(({ declared }) => declared !== undefined)
    .map(({ step }) => String(typeof step === 'object' ? step.declaredIndex : step));
  for (const { file, lines } of origins) {
    const found = steps.reduce<Lines | undefined>(
      (outer, step) => (Array.isArray(outer) ? own(outer[1], step) : undefined),
      lines,
    );
    if (found !== undefined) return { file, line: firstLine(found) };
  }
  return undefined;
}
