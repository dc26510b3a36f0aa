// Reads what the graph does not hold: a Secret's values, and the objects outside the namespaces of `-n`.
import { Field } from '@/lib/k8s/field';
import { apiGroupOf, parseId, splitKindKey, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Graph } from '@/lib/store/graph';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { apiVersionOf, pathOf } from '@/server/sources/cluster/watch/resource';

/** Returns unredacted objects. Rejects if a read is forbidden or fails. */
export type ObjectReader = {
  /** Undefined if the object is provably absent. */
  get(id: ObjectId): Promise<KubeObject | undefined>;
  /** A null namespace means all namespaces. */
  list(kind: KindKey, namespace: string | null): Promise<KubeObject[]>;
};

const PAGE_SIZE = 250;

export function apiReader(api: ClusterClient, graph: Graph, signal: AbortSignal): ObjectReader {
  async function list(key: KindKey, namespace: string | null, fieldSelector = ''): Promise<KubeObject[]> {
    const info = graph.coverage.resourceOf(key);
    if (info === undefined) return [];
    const resource = { key, group: apiGroupOf(key), kind: splitKindKey(key).kind, watchable: false, info };
    const type = { apiVersion: apiVersionOf(resource), kind: resource.kind };
    const objects: KubeObject[] = [];
    for (let next: string | undefined = ''; next !== undefined;) {
      const query = new URLSearchParams({ limit: String(PAGE_SIZE), fieldSelector, continue: next }).toString();
      const page: Field = new Field(await api.json(`${pathOf(resource, namespace)}?${query}`, { signal }));
      objects.push(...page.itemsAt('items').map(({ value }) => ({ ...(value as KubeObject), ...type })));
      next = page.get('metadata', 'continue').string;
    }
    return objects;
  }
  return {
    list,
    // Uses `list`, since Driftmap's own role has no `get`.
    async get(id) {
      const { kindKey, namespace, name } = parseId(id);
      return (await list(kindKey, namespace, `metadata.name=${name}`)).find((object) => object.metadata.name === name);
    },
  };
}
