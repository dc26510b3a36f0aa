import { groupBy, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { labelPairs, requiredPairs } from '@/lib/k8s/selector';
import { compareText, listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { NETWORK_POLICY } from '@/lib/kinds/networking/keys';
import { describePeer, directionsOf, portsOf, type Direction } from '@/lib/kinds/networking/network-policy';
import { selectorOf } from '@/lib/kinds/targets';
import { query } from '@/lib/query/query';
import type { Topology, TopologyDb } from '@/lib/store/topology';
import type { Party } from './parties';
import { PluginPolicies, type PluginPolicy } from './plugin-policies';
import { governs, policiesIn } from './policies';
import { matchesPeer, matchesPort, type Match } from './rules';
import type { Target } from './targets';

/** The verdict of the policies at one end of a connection. */
export type Decision = {
  verdict: 'allowed' | 'denied' | 'unknown';
  reason: string;
  /** The policies that allow the connection, each with its rule. If none does, the policies that isolate the pod. */
  policies: { id: ObjectId; field: string }[];
  /** The connection is allowed only because an ipBlock contains a pod's address. */
  byPodAddress?: true;
};

type Isolator = { policy: Summary; direction: Direction };
type Attempt = { policy: Summary; rule: Field; peers: Direction['peers']; peer?: Field; match: Match };

/** The policies of one direction: at the sender for egress, at the receiver for ingress. */
export class PolicyEvaluator {
  private readonly plugins: PluginPolicies;

  constructor(
    private readonly topology: Topology,
    private readonly key: Direction['key'],
  ) {
    this.plugins = new PluginPolicies(topology);
  }

  /** A key that is equal for pods at this end to which the same policies apply. */
  asGuarded(party: Party): string {
    const policies = [...this.isolating(party), ...this.ofPlugins(party)].map(({ policy }) => policy.id);
    return [party.namespace, party.hostNetwork, ...policies].join();
  }

  /**
   * Builds a key function for pods at the far end. Two pods get the same key if the policies of `guarded` treat them
   * alike.
   */
  asPeerOf(guarded: readonly Party[]): (party: Party) => string {
    const peers = unique(guarded.flatMap((each) => this.isolating(each))).flatMap(({ policy, direction }) =>
      direction.rules
        .flatMap((rule) => rule.itemsAt(direction.peers))
        .map((peer) => ({ peer, home: policy.namespace })),
    );
    return (party) => peers.map(({ peer, home }) => matchesPeer(this.topology, peer, home, party)).join();
  }

  /** A plugin's own policy can deny what NetworkPolicies allow, and allow what they do not. */
  decide(guarded: Party, other: Party, target: Target): Decision {
    const decision = this.byNetworkPolicies(guarded, other, target);
    const plugins = this.ofPlugins(guarded);
    if (plugins.length === 0) return decision;
    const names = unique(plugins.map(({ policy }) => nameWithKind(policy.id)));
    const [verb, whose] = names.length > 1 ? ['apply', 'their'] : ['applies', 'its'];
    const alone =
      decision.verdict === 'unknown' ? '' : `. By Kubernetes' NetworkPolicies alone it is ${decision.verdict}`;
    return {
      verdict: 'unknown',
      reason: `${listed(names)} ${verb} to this ${this.key}, and ${whose} rules are not evaluated${alone}`,
      policies: [...plugins.map(({ policy, scope }) => ({ id: policy.id, field: scope.field })), ...decision.policies],
    };
  }

  private ofPlugins({ id, namespace }: Party): PluginPolicy[] {
    const subject = id !== undefined && this.plugins.existFor(namespace) ? this.topology.get(id) : undefined;
    return subject ? this.plugins.selecting(subject).filter(({ scope }) => scope.directions.includes(this.key)) : [];
  }

  /** NetworkPolicies are additive, so one that allows the connection decides it, even if others cannot be seen. */
  private byNetworkPolicies(guarded: Party, other: Party, target: Target): Decision {
    const { key } = this;
    const end = key === 'egress' ? 'sender' : 'receiver';
    const { namespace } = guarded;
    if (namespace === null)
      return { verdict: 'allowed', reason: `The ${end} is no pod, so no policy applies to it`, policies: [] };
    const isolators = this.isolating(guarded);
    const attempts = isolators.flatMap((isolator) => this.attempts(isolator, other, target));
    const allowing = attempts.filter(({ match }) => match === true);
    const [first] = allowing;
    if (first) {
      const byPodAddress = other.namespace !== null && allowing.every(({ peer }) => peer?.get('ipBlock').exists);
      const reason = `${first.policy.name} allows ${describe(first)}`;
      return { verdict: 'allowed', reason, policies: allowing.map(placeOf), ...(byPodAddress && { byPodAddress }) };
    }

    const policies = isolators.map(({ policy }) => ({ id: policy.id, field: 'spec.podSelector' }));
    const names = listed(isolators.map(({ policy }) => policy.name));
    const isolation =
      isolators.length > 0
        ? `${names} ${isolators.length > 1 ? 'isolate' : 'isolates'} the ${end} for ${key}, and no rule allows this`
        : `No policy isolates the ${end} for ${key}`;
    const unknown = (doubt: string): Decision => ({
      verdict: 'unknown',
      reason: `${isolation}, but ${doubt}`,
      policies,
    });
    const doubtful = attempts.find(({ match }) => typeof match === 'string');
    if (doubtful) {
      const reason = `${doubtful.policy.name} allows ${describe(doubtful)}, but ${String(doubtful.match)}`;
      return { verdict: 'unknown', reason, policies: [placeOf(doubtful)] };
    }
    if (!this.topology.covers(NETWORK_POLICY, namespace))
      return unknown(`not every NetworkPolicy in ${namespace} can be seen`);
    if (isolators.length === 0) return { verdict: 'allowed', reason: isolation, policies };
    if (guarded.hostNetwork) return unknown('most plugins apply no policy to a pod on the host network');
    if (key === 'ingress' && other.hostNetwork)
      return unknown("the sender is on the host network, and a pod's own node can always reach it");
    return { verdict: 'denied', reason: isolation, policies };
  }

  private attempts({ policy, direction: { rules, peers } }: Isolator, other: Party, target: Target): Attempt[] {
    return rules
      .filter((rule) => matchesPort(rule, target))
      .flatMap((rule): Attempt[] => {
        const listedPeers = rule.itemsAt(peers);
        if (listedPeers.length === 0) return [{ policy, rule, peers, match: true }];
        return listedPeers.map((peer) => ({
          policy,
          rule,
          peers,
          peer,
          match: matchesPeer(this.topology, peer, policy.namespace, other),
        }));
      });
  }

  private isolating({ namespace, labels }: Party): Isolator[] {
    const byLabel = namespace === null ? undefined : indexIn(this.topology, namespace);
    return [ANY_LABEL, ...labelPairs(labels)]
      .flatMap((pair) => byLabel?.get(pair) ?? [])
      .filter(({ policy, direction }) => direction.key === this.key && governs(policy, labels))
      .sort((a, b) => compareText(a.policy.id, b.policy.id));
  }
}

const ANY_LABEL = '';

/** One query for each policy, because a query that read many bodies would depend on every body in the namespace. */
const directionsAt = query(({ topology }: TopologyDb, id: ObjectId) =>
  directionsOf(new Field({ spec: topology.body(id)?.spec })),
);

/**
 * Indexes policies by a label that their pods must have. Cached, since every call in the namespace is checked against
 * it.
 */
const indexIn = query(({ topology }: TopologyDb, namespace: string) => {
  const isolators = policiesIn(topology, namespace).flatMap((policy) =>
    directionsAt(topology, policy.id).map((direction): Isolator => ({ policy, direction })),
  );
  return groupBy(isolators, ({ policy }) => requiredPairs(selectorOf(policy)?.selector ?? [])[0] ?? ANY_LABEL);
});

function placeOf({ policy, rule, peer }: Attempt): Decision['policies'][number] {
  return { id: policy.id, field: (peer ?? rule).path };
}

function describe({ rule, peers, peer }: Attempt): string {
  return `${portsOf(rule)} ${peers} ${peer ? describePeer(peer) : 'anywhere'}`;
}
