import { explain } from '@/lib/learn/explain/explain';
import { CATEGORY_WALKTHROUGHS, STORIES } from '@/lib/learn/registry';
import { LENSES } from '@/lib/views/map/map-view';
import { screenQuerySchema } from '@/lib/views/screen-query';

/** `name` is its namespace, and part of the name of all that it has. `pod` runs at `ip`. `neighbour` is the other tenant. */
export type Tenant = { name: string; pod: string; ip: string; neighbour: string };

export type RouteCheck = {
  /** Whatever could make the route tell of the tenant. `since` is a time before the tenant's last changes. */
  queries(tenant: Tenant, since: string): string[];
  /** Why not even the owner finds a name in the answers. Such a route needs a test of its own. */
  nameless?: string;
  /** It has no answer for a past time. */
  liveOnly?: true;
};

/** The tenant's objects, and some that both tenants may see and that lead to them. */
function idsOf({ name, pod }: Tenant): string[] {
  return [
    `apps/Deployment/${name}/${name}-web`,
    `apps/Deployment/${name}/${name}-sick`,
    `core/Pod/${name}/${pod}`,
    `core/ConfigMap/${name}/${name}-settings`,
    `core/ConfigMap/${name}/${name}-doomed`,
    `core/ConfigMap/${name}/${name}-only-desired`,
    `core/ConfigMap/${name}/${name}-only-in-helm`,
    `core/ServiceAccount/${name}/${name}-robot`,
    `core/Namespace/_/${name}`,
    'core/Node/_/node-1',
    'rbac.authorization.k8s.io/ClusterRole/_/view',
    'rbac.authorization.k8s.io/Group/_/system:authenticated',
  ];
}

const each = (parameter: string) => (tenant: Tenant) => idsOf(tenant).map((id) => `${parameter}=${id}`);
const places = ({ name }: Tenant) => ['', `namespace=${name}`, 'namespace=_'];
const drifts = (tenant: Tenant) => places(tenant).flatMap((place) => [place, `${place}&baseline=start`]);
const subjects = (tenant: Tenant) => [...places(tenant), ...each('object')(tenant), 'category=workloads'];

function screens(tenant: Tenant): string[] {
  const views = screenQuerySchema.shape.view.unwrap().options;
  return [
    ...views.flatMap((view) => drifts(tenant).map((query) => `view=${view}&${query}`)),
    ...screenQuerySchema.shape.section.unwrap().options.map((section) => `view=controllers&section=${section}`),
    ...LENSES.flatMap((lens) => places(tenant).map((place) => `view=map&lens=${lens}&${place}`)),
    ...places(tenant).map((place) => `view=hierarchy&kind=all&${place}`),
    ...idsOf(tenant).map((id) => `view=map&focus=${id}&selected=${id}`),
    ...walkthroughSteps(tenant),
  ];
}

function walkthroughSteps({ name }: Tenant): string[] {
  const explained = [`core/Namespace/_/${name}`, `apps/Deployment/${name}/${name}-web`].map(explain);
  return [...STORIES, ...CATEGORY_WALKTHROUGHS, ...explained].flatMap(({ id, steps }) =>
    steps.map(({ key }) => `view=learn&tour=${id}&step=${key}`),
  );
}

/** How each route is asked about a tenant. `routes.test.ts` fails until a new route has its entry. */
export const ROUTE_CHECKS: Record<string, RouteCheck> = {
  graph: { queries: places },
  findings: { queries: drifts },
  object: { queries: (tenant) => each('id')(tenant).flatMap((query) => [query, `${query}&baseline=start`]) },
  stream: { queries: screens },
  search: { queries: ({ name }) => [name, 'web', 'node', 'cm'].map((text) => `q=${text}`) },
  namespaces: { queries: () => [''] },
  impact: { queries: each('id') },
  access: { queries: each('id') },
  'who-can': {
    queries: (tenant) =>
      ['pods', 'secrets'].flatMap((kind) => places(tenant).map((place) => `verb=get&resource=${kind}&${place}`)),
  },
  permissions: { queries: (tenant) => each('id')(tenant).filter((query) => /ServiceAccount|Group/.test(query)) },
  controllers: { queries: places },
  posture: { queries: (tenant) => places(tenant).map((place) => `${place}&includeSystem=true`) },
  reach: {
    queries: ({ name, ip, neighbour }) =>
      [`${name}/svc/${name}-web`, `deploy/${name}-web`, ip].flatMap((end) => [
        `from=deploy/${neighbour}-web&to=${end}&port=80`,
        `from=deploy/${name}-sick&to=${end}&port=80`,
      ]),
  },
  usage: { queries: each('id'), liveOnly: true },
  containers: { queries: each('id') },
  logs: { queries: ({ name, pod }) => [`id=core/Pod/${name}/${pod}`], liveOnly: true },
  timeline: { queries: subjects },
  changes: { queries: (tenant) => subjects(tenant).map((query) => `${query}&limit=500`) },
  compare: {
    queries: (tenant, since) =>
      subjects(tenant)
        .slice(0, 4)
        .map((query) => `${query}&from=${since}&limit=500`),
  },
  recording: { queries: (_, since) => ['', `from=${since}`] },
  report: { queries: (tenant) => places(tenant).flatMap((place) => [place, `${place}&format=markdown`]) },
  clusters: { queries: () => [''], nameless: 'It lists contexts.' },
  baselines: { queries: () => [''], nameless: 'It lists the names that baselines were given.' },
  'save-baseline': { queries: () => [''], nameless: 'It is refused.' },
  'delete-baseline': { queries: () => ['name=start'], nameless: 'It is refused.' },
};
