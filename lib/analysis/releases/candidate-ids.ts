import { idOf, kindKeyOf, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { KindCatalog } from '@/lib/kinds/catalog';
import type { Topology } from '@/lib/store/topology';

/** Where a declared object may live. Whether a custom kind has namespaces may be learnt only later. */
export function candidateIdsOf(object: KubeObject, catalog: KindCatalog): ObjectId[] {
  const kind = kindKeyOf(object.apiVersion, object.kind);
  const [stated, clusterWide] = [idOf(object), objectId(kind, null, object.metadata.name)];
  const namespaced = catalog.find(kind)?.namespaced;
  if (namespaced === false || stated === clusterWide) return [clusterWide];
  return namespaced ? [stated] : [stated, clusterWide];
}

/** The one of its homes that is meant: by discovery, else by where such an object is. */
export function resolvedId(candidateIds: readonly ObjectId[], topology: Topology): ObjectId | undefined {
  const [stated, clusterWide] = candidateIds;
  if (clusterWide === undefined) return stated;
  const namespaced = topology.resourceOf(parseId(clusterWide).kindKey)?.namespaced ?? !topology.get(clusterWide);
  return namespaced ? stated : clusterWide;
}
