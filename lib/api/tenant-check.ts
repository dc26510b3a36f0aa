import { CLUSTER_SCOPE } from '@/lib/k8s/identity';

/** `name` is the tenant's namespace, and part of each of its objects' names. `neighbour` is the other tenant. */
export type Tenant = { name: string; pod: string; ip: string; neighbour: string };

/** How the isolation test asks an operation about one tenant, to look for that tenant's names in another's answers. */
export type TenantCheck = {
  /** URL queries that could reveal the tenant. `since` is a time before the tenant's last changes. */
  queries(tenant: Tenant, since: string): string[];
  /** Why not even the owner finds a name in the answers. Such an operation needs a test of its own. */
  nameless?: string;
  /** The operation has no answer for a past time. */
  liveOnly?: true;
};

/** The tenant's objects, and cluster-scoped ones that both tenants may see and that lead to them. */
export function tenantIds({ name, pod }: Tenant): string[] {
  const own = (kind: string, ...names: string[]): string[] => names.map((each) => `${kind}/${name}/${name}-${each}`);
  return [
    ...own('apps/Deployment', 'web', 'sick'),
    `core/Pod/${name}/${pod}`,
    ...own('core/ConfigMap', 'settings', 'doomed', 'only-desired', 'only-in-helm'),
    ...own('core/ServiceAccount', 'robot'),
    `core/Namespace/_/${name}`,
    'core/Node/_/node-1',
    'rbac.authorization.k8s.io/ClusterRole/_/view',
    'rbac.authorization.k8s.io/Group/_/system:authenticated',
  ];
}

export const byId = (tenant: Tenant): string[] => tenantIds(tenant).map((id) => `id=${id}`);
export const byNamespace = ({ name }: Tenant): string[] => ['', `namespace=${name}`, `namespace=${CLUSTER_SCOPE}`];
export const alsoWithBaseline = (query: string): string[] => [query, `${query}&baseline=start`];
