import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { compareText, counted, listed } from '@/lib/k8s/text';
import { aside, strong, type Inline } from './document';

/** "shop/web". */
export function placedName(id: ObjectId): string {
  const { namespace, name } = parseId(id);
  return namespace === null ? name : `${namespace}/${name}`;
}

/** An object's name, with its kind below. */
export function objectCell(id: ObjectId): Inline[] {
  return [strong(placedName(id)), ...aside(parseId(id).kind)];
}

/** "3 Deployments, 2 Services and 14 others": the largest groups, and the sum of the rest. */
export function kindCounts(counts: readonly (readonly [kind: string, count: number])[], most = 4): string {
  const sorted = counts.toSorted((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
  const shown = sorted.length > most ? sorted.slice(0, most - 1) : sorted;
  const rest = sorted.slice(shown.length).reduce((sum, [, count]) => sum + count, 0);
  return listed(
    [...shown.map(([kind, count]) => counted(count, kind)), ...(rest > 0 ? [counted(rest, 'other')] : [])],
    most,
  );
}
