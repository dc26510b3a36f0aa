import { Field } from '@/lib/k8s/field';
import { kindKey, kindKeyOf, type KindKey, type KubeObject } from '@/lib/k8s/identity';
import { CRD } from '@/lib/k8s/kind-keys';
import type { KindCatalog } from '@/lib/kinds/catalog';

/** The cluster-scoped kinds, according to the CRDs among the objects, else the catalog, else the dumped objects. */
export function clusterScopedKinds(objects: readonly KubeObject[], catalog: KindCatalog): Set<KindKey> {
  const shown = new Map<KindKey, boolean>();
  const defined = new Map<KindKey, boolean>();
  for (const object of objects) {
    const kind = kindKeyOf(object.apiVersion, object.kind);
    const { uid, resourceVersion, namespace } = object.metadata;
    if (uid ?? resourceVersion) shown.set(kind, namespace !== undefined || shown.get(kind) === true);
    if (kind !== CRD) continue;
    const spec = new Field(object).get('spec');
    const [name, scope] = [spec.get('names', 'kind').string, spec.get('scope').string];
    if (name && scope) defined.set(kindKey(spec.get('group').string, name), scope !== 'Cluster');
  }
  const known = catalog.definitions.filter(({ implied }) => !implied);
  const isNamespaced = new Map([
    ...shown,
    ...known.map(({ key, namespaced }) => [key, namespaced] as const),
    ...defined,
  ]);
  return new Set([...isNamespaced].flatMap(([kind, namespaced]) => (namespaced ? [] : [kind])));
}

/**
 * Sets the namespace as the API server would: none for a cluster-scoped object, and the default where one is missing.
 */
export function placed(object: KubeObject, clusterScoped: ReadonlySet<KindKey>, defaultNamespace: string): KubeObject {
  const { namespace, ...rest } = object.metadata;
  if (clusterScoped.has(kindKeyOf(object.apiVersion, object.kind))) return { ...object, metadata: rest };
  return namespace ? object : { ...object, metadata: { ...rest, namespace: defaultNamespace } };
}
