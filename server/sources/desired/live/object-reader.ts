// Reads what the graph does not hold: a Secret's values, and the objects outside the namespaces of `-n`.
import { Field } from '@/lib/k8s/field';
import { apiGroupOf, parseId, splitKindKey, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import type { Graph } from '@/lib/store/graph';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { statusOf } from '@/server/sources/cluster/connect/errors';
import { apiVersionOf, pathOf, type Resource } from '@/server/sources/cluster/watch/resource';

/** Its objects are not redacted. It rejects where it may not or cannot read. */
export type ObjectReader = {
  /** Undefined if the object is provably absent. */
  get(id: ObjectId): Promise<KubeObject | undefined>;
  /** In all namespaces for null. */
  list(kind: KindKey, namespace: string | null): Promise<KubeObject[]>;
};

const PAGE_SIZE = 250;

export function apiReader(api: ClusterClient, graph: Graph, signal: AbortSignal): ObjectReader {
  const resourceOf = (key: KindKey): Resource | undefined => {
    const info = graph.coverage.resourceOf(key);
    return info && { key, group: apiGroupOf(key), kind: splitKindKey(key).kind, watchable: false, info };
  };
  return {
    async get(id) {
      const { kindKey, namespace, name } = parseId(id);
      const resource = resourceOf(kindKey);
      if (resource === undefined) throw new Error(`${kindKey} is not served`);
      try {
        return (await api.json(`${pathOf(resource, namespace)}/${encodeURIComponent(name)}`, { signal })) as KubeObject;
      } catch (error) {
        if (statusOf(error) === 404) return undefined;
        throw error;
      }
    },
    async list(kind, namespace) {
      const resource = resourceOf(kind);
      const objects: KubeObject[] = [];
      for (let next: string | undefined = ''; resource && next !== undefined;) {
        const query = new URLSearchParams({ limit: String(PAGE_SIZE), continue: next }).toString();
        const page: Json = await api.json(`${pathOf(resource, namespace)}?${query}`, { signal });
        const type = { apiVersion: apiVersionOf(resource), kind: resource.kind };
        objects.push(...new Field(page).itemsAt('items').map(({ value }) => ({ ...(value as KubeObject), ...type })));
        next = new Field(page).get('metadata', 'continue').string;
      }
      return objects;
    },
  };
}
