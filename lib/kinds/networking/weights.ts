import type { Field } from '@/lib/k8s/field';

/** A backend's share of its rule's traffic, "90%". Weights are relative, and a lone backend needs no figure. */
export function shareOf(backend: Field, siblings: Field[], defaultWeight: number): string | undefined {
  if (siblings.length < 2) return undefined;
  const weightOf = (each: Field): number => each.get('weight').number ?? defaultWeight;
  const total = siblings.reduce((sum, each) => sum + weightOf(each), 0);
  return `${total === 0 ? 0 : Number(((100 * weightOf(backend)) / total).toPrecision(3))}%`;
}
