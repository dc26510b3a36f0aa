import { CLUSTER_SCOPE } from '@/lib/k8s/identity';

/** `name` is the tenant's namespace, and part of each of its objects' names. `neighbour` is the other tenant. */
export type Tenant = { name: string; pod: string; ip: string; neighbour: string };

/**
 * How the tenant isolation test calls an operation, to check that one tenant's names never appear in another's answers.
 */
export type TenantCheck = {
  /** URL queries that could reveal the tenant. `since` is a time before the tenant's last changes. */
  queries(tenant: Tenant, since: string): string[];
  /** Why the answers hold no names even for the tenant itself. Such an operation needs its own isolation test. */
  nameless?: string;
  /** The operation has no answer for a past time. */
  liveOnly?: true;
};

/** The tenant's objects, and the cluster-scoped objects that link to them and that both tenants may see. */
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
