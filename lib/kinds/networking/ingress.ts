import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { isOfKind, kindKey } from '@/lib/k8s/identity';
import { SECRET, SERVICE } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import { dotted, row, section } from '@/lib/kinds/card-text';
import type { KindDefinition, NamedTarget, RuleContext, Summary } from '@/lib/kinds/definition';
import { named } from '@/lib/kinds/targets';
import { checkBackendPort } from './backend-ports';
import { classController } from './class-controller';
import { INGRESS, INGRESS_CLASS } from './keys';
import { awaitingAddress, loadBalancerAddresses } from './load-balancer';

const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

type Path = { match: string; backend: Field; service: Field; port: Field };

/** Also reads the v1beta1 form, which old dumps hold. */
function pathsOf(object: Field): Path[] {
  const spec = object.get('spec');
  const ruled = spec.itemsAt('rules').flatMap((rule) =>
    rule.itemsAt('http', 'paths').map((path) => ({
      match: `${rule.get('host').string ?? '*'}${path.get('path').string ?? '/'}`,
      backend: path.get('backend'),
    })),
  );
  const fallback = ['defaultBackend', 'backend'].map((key) => ({ match: 'default backend', backend: spec.get(key) }));
  return [...ruled, ...fallback]
    .filter(({ backend }) => backend.exists)
    .map(({ match, backend }) => {
      if (!backend.get('service').exists) {
        return { match, backend, service: backend.get('serviceName'), port: backend.get('servicePort') };
      }
      const port = backend.get('service', 'port');
      const service = backend.get('service', 'name');
      return { match, backend, service, port: port.get(port.get('name').string ? 'name' : 'number') };
    });
}

function serviceOf({ match, service, port }: Path, namespace: string | null): NamedTarget[] {
  // For the AWS Load Balancer Controller, the port `use-annotation` means that the backend names an annotation, not a
  // Service.
  return port.string === 'use-annotation' ? [] : named(service, SERVICE, namespace, { note: match });
}

/** A TypedLocalObjectReference. */
function typed(reference: Field, namespace: string | null, extra?: Partial<NamedTarget>): NamedTarget[] {
  const kind = reference.get('kind').string;
  if (kind === undefined) return [];
  return named(reference.get('name'), kindKey(reference.get('apiGroup').string, kind), namespace, extra);
}

function hostsOf(object: Field): string[] {
  const rules = object.itemsAt('spec', 'rules');
  return unique(rules.flatMap((rule) => rule.get('host').string ?? []));
}

function hasAddress(object: Field): boolean {
  // Some controllers publish an entry with no address in it, to say that they serve the Ingress.
  return object.itemsAt('status', 'loadBalancer', 'ingress').length > 0;
}

function isDefaultClass(object: Field): boolean {
  return object.get('metadata', 'annotations').stringMap['ingressclass.kubernetes.io/is-default-class'] === 'true';
}

function defaultClass(subject: Summary, ctx: RuleContext): NamedTarget[] {
  if (subject.references.some((each) => 'id' in each && isOfKind(each.id, INGRESS_CLASS))) return [];
  return ctx
    .list(INGRESS_CLASS, null)
    .filter(({ id }) => isDefaultClass(ctx.body(id)))
    .map(({ id }) => ({ id, field: 'spec.ingressClassName', inferred: true, note: 'the default class' }));
}

export const ingress: KindDefinition = {
  key: INGRESS,
  category: 'networking',
  namespaced: true,
  shortNames: ['ing'],
  role: 'route',
  relationships: [
    {
      type: 'routes',
      to: [SERVICE],
      declaredBy: '`backend.service` of each path, and `spec.defaultBackend`',
      declared: (object, { namespace }) => pathsOf(object).flatMap((path) => serviceOf(path, namespace)),
    },
    {
      type: 'routes',
      to: [],
      declaredBy: '`backend.resource`',
      declared: (object, { namespace }) =>
        pathsOf(object).flatMap(({ backend, match }) => typed(backend.get('resource'), namespace, { note: match })),
    },
    {
      type: 'uses',
      to: [SECRET],
      declaredBy: '`spec.tls[].secretName`',
      declared: (object, { namespace }) =>
        object
          .itemsAt('spec', 'tls')
          .flatMap((tls) => named(tls.get('secretName'), SECRET, namespace, { note: 'TLS certificate' })),
    },
    {
      type: 'uses',
      to: [INGRESS_CLASS],
      declaredBy: `\`spec.ingressClassName\`, or the annotation \`${CLASS_ANNOTATION}\``,
      declared: (object) => {
        const name = object.get('spec', 'ingressClassName');
        // Some controllers serve a class that has no IngressClass object. An address in the status shows that one does.
        if (name.string) return named(name, INGRESS_CLASS, null, hasAddress(object) ? { optional: true } : {});
        const annotation = object.get('metadata', 'annotations', CLASS_ANNOTATION);
        return named(annotation, INGRESS_CLASS, null, { optional: true, ifPresent: true });
      },
    },
    { type: 'uses', to: [INGRESS_CLASS], declaredBy: 'naming no class: the default one', computed: defaultClass },
  ],
  health: (object) => (hasAddress(object) ? { state: 'converged' } : awaitingAddress(object, 'spec')),
  check: (subject, ctx) =>
    pathsOf(ctx.body(subject.id)).flatMap((path) =>
      serviceOf(path, subject.namespace).flatMap(({ id }) => checkBackendPort(subject, id, path.port, ctx)),
    ),
  describe: (object) =>
    dotted(listed(hostsOf(object), 2) || 'Any host', object.itemsAt('spec', 'tls').length > 0 && 'TLS'),
  facts: (object) => {
    const { ips, hosts } = loadBalancerAddresses(object);
    return { ips, hosts: [...hostsOf(object), ...hosts] };
  },
  details: (subject, ctx) => {
    const object = ctx.body(subject.id);
    const { ips, hosts } = loadBalancerAddresses(object);
    const rules = pathsOf(object).flatMap(({ match, backend, service, port }) =>
      row(match, backend.get('resource', 'name').string ?? `${service.string ?? '?'}:${port.intOrString ?? '?'}`),
    );
    return [...section('Exposure', row('Address', [...ips, ...hosts].join(', '))), ...section('Rules', rules)];
  },
};

export const ingressClass: KindDefinition = {
  key: INGRESS_CLASS,
  category: 'networking',
  namespaced: false,
  isHub: () => true,
  relationships: [
    classController('controller'),
    {
      type: 'uses',
      to: [],
      declaredBy: '`spec.parameters`',
      declared: (object) => {
        const parameters = object.get('spec', 'parameters');
        return typed(parameters, parameters.get('namespace').string ?? null, { note: 'parameters' });
      },
    },
  ],
  describe: (object) => dotted(object.get('spec', 'controller').string, isDefaultClass(object) && 'default'),
};
