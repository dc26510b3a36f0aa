import { objectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { Incarnation } from '@/lib/k8s/scope';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';

/**
 * Identifies the current instance of a namespace. If Namespaces cannot be listed, the creation time is that of its
 * oldest object, usually the `default` ServiceAccount. That estimate is never too early, so it can only hide more.
 */
export function incarnationOf(topology: Topology, name: string): Incarnation {
  const isCurrent = ({ kindKey, namespace }: Summary): boolean =>
    topology.coverageOf(kindKey, namespace)?.status !== 'stale';
  const own = topology.get(objectId(NAMESPACE, null, name));
  if (own && isCurrent(own)) return { uid: own.uid, createdAt: own.createdAt ?? 0 };
  const objects = topology.everythingIn(name).filter(isCurrent);
  return { createdAt: objects.reduce((oldest, { createdAt = Infinity }) => Math.min(oldest, createdAt), Infinity) };
}
