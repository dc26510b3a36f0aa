import { CLUSTER_SCOPE, type ObjectId } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import { ANY, type Input } from '@/lib/query/inputs';
import { isSame } from '@/lib/query/is-same';
import * as input from './inputs';
import type { GraphChange } from './plugin';
import type { ReferenceIndex } from './reference-index';
import { wiringOf } from './wiring';

type Invalidate = (input: Input, group?: string, key?: string) => void;

/** Invalidates the inputs that a change affects. */
export function invalidateFor(change: GraphChange, references: ReferenceIndex, invalidate: Invalidate): void {
  if (change.type === 'object') invalidateObject(change, references, invalidate);
  else if (change.type === 'input') for (const id of change.ids) invalidate(change.input, input.groupOf(id), id);
  else if (change.type === 'coverage') invalidate(input.COVERAGE, change.kind);
  else invalidate(change.type === 'schema' ? input.SCHEMAS : input.SOURCE);
}

function invalidateObject(
  { id, before, after }: { id: ObjectId; before?: Summary; after?: Summary },
  references: ReferenceIndex,
  invalidate: Invalidate,
): void {
  const { kindKey, namespace } = (after ?? before) as Summary;
  const group = namespace ?? CLUSTER_SCOPE;
  invalidate(input.BODY, group, id);
  if (before === after) return;
  invalidate(input.SUMMARY, group, id);
  invalidate(input.LIST, group, kindKey);
  invalidate(input.KIND, kindKey);
  if (before && after && isSame(wiringOf(before), wiringOf(after))) return;
  invalidate(input.WIRING, group, id);
  for (const summary of [before, after]) {
    if (summary === undefined) continue;
    for (const named of references.namedBy(summary)) invalidate(input.NAMED_BY, input.groupOf(named), named);
    for (const each of summary.references) {
      if (!('id' in each)) invalidate(input.SELECTORS, each.namespace ?? ANY, each.kind);
    }
  }
  if (references.crossNamespace.has(id)) invalidate(input.CROSS_NAMESPACE);
}
