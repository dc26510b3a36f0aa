import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { CONFIG_MAP, SECRET, SERVICE } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import { dotted, row, section } from '@/lib/kinds/card-text';
import type {
  DetailSection,
  KindDefinition,
  NamedTarget,
  RuleContext,
  Relationship,
  Summary,
  Target,
} from '@/lib/kinds/definition';
import { clusterName, named } from '@/lib/kinds/targets';
import { classController } from './class-controller';
import { checkGrants, grantPermits, kindNamedBy, objectReference } from './gateway-references';
import { healthOfGateway, healthOfGatewayClass, healthOfListener, healthOfPolicy } from './gateway-state';
import { GATEWAY, GATEWAY_API, GATEWAY_CLASS, LISTENER_SET, REFERENCE_GRANT } from './keys';

function listenersOf(object: Field): Field[] {
  return object.get('spec', 'listeners').items('name');
}

function protocolAndPort(listener: Field): string {
  return `${listener.get('protocol').string ?? '?'} ${listener.get('port').number ?? '?'}`;
}

function addressesOf(object: Field, type?: string): string[] {
  return object
    .itemsAt('status', 'addresses')
    .filter((address) => type === undefined || (address.get('type').string ?? 'IPAddress') === type)
    .flatMap((address) => address.get('value').string ?? []);
}

function certificatesOf(object: Field, namespace: string | null): NamedTarget[] {
  const tls = object.get('spec', 'tls');
  const validations = [
    tls.get('frontend', 'default'),
    ...tls
      .get('frontend', 'perPort')
      .items('port')
      .map((each) => each.get('tls')),
  ];
  const authorities = validations.flatMap((each) => each.itemsAt('validation', 'caCertificateRefs'));
  const served = listenersOf(object).flatMap((listener) => listener.itemsAt('tls', 'certificateRefs'));
  return [
    ...served.flatMap((each) => objectReference(each, SECRET, namespace, { note: 'TLS certificate' })),
    ...objectReference(tls.get('backend', 'clientCertificateRef'), SECRET, namespace, { note: 'client certificate' }),
    ...authorities.flatMap((each) => objectReference(each, CONFIG_MAP, namespace, { note: 'CA certificate' })),
  ];
}

function listenerDetails(subject: Summary, ctx: RuleContext): DetailSection[] {
  const object = ctx.body(subject.id);
  const statuses = object.itemsAt('status', 'listeners');
  const rows = listenersOf(object).map((listener) => {
    const label = listener.get('name').string ?? '?';
    const status = statuses.find((each) => each.get('name').string === label);
    const attached = status?.get('attachedRoutes').number;
    const routes = attached !== undefined && counted(attached, 'route');
    const value = dotted(protocolAndPort(listener), listener.get('hostname').string, routes) ?? '';
    return { label, value, state: status && healthOfListener(object, status)?.state };
  });
  return [...section('Exposure', row('Address', addressesOf(object).join(', '))), ...section('Listeners', rows)];
}

const certificates: Relationship = {
  type: 'uses',
  to: [SECRET, CONFIG_MAP],
  declaredBy: '`listeners[].tls.certificateRefs` and `spec.tls`',
  declared: (object, { namespace }) => certificatesOf(object, namespace),
};

const WITH_LISTENERS: Omit<KindDefinition, 'key'> = {
  category: 'networking',
  namespaced: true,
  role: 'gateway',
  health: healthOfGateway,
  check: (subject, ctx) => checkGrants(subject, certificatesOf(ctx.body(subject.id), subject.namespace), ctx),
  describe: (object) => dotted(addressesOf(object)[0], listed(unique(listenersOf(object).map(protocolAndPort)))),
  facts: (object) => ({
    ports: listenersOf(object).map((each) => ({ port: each.get('port').number ?? 0, name: each.get('name').string })),
    ips: addressesOf(object, 'IPAddress'),
    hosts: unique([
      ...listenersOf(object).flatMap((each) => each.get('hostname').string ?? []),
      ...addressesOf(object, 'Hostname'),
    ]),
  }),
  details: listenerDetails,
};

