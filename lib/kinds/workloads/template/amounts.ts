import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { parseQuantity } from '@/lib/k8s/quantity';
import { containersOf, isLongRunning } from './containers';

export type Side = 'requests' | 'limits';

export function amountIn(holder: Field, side: Side, resource: string): number | undefined {
  return parseQuantity(holder.get('resources', side, resource).value);
}

/** What a whole pod requests, or is limited to. Its init containers run one at a time, before the others. */
export function podAmount(spec: Field, side: Side, resource: string): number {
  const of = (holder: Field): number => amountIn(holder, side, resource) ?? 0;
  const containers = containersOf(spec);
  const together = containers.filter(isLongRunning).reduce((sum, { field }) => sum + of(field), 0);
  return Math.max(of(spec), together, ...containers.map(({ field }) => of(field)));
}

export function requestedResources(spec: Field): string[] {
  return unique(
    [spec, ...containersOf(spec).map(({ field }) => field)].flatMap((each) => each.get('resources', 'requests').keys),
  );
}
