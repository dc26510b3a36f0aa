import { parseId, type ObjectId } from '@/lib/k8s/identity';

/** One end of a connection as a person would name it: `shop/deployment/web`. */
export function spell(id: ObjectId): string {
  const { namespace, kind, name } = parseId(id);
  return `${namespace ?? ''}/${kind.toLowerCase()}/${name}`;
}
