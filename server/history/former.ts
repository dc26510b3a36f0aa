// Hides from a restricted viewer the objects of a namespace from before it was deleted and recreated.
import { isEventId } from '@/lib/k8s/events';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { EVENT } from '@/lib/k8s/kind-keys';
import { incarnationFor, type Scope } from '@/lib/k8s/scope';
import type { HistoryStore } from './history-store';
import { NEVER, type FormerItem, type Namespaces } from './protocol';

const NAMESPACES_PER_CALL = 16;

export async function formerItems(store: HistoryStore, scope: Scope, wanted?: Namespaces): Promise<FormerItem[]> {
  const asked = [...(scope.incarnations ?? [])].filter(([namespace]) => wanted?.includes(namespace) ?? true);
  const found: FormerItem[][] = [];
  while (asked.length > 0) found.push(await store.formerItems(asked.splice(0, NAMESPACES_PER_CALL)));
  const isClusterWide = ({ key, kind }: FormerItem): boolean =>
    scope.allows(kind, null) && (!isEventId(key) || scope.allows(EVENT, null));
  return found.flat().filter((item) => !isClusterWide(item));
}

/** Returns a test for whether a stored object belongs to a deleted instance of its namespace. */
export function formerTest(items: readonly FormerItem[]): (object: KubeObject) => boolean {
  const byKey = new Map(items.map((item) => [item.key, item]));
  return (object) => {
    const item = byKey.size > 0 ? byKey.get(idOf(object)) : undefined;
    return item !== undefined && (item.until === NEVER || item.uids.includes(object.metadata.uid ?? ''));
  };
}

/**
 * The scope without the namespaces created after `at`. This also hides the desired state for those names at that time.
 */
export function scopeAt(scope: Scope, at: number): Scope {
  const later = [...(scope.incarnations ?? [])].flatMap(([name, { createdAt }]) => (at < createdAt ? name : []));
  if (later.length === 0) return scope;
  return {
    ...scope,
    key: `${scope.key} before ${later.join()}`,
    allows: (kind, namespace) =>
      scope.allows(kind, namespace) && at >= (incarnationFor(scope, kind, namespace)?.createdAt ?? -Infinity),
  };
}
