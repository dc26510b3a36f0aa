import { Field } from '@/lib/k8s/field';
import { isRecord, type Json } from '@/lib/k8s/json';
import type { KindDefinition } from '@/lib/kinds/definition';
import { genericHealth } from '@/lib/kinds/generic-health/generic';

/** `core.solo.io.Status.State`, which older versions write by number. */
const STATE_NAMES = ['Pending', 'Accepted', 'Rejected', 'Warning'];

function withStateNames(value: Json | undefined): Json | undefined {
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [
      key,
      key === 'state' && typeof member === 'number' ? STATE_NAMES[member] : withStateNames(member),
    ]),
  );
}

export function glooKind(base: KindDefinition): KindDefinition {
  return {
    ...base,
    category: 'networking',
    uncategorized: undefined,
    health: (object) => genericHealth(new Field(withStateNames(object.value))),
  };
}
