import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { fullName } from '@/lib/k8s/identity';
import { POD, SECRET, SERVICE } from '@/lib/k8s/kind-keys';
import { equalitySelector, labelPairs, matches } from '@/lib/k8s/selector';
import { listed } from '@/lib/k8s/text';
import { dotted, row, section } from '@/lib/kinds/card-text';
import type { KindDefinition, LocalFinding, NamedTarget, RuleContext, Summary } from '@/lib/kinds/definition';
import { byLabels, named, selectorOf } from '@/lib/kinds/targets';
import { serviceAt, serving } from './istio-hosts';
import { DESTINATION_RULE, ISTIO_GATEWAY, SERVICE_ENTRY } from './keys';
import { ARRIVAL_GRACE_MS } from './service-backing';

const WORKLOAD_ENTRY = 'networking.istio.io/WorkloadEntry';

function serversOf(object: Field): Field[] {
  return object.itemsAt('spec', 'servers');
}

function protocolAndPort(server: Field): string {
  return `${server.get('port', 'protocol').string ?? '?'} ${server.get('port', 'number').number ?? '?'}`;
}

/** The proxy reads a certificate from its own namespace, which need not be the Gateway's. */
function credentialsOf(subject: Summary, ctx: RuleContext): NamedTarget[] {
  const selector = selectorOf(subject);
  const proxies = selector ? ctx.targets(selector) : [];
  const namespaces = unique((proxies.length > 0 ? proxies : [subject]).map(({ namespace }) => namespace));
  const extra = {
    note: 'TLS certificate',
    ...(proxies.length === 0 && ({ inferred: true, ifPresent: true } as const)),
  };
  return (
    serversOf(ctx.body(subject.id))
      .map((server) => server.get('tls', 'credentialName'))
      // A `credentialName` with a scheme refers to something other than a Secret.
      .filter((name) => !name.string?.includes('://'))
      .flatMap((name) => namespaces.flatMap((namespace) => named(name, SECRET, namespace, extra)))
  );
}

function missingCredentials(subject: Summary, ctx: RuleContext): LocalFinding[] {
  const missing = credentialsOf(subject, ctx).filter(({ id, inferred }) => !inferred && ctx.presence(id) === 'missing');
  if (missing.length === 0 || !ctx.reached((subject.createdAt ?? 0) + ARRIVAL_GRACE_MS)) return [];
  return missing.map(({ id, field }) => ({
    rule: 'missing-reference',
    severity: 'warning',
    message: `Gateway ${subject.name} needs its TLS certificate in ${fullName(id)}, which does not exist`,
    field,
    related: [id],
  }));
}

const gateway: KindDefinition = {
  key: ISTIO_GATEWAY,
  category: 'networking',
  namespaced: true,
  shortNames: ['gw'],
  role: 'gateway',
  relationships: [
    {
      type: 'governs',
      to: [POD],
      declaredBy: '`spec.selector`, in every namespace',
      declared: (object) => byLabels(object.get('spec', 'selector'), POD, null),
    },
    { type: 'uses', to: [SECRET], declaredBy: "`tls.credentialName`, in its pods' namespace", computed: credentialsOf },
  ],
  check: missingCredentials,
  describe: (object) => listed(unique(serversOf(object).map(protocolAndPort))),
  facts: (object) => ({
    hosts: unique(
      serversOf(object).flatMap((server) => server.get('hosts').strings.map((host) => host.replace(/^.*\//, ''))),
    ),
  }),
  details: (subject, ctx) =>
    section(
      'Servers',
      serversOf(ctx.body(subject.id)).flatMap((server) =>
        row(protocolAndPort(server), server.get('hosts').strings.join(', ')),
      ),
    ),
};

function subsetsOf(object: Field): { name: string; labels: Field }[] {
  return object
    .get('spec', 'subsets')
    .items('name')
    .map((subset) => ({ name: subset.get('name').string ?? '', labels: subset.get('labels') }));
}

function subsetPods(rule: Summary, ctx: RuleContext): NamedTarget[] {
  const services = rule.references.flatMap((reference) => ('id' in reference ? ctx.targets(reference) : []));
  const pods = services.flatMap((service) => selectorOf(service) ?? []).flatMap((target) => ctx.targets(target));
  return subsetsOf(ctx.body(rule.id)).flatMap(({ name, labels }) =>
    pods
      .filter((pod) => matches(equalitySelector(labels.stringMap), pod.labels))
      .map(({ id }) => ({ id, field: labels.path, note: `subset ${name}` })),
  );
}

const destinationRule: KindDefinition = {
  key: DESTINATION_RULE,
  category: 'networking',
  namespaced: true,
  shortNames: ['dr'],
  role: 'policy',
  relationships: [
    {
      type: 'governs',
      to: [SERVICE],
      declaredBy: '`spec.host`',
      declared: (object, { namespace }) => {
        const host = object.get('spec', 'host');
        const id = host.string && serviceAt(host.string, namespace);
        // A rule for a host that is not there is ignored, and breaks nothing.
        return id ? [{ id, field: host.path, optional: true }] : [];
      },
    },
    {
      type: 'governs',
      to: [SERVICE_ENTRY],
      declaredBy: '`spec.host`',
      computed: ({ facts, namespace }, ctx) =>
        (facts.hosts ?? [])
          .flatMap((host) => serving(SERVICE_ENTRY, host, namespace, ctx))
          .map(({ id }) => ({ id, field: 'spec.host' })),
    },
    { type: 'governs', to: [POD], declaredBy: "`subsets[].labels`, among the Service's pods", computed: subsetPods },
  ],
  describe: (object) => {
    const names = subsetsOf(object).map(({ name }) => name);
    return dotted(object.get('spec', 'host').string, listed(names, 4));
  },
  facts: (object) => ({
    hosts: [object.get('spec', 'host').string ?? []].flat(),
    subsets: subsetsOf(object).map(({ name }) => name),
    exportTo: object.get('spec', 'exportTo').strings,
  }),
  details: (subject, ctx) =>
    section(
      'Subsets',
      subsetsOf(ctx.body(subject.id)).flatMap(({ name, labels }) =>
        row(name, labelPairs(labels.stringMap).join(', ') || 'every pod'),
      ),
    ),
};

const serviceEntry: KindDefinition = {
  key: SERVICE_ENTRY,
  category: 'networking',
  namespaced: true,
  shortNames: ['se'],
  role: 'service',
  relationships: [
    {
      type: 'routes',
      to: [POD, WORKLOAD_ENTRY],
      declaredBy: '`spec.workloadSelector`',
      declared: (object, { namespace }) =>
        [POD, WORKLOAD_ENTRY].flatMap((kind) =>
          byLabels(object.get('spec', 'workloadSelector', 'labels'), kind, namespace),
        ),
    },
  ],
  describe: (object) => listed(object.get('spec', 'hosts').strings, 2),
  facts: (object) => ({
    hosts: object.get('spec', 'hosts').strings,
    ips: object.get('spec', 'addresses').strings,
    exportTo: object.get('spec', 'exportTo').strings,
  }),
};

const workloadEntry: KindDefinition = {
  key: WORKLOAD_ENTRY,
  category: 'networking',
  namespaced: true,
  shortNames: ['we'],
  describe: (object) => object.get('spec', 'address').string,
};

export const ISTIO_TRAFFIC_KINDS = [gateway, destinationRule, serviceEntry, workloadEntry];
