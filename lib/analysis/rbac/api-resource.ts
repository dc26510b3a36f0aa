import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Field } from '@/lib/k8s/field';
import { apiGroupOf, CLUSTER_SCOPE, splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { CRD } from '@/lib/k8s/kind-keys';
import { pluralOf } from '@/lib/k8s/text';
import { KNOWN_KINDS } from '@/lib/kinds/catalog';
import type { Summary } from '@/lib/kinds/definition';

/** A kind as RBAC names it. The core group is the empty string. */
export type ApiResource = {
  group: string;
  resource: string;
  namespaced: boolean;
  /** The kind is unknown to discovery, CRDs and Driftmap, so its plural is guessed. */
  inferred?: true;
};

export function crdOf({ topology }: ClusterView, kind: KindKey): Summary | undefined {
  return topology.list(CRD, null).find(({ facts }) => facts.defines?.kind === kind);
}

export function apiResourceOf(db: ClusterView, key: KindKey): ApiResource {
  const { topology } = db;
  const { kind } = splitKindKey(key);
  const group = apiGroupOf(key);
  const served = topology.resourceOf(key);
  if (served) return { group, resource: served.plural, namespaced: served.namespaced };

  const crd = crdOf(db, key);
  const spec = new Field(crd && topology.body(crd.id)).get('spec');
  const defined = spec.get('names', 'plural').string;
  if (defined !== undefined) return { group, resource: defined, namespaced: spec.get('scope').string !== 'Cluster' };

  const known = KNOWN_KINDS.find((definition) => definition.key === key);
  const resource = known?.plural ?? pluralOf(kind.toLowerCase());
  if (known) return { group, resource, namespaced: known.namespaced };
  return { group, resource, namespaced: !db.countsIn(CLUSTER_SCOPE)?.has(key), inferred: true };
}

/** The namespaces whose RoleBindings apply to a request. For an ordinary namespaced resource, that is `wanted`. */
export function namespacesFor<Wanted>(
  { group, resource, namespaced }: ApiResource,
  { verb, name }: { verb: string; name?: string },
  wanted: Wanted,
): Wanted | string[] {
  // The API server authorizes a request for one Namespace as if it were inside that namespace.
  if (group === '' && resource === 'namespaces') {
    if (['list', 'watch', 'create', 'deletecollection'].includes(verb)) return [];
    return name === undefined ? wanted : [name];
  }
  // Binding a ClusterRole, or using a pod policy, is checked in the namespace where it is done.
  return namespaced || verb === 'bind' || verb === 'use' ? wanted : [];
}
