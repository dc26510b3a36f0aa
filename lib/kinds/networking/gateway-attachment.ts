// Whether a Gateway's listeners accept a route, by the rules of the Gateway API.
import type { Field } from '@/lib/k8s/field';
import { kindKey, nameWithKind, objectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { own } from '@/lib/k8s/json';
import { labelSelector, matches } from '@/lib/k8s/selector';
import { listed } from '@/lib/k8s/text';
import { conditionOf } from '@/lib/kinds/conditions';
import type { LocalFinding, RuleContext, Summary } from '@/lib/kinds/definition';
import { NAME_LABEL } from '@/lib/kinds/selectors';
import { GATEWAY_API } from './keys';

/** What a listener takes when it lists no kinds. An implementation's own protocol may take any. */
const KINDS_BY_PROTOCOL: Record<string, readonly string[]> = {
  HTTP: ['HTTPRoute', 'GRPCRoute'],
  HTTPS: ['HTTPRoute', 'GRPCRoute'],
  TLS: ['TLSRoute', 'TCPRoute'],
  TCP: ['TCPRoute'],
  UDP: ['UDPRoute'],
};

/** The finding when no listener that a parent reference chooses accepts the route. */
export function checkAttachment(route: Summary, parent: Summary, reference: Field, ctx: RuleContext): LocalFinding[] {
  let listeners = ctx.body(parent.id).itemsAt('spec', 'listeners');
  if (listeners.length === 0 || hasVerdict(ctx.body(route.id), route, parent, reference)) return [];
  const [section, port] = [reference.get('sectionName').string, reference.get('port').number];
  const hosts = route.facts.hosts ?? [];
  const tests: [lack: string, passes: (listener: Field) => boolean][] = [
    [`is called ${section ?? ''} and has port ${port ?? ''}`, (each) => isChosen(each, section, port)],
    [`takes ${route.kind}s`, (each) => takesKind(each, route)],
    [`allows routes from namespace ${route.namespace ?? ''}`, (each) => allowsNamespace(each, route, parent, ctx)],
    [`serves ${listed(hosts)}`, (each) => servesAny(each.get('hostname').string, hosts)],
  ];
  for (const [lack, passes] of tests) {
    listeners = listeners.filter(passes);
    if (listeners.length > 0) continue;
    const message = `${nameWithKind(route.id)} cannot attach to ${nameWithKind(parent.id)}: no listener that it could use ${lack}`;
    return [{ rule: 'unattached-route', severity: 'warning', message, field: reference.path, related: [parent.id] }];
  }
  return [];
}

/**
 * Whether the controller has reported Accepted for this parent. Its answer wins, and a rejection already degrades the
 * route.
 */
function hasVerdict(object: Field, route: Summary, parent: Summary, reference: Field): boolean {
  return object.itemsAt('status', 'parents').some((report) => {
    const about = report.get('parentRef');
    const accepted = conditionOf(object, 'Accepted', report.get('conditions'));
    return (
      about.get('name').string === parent.name &&
      (about.get('namespace').string ?? route.namespace) === parent.namespace &&
      about.get('sectionName').string === reference.get('sectionName').string &&
      accepted?.stale === false &&
      accepted.status !== 'Unknown'
    );
  });
}

function isChosen(listener: Field, section: string | undefined, port: number | undefined): boolean {
  return (
    (section === undefined || listener.get('name').string === section) &&
    (port === undefined || listener.get('port').number === port)
  );
}

function takesKind(listener: Field, route: Summary): boolean {
  const kinds = listener.itemsAt('allowedRoutes', 'kinds');
  if (kinds.length === 0)
    return own(KINDS_BY_PROTOCOL, listener.get('protocol').string ?? '')?.includes(route.kind) ?? true;
  return kinds.some(
    (each) => kindKey(each.get('group').string ?? GATEWAY_API, each.get('kind').string ?? '') === route.kindKey,
  );
}

/** If the Namespace object is not visible, its labels are unknown and may match. */
function allowsNamespace(listener: Field, route: Summary, parent: Summary, ctx: RuleContext): boolean {
  const namespaces = listener.get('allowedRoutes', 'namespaces');
  const from = namespaces.get('from').string ?? 'Same';
  if (from !== 'Selector') return from !== 'Same' || route.namespace === parent.namespace;
  const name = route.namespace ?? '';
  const labels = ctx.get(objectId(NAMESPACE, null, name))?.labels;
  return labels === undefined || matches(labelSelector(namespaces.get('selector')), { ...labels, [NAME_LABEL]: name });
}

/** A wildcard on either side stands for one label or more: `*.example.com` takes `a.b.example.com`, not `example.com`. */
function servesAny(served: string | undefined, hosts: readonly string[]): boolean {
  const covers = (pattern: string, host: string): boolean =>
    pattern === host || (pattern.startsWith('*.') && host.endsWith(pattern.slice(1)));
  return (
    served === undefined || hosts.length === 0 || hosts.some((host) => covers(served, host) || covers(host, served))
  );
}
