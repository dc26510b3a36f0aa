import type { Field } from '@/lib/k8s/field';
import { NAMESPACE, POD } from '@/lib/k8s/kind-keys';
import { labelSelector } from '@/lib/k8s/selector';
import { counted } from '@/lib/k8s/text';
import { dotted, row, section } from '@/lib/kinds/card-text';
import type { KindDefinition, RuleContext, Summary, TargetSet } from '@/lib/kinds/definition';
import { protocolOf } from '@/lib/kinds/protocol';
import { describeSelection, namespacesMatching, selectAcross } from '@/lib/kinds/selectors';
import { LABEL_SELECTOR, NETWORK_POLICY } from './keys';

const DIRECTIONS = [
  { type: 'Ingress', key: 'ingress', peers: 'from' },
  { type: 'Egress', key: 'egress', peers: 'to' },
] as const;

export type Direction = (typeof DIRECTIONS)[number] & { rules: Field[] };

/** Rules in a direction that `policyTypes` leaves out have no effect. */
export function directionsOf(object: Field): Direction[] {
  const types = object.get('spec', 'policyTypes').strings;
  return DIRECTIONS.map((direction) => ({ ...direction, rules: object.itemsAt('spec', direction.key) })).filter(
    ({ type, rules }) => (types.length > 0 ? types.includes(type) : type === 'Ingress' || rules.length > 0),
  );
}

export function portsOf(rule: Field): string {
  const describe = (port: Field): string => {
    const range = [port.get('port').intOrString ?? 'any', port.get('endPort').number].filter(Boolean).join('-');
    return `${range}/${protocolOf(port)}`;
  };
  return rule.itemsAt('ports').map(describe).join(', ') || 'any port';
}

function peersOf(peer: Field, policy: Summary, ctx: RuleContext): Omit<TargetSet, 'field'>[] {
  const [objects, namespaces] = [peer.get('podSelector'), peer.get('namespaceSelector')];
  if (!objects.exists && !namespaces.exists) return [];
  // An edge to every pod in the cluster would say less than one to each namespace.
  const isEveryPod = namespaces.exists && labelSelector(namespaces).length + labelSelector(objects).length === 0;
  if (isEveryPod) return [{ kind: NAMESPACE, name: 'all namespaces', members: () => namespacesMatching([], ctx) }];
  const name = describePods(peer, `namespace ${policy.namespace ?? ''}`);
  return [{ kind: POD, name, members: () => selectAcross(POD, { objects, namespaces }, policy.namespace, ctx) }];
}

function allowedPeers(policy: Summary, ctx: RuleContext): TargetSet[] {
  return directionsOf(ctx.body(policy.id)).flatMap(({ key, peers, rules }) =>
    rules.flatMap((rule) =>
      rule.itemsAt(peers).flatMap((peer) => {
        const edge = { field: peer.path, note: dotted(key, portsOf(rule)) };
        return peersOf(peer, policy, ctx).map((set) => ({ ...set, ...edge }));
      }),
    ),
  );
}

export function describePeer(peer: Field): string {
  const block = peer.get('ipBlock');
  const except = block.get('except').strings.join(', ');
  if (block.exists) return `${block.get('cidr').string ?? '?'}${except && ` except ${except}`}`;
  return describePods(peer, 'this namespace');
}

function describePods(peer: Field, home: string): string {
  const namespaces = peer.get('namespaceSelector');
  const place = namespaces.exists ? describeSelection('namespaces', namespaces) : home;
  return `${describeSelection('pods', peer.get('podSelector'))} in ${place}`;
}

/** Stands for a peer that very many policies have in common. */
export const sharedPeer: KindDefinition = {
  key: LABEL_SELECTOR,
  category: 'networking',
  namespaced: false,
  implied: true,
};

export const networkPolicy: KindDefinition = {
  key: NETWORK_POLICY,
  category: 'networking',
  namespaced: true,
  shortNames: ['netpol'],
  role: 'policy',
  relationships: [
    {
      type: 'governs',
      to: [POD],
      declaredBy: '`spec.podSelector`; an empty one selects every pod in the namespace',
      declared: (object, { namespace }) => {
        const field = object.get('spec', 'podSelector');
        return [{ kind: POD, namespace, selector: labelSelector(field), field: field.path }];
      },
    },
    {
      type: 'allows',
      to: [POD, NAMESPACE],
      declaredBy: '`ingress[].from` and `egress[].to`; a peer that is every pod anywhere ends at the Namespaces',
      computed: allowedPeers,
      isLocal: ({ facts }) => !facts.hasDistantPeers,
    },
  ],
  facts: (object) => ({
    hasDistantPeers: directionsOf(object)
      .flatMap(({ peers, rules }) => rules.flatMap((rule) => rule.itemsAt(peers)))
      .some((peer) => peer.get('namespaceSelector').exists),
  }),
  describe: (object) =>
    dotted(
      ...directionsOf(object).map(({ key, rules }) =>
        rules.length > 0 ? counted(rules.length, `${key} rule`) : `allows no ${key}`,
      ),
    ),
  details: (subject, ctx) => {
    const object = ctx.body(subject.id);
    const allowed = directionsOf(object).flatMap(({ type, peers, rules }) => {
      const rows = rules.flatMap((rule) =>
        row(portsOf(rule), `${peers} ${rule.itemsAt(peers).map(describePeer).join('; ') || 'anywhere'}`),
      );
      return section(`${type} allowed`, rows.length > 0 ? rows : row('Nothing', 'unless another policy allows it'));
    });
    return [
      ...section('Applies to', row('Pods', describeSelection('pods', object.get('spec', 'podSelector')))),
      ...allowed,
    ];
  },
};
