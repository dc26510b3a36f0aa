import { groupBy, unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { nameWithKind, objectId } from '@/lib/k8s/identity';
import { own } from '@/lib/k8s/json';
import { POD, SERVICE } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import { dotted, row, rowsOf, section } from '@/lib/kinds/card-text';
import type { DetailSection, KindDefinition, NamedTarget, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';
import { protocolOf } from '@/lib/kinds/protocol';
import { byLabels, selectorOf } from '@/lib/kinds/targets';
import { endpointListsOf } from './endpoints';
import { loadBalancerAddresses } from './load-balancer';
import { checkService, targetOf, targetPortOf } from './service-checks';
import { healthOfService, healthInContextOfService } from './service-state';

const CLUSTER_NAME = /^([^.]+)\.([^.]+)\.svc(\.|$)/;

const EXPOSURE: Record<string, string> = {
  ClusterIP: 'Inside the cluster, at one virtual address',
  Headless: "Inside the cluster; DNS answers with each pod's address",
  NodePort: 'Outside the cluster, on a port of every node',
  LoadBalancer: 'Through a load balancer',
  ExternalName: 'A DNS alias; no traffic passes through it',
};

export const service: KindDefinition = {
  key: SERVICE,
  category: 'networking',
  namespaced: true,
  shortNames: ['svc'],
  role: 'service',
  // Every pod of a mesh uses its control plane.
  isHub: ({ name }) => /^istiod(-|$)/.test(name),
  relationships: [
    {
      type: 'selects',
      to: [POD],
      declaredBy: '`spec.selector`',
      declared: (object, { namespace }) =>
        typeOf(object) === 'ExternalName'
          ? []
          : byLabels(object.get('spec', 'selector'), POD, namespace, { skipsDormant: true }),
    },
    { type: 'selects', to: [POD], declaredBy: 'its EndpointSlices, when it has no selector', computed: listedPods },
    {
      type: 'routes',
      to: [SERVICE],
      declaredBy: '`spec.externalName`, when it is a name in this cluster',
      declared: (object) => {
        const field = object.get('spec', 'externalName');
        const [, name, namespace] = CLUSTER_NAME.exec(field.string ?? '') ?? [];
        if (name === undefined || typeOf(object) !== 'ExternalName') return [];
        return [{ id: objectId(SERVICE, namespace, name), field: field.path, inferred: true, ifPresent: true }];
      },
    },
  ],
  health: healthOfService,
  healthInContext: healthInContextOfService,
  check: checkService,
  describe,
  facts,
  details,
};

function typeOf(object: Field): string {
  const type = object.get('spec', 'type').string ?? 'ClusterIP';
  return type === 'ClusterIP' && object.get('spec', 'clusterIP').string === 'None' ? 'Headless' : type;
}

function listedPods(subject: Summary, ctx: RuleContext): NamedTarget[] {
  if (selectorOf(subject)) return [];
  const pods = endpointListsOf(subject, ctx).flatMap(({ id, references }) =>
    references.flatMap((reference) => ('id' in reference && reference.type === 'routes' ? [{ id, reference }] : [])),
  );
  const byPod = new Map(pods.map((each) => [each.reference.id, each]));
  return [...byPod.values()].map(({ id, reference }) => ({ ...reference, note: `listed in ${nameWithKind(id)}` }));
}

function describe(object: Field): string | undefined {
  const type = typeOf(object);
  if (type === 'ExternalName') return dotted(type, object.get('spec', 'externalName').string);
  const ports = object
    .itemsAt('spec', 'ports')
    .map((port) => [port.get('port').number, type === 'NodePort' ? port.get('nodePort').number : undefined])
    .map((numbers) => numbers.filter(Boolean).join(':'));
  const { ips, hosts } = loadBalancerAddresses(object);
  return dotted(type, ips[0] ?? hosts[0], listed(unique(ports)));
}

function clusterAddresses(spec: Field): string[] {
  const addresses = [spec.get('clusterIP').string ?? [], spec.get('clusterIPs').strings].flat();
  return unique(addresses).filter((address) => address !== 'None');
}

function facts(object: Field): Facts {
  const spec = object.get('spec');
  const ports = spec.itemsAt('ports');
  const { ips, hosts } = loadBalancerAddresses(object);
  return {
    ports: ports.map((port) => ({ port: port.get('port').number ?? 0, name: port.get('name').string })),
    serviceType: typeOf(object),
    targetPorts: ports.flatMap((port) => targetOf(port) ?? []),
    ips: [...clusterAddresses(spec), ...spec.get('externalIPs').strings, ...ips],
    hosts: [spec.get('externalName').string ?? [], hosts].flat(),
  };
}

function details(subject: Summary, ctx: RuleContext): DetailSection[] {
  const object = ctx.body(subject.id);
  const spec = object.get('spec');
  const { ips, hosts } = loadBalancerAddresses(object);
  const ports = spec.itemsAt('ports').flatMap((port) => {
    const nodePort = port.get('nodePort').number;
    const label = dotted(port.get('name').string, `${port.get('port').number ?? '?'}/${protocolOf(port)}`) ?? '';
    const target = `to ${targetPortOf(port).intOrString ?? '?'}`;
    return row(label, dotted(target, nodePort !== undefined && `node port ${nodePort}`));
  });
  const exposure = rowsOf({
    [typeOf(object)]: own(EXPOSURE, typeOf(object)),
    'DNS name': `${subject.name}.${subject.namespace ?? 'default'}.svc`,
    'Alias of': spec.get('externalName').string,
    'Cluster address': clusterAddresses(spec).join(', '),
    'External address': [...spec.get('externalIPs').strings, ...ips, ...hosts].join(', '),
    'Allowed sources': spec.get('loadBalancerSourceRanges').strings.join(', '),
  });
  return [
    ...section('Exposure', exposure),
    ...section('Ports', ports),
    ...section('Selected pods', selectedPods(subject, ctx)),
  ];
}

/** The selector takes every pod with its labels, but the controller makes endpoints of only some. */
function selectedPods(service: Summary, ctx: RuleContext): DetailSection['rows'] {
  const selector = selectorOf(service);
  const standing = ({ facts }: Summary): string => {
    if (facts.dormant) return 'No endpoint: finished';
    if (!facts.ips?.length) return 'No endpoint: no address';
    return facts.ready ? 'Ready' : 'Not ready';
  };
  const pods = selector ? ctx.list(POD, service.namespace, selector.selector) : [];
  const names = (group: Summary[]): string[] => group.map(({ name }) => name);
  return [...groupBy(pods, standing)].flatMap(([label, group]) => row(label, listed(names(group), 5)));
}
