// Whether one rule of a NetworkPolicy lets a connection through.
import type { Field } from '@/lib/k8s/field';
import { objectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { labelSelector, matches } from '@/lib/k8s/selector';
import { protocolOf } from '@/lib/kinds/protocol';
import { NAME_LABEL } from '@/lib/kinds/selectors';
import type { Topology } from '@/lib/store/topology';
import { isWithin } from './addresses';
import type { Party } from './parties';
import type { Target } from './targets';

/** Yes, no, or the reason why it cannot be told. */
export type Match = boolean | string;

/** A named port is resolved in the receiving pod, even for an egress rule. */
export function matchesPort(rule: Field, { party, port, protocol }: Target): boolean {
  const entries = rule.itemsAt('ports');
  return (
    entries.length === 0 ||
    entries.some((entry) => {
      if (protocolOf(entry) !== protocol) return false;
      const first = entry.get('port').intOrString;
      if (first === undefined) return true;
      if (typeof first === 'number') return first <= port && port <= (entry.get('endPort').number ?? first);
      return party.ports.some((each) => each.name === first && each.port === port && each.protocol === protocol);
    })
  );
}

/** `home` is the policy's namespace, where a pod selector without a namespace selector applies. */
export function matchesPeer(topology: Topology, peer: Field, home: string | null, party: Party): Match {
  if (peer.get('ipBlock').exists) return matchesBlock(peer.get('ipBlock'), party);
  const [pods, namespaces] = [peer.get('podSelector'), peer.get('namespaceSelector')];
  if (party.namespace === null || (!pods.exists && !namespaces.exists)) return false;
  if (!matches(labelSelector(pods), party.labels)) return false;
  const match = namespaces.exists ? matchesNamespace(topology, namespaces, party.namespace) : party.namespace === home;
  return match === true && party.hostNetwork ? 'most plugins match no selector to a pod on the host network' : match;
}

function matchesNamespace(topology: Topology, field: Field, name: string): Match {
  const selector = labelSelector(field);
  const labels = topology.get(objectId(NAMESPACE, null, name))?.labels;
  const known = labels ? selector : selector.filter(({ key }) => key === NAME_LABEL);
  if (!matches(known, { ...labels, [NAME_LABEL]: name })) return false;
  return known.length === selector.length || `the labels of Namespace ${name} cannot be seen`;
}

function matchesBlock(block: Field, { ips }: Party): Match {
  const cidr = block.get('cidr').string ?? '';
  const except = block.get('except').strings;
  if (ips.length === 0) return (cidr === '0.0.0.0/0' && except.length === 0) || 'the pod has no address yet';
  return ips.some((ip) => isWithin(ip, cidr) && !except.some((range) => isWithin(ip, range)));
}
