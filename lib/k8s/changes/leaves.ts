import { itemPath, keyPath } from '@/lib/k8s/field';
import { isRecord, type Json } from '@/lib/k8s/json';
import { Ownership } from '@/lib/k8s/managed-fields';

export type Leaf = { field: string; value: Json; ownership: Ownership };

/** Each scalar, empty value and list of scalars in a value, with its path below `field`. */
export function* leavesOf(value: Json | undefined, ownership = Ownership.of(undefined), field = ''): Generator<Leaf> {
  if (value === undefined || field === 'metadata.managedFields') return;
  if (Array.isArray(value) && value.some(isRecord)) {
    const keys = ownership.itemKeys ?? ['name'];
    for (const [index, item] of value.entries())
      yield* leavesOf(item, ownership.item(item), itemPath(field, item, index, keys));
  } else if (isRecord(value) && Object.keys(value).length > 0) {
    for (const [key, item] of Object.entries(value))
      yield* leavesOf(item, ownership.field(key, field !== ''), keyPath(field, key));
  } else yield { field, value, ownership };
}