const gateway: KindDefinition = {
  ...WITH_LISTENERS,
  key: GATEWAY,
  shortNames: ['gtw'],
  relationships: [
    clusterName('uses', GATEWAY_CLASS, 'spec.gatewayClassName'),
    certificates,
    {
      type: 'uses',
      to: [],
      declaredBy: '`spec.infrastructure.parametersRef`',
      declared: (object, { namespace }) =>
        objectReference(object.get('spec', 'infrastructure', 'parametersRef'), CONFIG_MAP, namespace, {
          note: 'parameters',
        }),
    },
  ],
};

const listenerSet: KindDefinition = {
  ...WITH_LISTENERS,
  key: LISTENER_SET,
  shortNames: ['lset'],
  relationships: [
    {
      type: 'attaches',
      to: [GATEWAY],
      declaredBy: '`spec.parentRef`',
      declared: (object, { namespace }) => objectReference(object.get('spec', 'parentRef'), GATEWAY, namespace),
    },
    certificates,
  ],
};

const gatewayClass: KindDefinition = {
  key: GATEWAY_CLASS,
  category: 'networking',
  namespaced: false,
  shortNames: ['gc'],
  isHub: () => true,
  relationships: [
    classController('controllerName'),
    {
      type: 'uses',
      to: [],
      declaredBy: '`spec.parametersRef`',
      declared: (object) =>
        objectReference(object.get('spec', 'parametersRef'), CONFIG_MAP, null, { note: 'parameters' }),
    },
  ],
  health: healthOfGatewayClass,
  describe: (object) => object.get('spec', 'controllerName').string,
};

/** The objects in other namespaces whose references the grant lets through. */
function grantees(subject: Summary, ctx: RuleContext): NamedTarget[] {
  const grant = ctx.body(subject.id);
  const reliesOnGrant = (holder: Summary): boolean =>
    holder.references.some((each) => 'id' in each && each.type !== 'attaches' && grantPermits(grant, holder, each.id));
  return grant.itemsAt('spec', 'from').flatMap((entry) =>
    ctx
      .list(kindNamedBy(entry), entry.get('namespace').string ?? subject.namespace)
      .filter(reliesOnGrant)
      .map(({ id }) => ({ id, field: entry.path })),
  );
}

const referenceGrant: KindDefinition = {
  key: REFERENCE_GRANT,
  category: 'networking',
  namespaced: true,
  shortNames: ['refgrant'],
  role: 'policy',
  relationships: [
    {
      type: 'governs',
      to: [],
      declaredBy: '`spec.to`',
      declared: (object, { namespace }) =>
        object
          .itemsAt('spec', 'to')
          .flatMap((entry): Target[] =>
            entry.get('name').string === undefined
              ? [{ kind: kindNamedBy(entry), namespace, selector: [], field: entry.path }]
              : named(entry.get('name'), kindNamedBy(entry), namespace, { optional: true }),
          ),
    },
    { type: 'allows', to: [], declaredBy: '`spec.from`, for the objects that rely on it', computed: grantees },
  ],
  describe: (object) => {
    const from = object.itemsAt('spec', 'from');
    return `From ${listed(unique(from.flatMap((entry) => entry.get('namespace').string ?? [])))}`;
  },
};

const backendTlsPolicy: KindDefinition = {
  key: `${GATEWAY_API}/BackendTLSPolicy`,
  category: 'networking',
  namespaced: true,
  shortNames: ['btlspolicy'],
  role: 'policy',
  relationships: [
    {
      type: 'governs',
      to: [SERVICE],
      declaredBy: '`spec.targetRefs`',
      declared: (object, { namespace }) =>
        object.itemsAt('spec', 'targetRefs').flatMap((each) => objectReference(each, SERVICE, namespace)),
    },
    {
      type: 'uses',
      to: [CONFIG_MAP, SECRET],
      declaredBy: '`spec.validation.caCertificateRefs`',
      declared: (object, { namespace }) =>
        object
          .itemsAt('spec', 'validation', 'caCertificateRefs')
          .flatMap((each) => objectReference(each, CONFIG_MAP, namespace, { note: 'CA certificate' })),
    },
  ],
  health: healthOfPolicy,
  describe: (object) => object.get('spec', 'validation', 'hostname').string,
};

export const GATEWAY_KINDS = [gatewayClass, gateway, listenerSet, referenceGrant, backendTlsPolicy];
