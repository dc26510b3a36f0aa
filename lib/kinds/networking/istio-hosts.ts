import { objectId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import type { Lookups, Summary } from '@/lib/kinds/definition';
import { namedIds, selectorOf } from '@/lib/kinds/targets';
import { ISTIO_GATEWAY } from './keys';

const SERVICE_HOST = /^([^.*]+)\.([^.*]+)\.svc\.(?!clusterset\.local$)/;

/** Istio expands a host to an FQDN only if it has no dots, and uses the namespace of the rule. */
function fullHost(host: string, namespace: string | null): string {
  return /[.*]/.test(host) ? host : `${host}.${namespace ?? 'default'}.svc.cluster.local`;
}

export function serviceAt(host: string, namespace: string | null): ObjectId | undefined {
  const [, name, place] = SERVICE_HOST.exec(fullHost(host, namespace)) ?? [];
  return name === undefined ? undefined : objectId(SERVICE, place, name);
}

function matchesHost(pattern: string, host: string): boolean {
  if (pattern.startsWith('*')) return host.endsWith(pattern.slice(1));
  // The cluster's domain may not be the default one that a short name was completed with.
  const service = serviceAt(pattern, null);
  return pattern === host || (service !== undefined && service === serviceAt(host, null));
}

/** The objects of a kind, in any namespace, whose `hosts` match the host. */
export function serving(kind: KindKey, host: string, namespace: string | null, ctx: Lookups): Summary[] {
  const wanted = fullHost(host, namespace);
  return ctx
    .list(kind, null)
    .filter((each) => each.facts.hosts?.some((pattern) => matchesHost(fullHost(pattern, each.namespace), wanted)));
}

/** Like `serving`, without the objects whose `exportTo` hides them from the proxies that use the VirtualService. */
export function servingFor(route: Summary, kind: KindKey, host: string, ctx: Lookups): Summary[] {
  return serving(kind, host, route.namespace, ctx).filter(({ facts: { exportTo = [] }, namespace }) => {
    if (exportTo.length === 0 || exportTo.includes('*')) return true;
    const clients = clientNamespaces(route, ctx);
    return clients === undefined || exportTo.some((place) => clients.includes(place === '.' ? namespace : place));
  });
}

/**
 * The VirtualService's namespace, those in its `exportTo`, and those of its gateways' pods. Undefined if a gateway's
 * pods cannot be found.
 */
function clientNamespaces(route: Summary, ctx: Lookups): (string | null)[] | undefined {
  const proxies = namedIds(route, ISTIO_GATEWAY).map((id) => {
    const gateway = ctx.get(id);
    const selector = gateway && selectorOf(gateway);
    return selector ? ctx.targets(selector) : [];
  });
  if (proxies.some((pods) => pods.length === 0)) return undefined;
  return [route.namespace, ...(route.facts.exportTo ?? []), ...proxies.flat().map(({ namespace }) => namespace)];
}
