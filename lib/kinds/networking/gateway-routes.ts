import type { Field } from '@/lib/k8s/field';
import { nameWithKind, parseId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import { dotted, row, section } from '@/lib/kinds/card-text';
import type {
  KindDefinition,
  LocalFinding,
  NamedTarget,
  RuleContext,
  Relationship,
  Summary,
} from '@/lib/kinds/definition';
import { checkBackendPort, listPorts } from './backend-ports';
import { checkAttachment } from './gateway-attachment';
import { checkGrants, objectReference } from './gateway-references';
import { healthOfRoute } from './gateway-state';
import { GATEWAY, GATEWAY_API, LISTENER_SET } from './keys';
import { shareOf } from './weights';

type Backend = { reference: Field; match: string; share?: string };

function rulesOf(object: Field): Field[] {
  return object.itemsAt('spec', 'rules');
}

function hostsOf(object: Field): string[] {
  return object.get('spec', 'hostnames').strings;
}

function filtersOf(rule: Field): Field[] {
  return [rule, ...rule.itemsAt('backendRefs')].flatMap((holder) => holder.itemsAt('filters'));
}

function describeMatch(match: Field): string {
  const method = ['service', 'method'].flatMap((key) => match.get('method', key).string ?? []);
  const path = match.get('path', 'value').string ?? `/${method.join('/')}`;
  const headers = match.itemsAt('headers');
  return headers.length > 0 ? `${path} with ${listed(headers.flatMap((each) => each.get('name').string ?? []))}` : path;
}

function backendsOf(object: Field): Backend[] {
  const [host = ''] = hostsOf(object);
  return rulesOf(object).flatMap((rule) => {
    const paths = rule.itemsAt('matches').map(describeMatch);
    const match =
      listed(
        paths.map((path) => host + path),
        2,
      ) || host;
    const references = rule.itemsAt('backendRefs');
    const mirrors = filtersOf(rule).map((filter) => filter.get('requestMirror', 'backendRef'));
    return [
      ...references.map((reference) => ({ reference, match, share: shareOf(reference, references, 1) })),
      ...mirrors.filter(({ exists }) => exists).map((reference) => ({ reference, match, share: 'mirror' })),
    ];
  });
}

function targetOf({ reference, match, share }: Backend, namespace: string | null): NamedTarget[] {
  // A backend with no weight takes no traffic, as a canary's does between releases.
  const idle = reference.get('weight').number === 0 && { optional: true as const };
  return objectReference(reference, SERVICE, namespace, { note: dotted(match, share), ...idle });
}

function parentsOf(object: Field, namespace: string | null): (NamedTarget & { reference: Field })[] {
  return object.itemsAt('spec', 'parentRefs').flatMap((reference) =>
    objectReference(reference, GATEWAY, namespace, { note: reference.get('sectionName').string }).map((target) => ({
      ...target,
      reference,
    })),
  );
}

const RELATIONSHIPS: readonly Relationship[] = [
  {
    type: 'attaches',
    to: [GATEWAY, LISTENER_SET, SERVICE],
    declaredBy: '`spec.parentRefs`',
    declared: (object, { namespace }) => parentsOf(object, namespace).map(({ reference, ...target }) => target),
  },
  {
    type: 'routes',
    to: [SERVICE],
    declaredBy: '`rules[].backendRefs`, with weights, and mirror filters',
    declared: (object, { namespace }) => backendsOf(object).flatMap((backend) => targetOf(backend, namespace)),
  },
  {
    type: 'uses',
    to: [],
    declaredBy: '`filters[].extensionRef`',
    declared: (object, { namespace }) =>
      rulesOf(object)
        .flatMap(filtersOf)
        .flatMap((filter) => objectReference(filter.get('extensionRef'), SERVICE, namespace, { note: 'filter' })),
  },
];

function checkListener(
  route: Summary,
  parent: Summary | undefined,
  reference: Field,
  ctx: RuleContext,
): LocalFinding[] {
  const listeners = parent?.facts.ports;
  if (parent === undefined || !listeners?.length) return [];
  const absent = [reference.get('sectionName'), reference.get('port')].flatMap((field) => {
    const wanted = field.intOrString;
    if (wanted === undefined || listeners.some(({ name, port }) => name === wanted || port === wanted)) return [];
    const message = `${nameWithKind(route.id)} attaches to ${wanted} on ${nameWithKind(parent.id)}, which has only ${listPorts(listeners)}`;
    return [{ rule: 'missing-port', severity: 'warning' as const, message, field: field.path, related: [parent.id] }];
  });
  return absent.length > 0 ? absent : checkAttachment(route, parent, reference, ctx);
}

function check(route: Summary, ctx: RuleContext): LocalFinding[] {
  const object = ctx.body(route.id);
  const parents = parentsOf(object, route.namespace);
  const backends = backendsOf(object).flatMap((backend) =>
    targetOf(backend, route.namespace)
      .filter(({ optional }) => !optional)
      .map((target) => ({ ...target, port: backend.reference.get('port') })),
  );
  // A mesh route, whose parents are Services, may cross namespaces without a grant.
  const needsGrants = parents.some(({ id }) => parseId(id).kindKey !== SERVICE);
  return [
    ...parents.flatMap(({ id, reference }) => checkListener(route, ctx.get(id), reference, ctx)),
    ...backends.flatMap(({ id, port }) => checkBackendPort(route, id, port, ctx)),
    ...(needsGrants ? checkGrants(route, backends, ctx) : []),
  ];
}

export const ROUTE_KINDS = ['HTTPRoute', 'GRPCRoute', 'TLSRoute', 'TCPRoute', 'UDPRoute'].map(
  (kind): KindDefinition => ({
    key: `${GATEWAY_API}/${kind}`,
    category: 'networking',
    namespaced: true,
    role: 'route',
    relationships: RELATIONSHIPS,
    health: healthOfRoute,
    check,
    describe: (object) => dotted(listed(hostsOf(object), 2), counted(rulesOf(object).length, 'rule')),
    facts: (object) => ({ hosts: hostsOf(object) }),
    details: (subject, ctx) =>
      section(
        'Rules',
        backendsOf(ctx.body(subject.id)).flatMap(({ reference, match, share }) => {
          const address = [reference.get('name').string, reference.get('port').number].filter(Boolean).join(':');
          return row(match || 'Everything', dotted(address, share));
        }),
      ),
  }),
);
