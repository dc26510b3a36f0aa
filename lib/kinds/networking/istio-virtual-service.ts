import type { Field } from '@/lib/k8s/field';
import { objectId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import { dotted, row, section } from '@/lib/kinds/card-text';
import type { KindDefinition, LocalFinding, NamedTarget, RuleContext, Summary } from '@/lib/kinds/definition';
import { referenced } from '@/lib/kinds/targets';
import { checkBackendPort } from './backend-ports';
import { serviceAt, serving, servingFor } from './istio-hosts';
import { DESTINATION_RULE, ISTIO_GATEWAY, SERVICE_ENTRY, VIRTUAL_SERVICE } from './keys';
import { shareOf } from './weights';

/** Another cluster of the mesh may supply these. */
const OTHER_CLUSTERS = /\.(global|clusterset\.local)$/;

type Destination = { field: Field; host: string; subset?: string; match?: string; share?: string };

function rulesOf(object: Field): Field[] {
  return ['http', 'tls', 'tcp'].flatMap((protocol) => object.itemsAt('spec', protocol));
}

function describeMatch(match: Field): string {
  const [path] = ['exact', 'prefix', 'regex'].flatMap((key) => match.get('uri', key).string ?? []);
  const headers = match.get('headers').keys;
  const port = match.get('port').number;
  const parts = [
    ...match.get('sniHosts').strings,
    path,
    port && `port ${port}`,
    headers.length && `with ${listed(headers)}`,
  ];
  return parts.filter(Boolean).join(' ');
}

function destinationsOf(object: Field): Destination[] {
  return rulesOf(object).flatMap((rule) => {
    const match = listed(rule.itemsAt('match').map(describeMatch).filter(Boolean), 2) || undefined;
    const routes = rule.itemsAt('route');
    const mirrors = [rule.get('mirror'), ...rule.itemsAt('mirrors').map((each) => each.get('destination'))];
    return [
      ...routes.map((route) => ({ field: route.get('destination'), share: shareOf(route, routes, 0) })),
      ...mirrors.map((field) => ({ field, share: 'mirror' })),
    ].flatMap(({ field, share }) => {
      const host = field.get('host').string;
      return host === undefined ? [] : [{ field, host, subset: field.get('subset').string, match, share }];
    });
  });
}

function edgeOf({ field, match, subset, share }: Destination): Omit<NamedTarget, 'id'> {
  return { field: field.get('host').path, note: dotted(match, subset && `subset ${subset}`, share) };
}

/** A gateway is `name`, `namespace/name` or, in old files, a DNS name. `mesh` means the sidecars. */
function gatewaysOf(object: Field, home: string | null): NamedTarget[] {
  const holders = [object.get('spec'), ...rulesOf(object).flatMap((rule) => rule.itemsAt('match'))];
  return holders
    .flatMap((holder) => holder.itemsAt('gateways'))
    .flatMap(({ string: text, path }) => {
      if (text === undefined || text === 'mesh') return [];
      const [name = text, namespace = '.'] = text.includes('/') ? text.split('/').reverse() : text.split('.');
      return [{ id: objectId(ISTIO_GATEWAY, namespace === '.' ? home : namespace, name), field: path }];
    });
}

function rulesDefining({ host, subset }: Destination, subject: Summary, ctx: RuleContext): Summary[] {
  if (subset === undefined) return [];
  return servingFor(subject, DESTINATION_RULE, host, ctx).filter(({ facts }) => facts.subsets?.includes(subset));
}

function checkSubset(destination: Destination, subject: Summary, ctx: RuleContext): LocalFinding[] {
  const { host, subset, field } = destination;
  if (subset === undefined || !ctx.covers(DESTINATION_RULE, null)) return [];
  if (rulesDefining(destination, subject, ctx).length > 0) return [];
  const rules = serving(DESTINATION_RULE, host, subject.namespace, ctx);
  const isHidden = rules.some(({ facts }) => facts.subsets?.includes(subset));
  const lack = isHidden
    ? `whose DestinationRule is not exported to ${subject.namespace ?? ''}`
    : 'which no DestinationRule defines';
  return [
    {
      rule: 'missing-subset',
      severity: 'warning',
      message: `VirtualService ${subject.name} routes to subset ${subset} of ${host}, ${lack}`,
      field: field.get('subset').path,
      related: rules.map(({ id }) => id),
    },
  ];
}

/** A host that is not a Service's full name exists only if a ServiceEntry supplies it. `web.shop` is such a host. */
function checkHost({ host, field }: Destination, subject: Summary, ctx: RuleContext): LocalFinding[] {
  if (OTHER_CLUSTERS.test(host) || !ctx.covers(SERVICE_ENTRY, null)) return [];
  if (servingFor(subject, SERVICE_ENTRY, host, ctx).length > 0) return [];
  const fullName = `${host.replace(/\.svc$/, '')}.svc.cluster.local`;
  const meant = serviceAt(fullName, null);
  const advice =
    meant !== undefined && ctx.get(meant) ? `. Istio does not complete a name with a dot: write ${fullName}` : '';
  const message = `VirtualService ${subject.name} routes to ${host}, which no Service or ServiceEntry supplies${advice}`;
  return [{ rule: 'missing-reference', severity: 'warning', message, field: field.get('host').path }];
}

export const virtualService: KindDefinition = {
  key: VIRTUAL_SERVICE,
  category: 'networking',
  namespaced: true,
  shortNames: ['vs'],
  role: 'route',
  relationships: [
    {
      type: 'attaches',
      to: [ISTIO_GATEWAY],
      declaredBy: '`gateways`',
      declared: (object, { namespace }) => gatewaysOf(object, namespace),
    },
    {
      type: 'routes',
      to: [SERVICE],
      declaredBy: '`destination.host` of each route and mirror, with subset and weight',
      declared: (object, { namespace }) =>
        destinationsOf(object).flatMap((destination) => {
          const id = serviceAt(destination.host, namespace);
          return id === undefined ? [] : [{ id, ...edgeOf(destination) }];
        }),
    },
    {
      type: 'routes',
      to: [SERVICE_ENTRY],
      declaredBy: '`destination.host`',
      computed: (subject, ctx) =>
        destinationsOf(ctx.body(subject.id)).flatMap((each) =>
          servingFor(subject, SERVICE_ENTRY, each.host, ctx).map(({ id }) => ({ id, ...edgeOf(each) })),
        ),
    },
    {
      type: 'routes',
      to: [VIRTUAL_SERVICE],
      declaredBy: '`http[].delegate`',
      declared: (object, { namespace }) =>
        rulesOf(object).flatMap((rule) => referenced(rule.get('delegate'), VIRTUAL_SERVICE, namespace)),
    },
    {
      type: 'uses',
      to: [DESTINATION_RULE],
      declaredBy: '`destination.subset`',
      computed: (subject, ctx) =>
        destinationsOf(ctx.body(subject.id)).flatMap((each) =>
          rulesDefining(each, subject, ctx).map(({ id }) => ({
            id,
            field: each.field.get('subset').path,
            note: each.subset,
          })),
        ),
    },
  ],
  check: (subject, ctx) =>
    destinationsOf(ctx.body(subject.id)).flatMap((destination) => {
      const service = serviceAt(destination.host, subject.namespace);
      const port = destination.field.get('port', 'number');
      return [
        ...(service === undefined
          ? checkHost(destination, subject, ctx)
          : checkBackendPort(subject, service, port, ctx)),
        ...checkSubset(destination, subject, ctx),
      ];
    }),
  describe: (object) => dotted(listed(object.get('spec', 'hosts').strings, 2), counted(rulesOf(object).length, 'rule')),
  facts: (object) => ({ hosts: object.get('spec', 'hosts').strings, exportTo: object.get('spec', 'exportTo').strings }),
  details: (subject, ctx) =>
    section(
      'Rules',
      destinationsOf(ctx.body(subject.id)).flatMap(({ match, host, subset, share }) =>
        row(match ?? 'Everything', dotted(host, subset && `subset ${subset}`, share)),
      ),
    ),
};
