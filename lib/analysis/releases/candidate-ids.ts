import { idOf, kindKeyOf, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { KindCatalog } from '@/lib/kinds/catalog';
import type { Topology } from '@/lib/store/topology';

/** The ids that a declared object may have. A custom kind's scope may not be known yet. */
export function candidateIdsOf(object: KubeObject, catalog: KindCatalog): ObjectId[] {
  const kind = kindKeyOf(object.apiVersion, object.kind);
  const [stated, clusterWide] = [idOf(object), objectId(kind, null, object.metadata.name)];
  const namespaced = catalog.find(kind)?.namespaced;
  if (namespaced === false || stated === clusterWide) return [clusterWide];
  return namespaced ? [stated] : [stated, clusterWide];
}

/** Picks the right candidate id: by API discovery, or else by where such an object exists. */
export function resolvedId(candidateIds: readonly ObjectId[], topology: Topology): ObjectId | undefined {
  const [stated, clusterWide] = candidateIds;
  if (clusterWide === undefined) return stated;
  const namespaced = topology.resourceOf(parseId(clusterWide).kindKey)?.namespaced ?? !topology.get(clusterWide);
  return namespaced ? stated : clusterWide;
}
