import { getOrCreate, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { NETWORK_POLICY } from '@/lib/kinds/networking/keys';
import { describePeer, directionsOf, portsOf, type Direction } from '@/lib/kinds/networking/network-policy';
import { query } from '@/lib/query/query';
import type { Topology, TopologyDb } from '@/lib/store/topology';
import type { Party } from './parties';
import { PluginPolicies, type PluginPolicy } from './plugin-policies';
import { governs, policiesIn } from './policies';
import { matchesPeer, matchesPort, type Match } from './rules';
import type { Target } from './targets';

/** What the policies of one end make of a connection. */
export type Decision = {
  verdict: 'allowed' | 'denied' | 'unknown';
  reason: string;
  /** Those that allow it, each with its rule. Otherwise those that isolate the pod. */
  policies: { id: ObjectId; field: string }[];
  /** It is allowed only because an ipBlock holds a pod's address. */
  byPodAddress?: true;
};

type Isolator = { policy: Summary; direction: Direction };
type Attempt = { policy: Summary; rule: Field; peers: Direction['peers']; peer?: Field; match: Match };

/** The policies of one direction: at the sender for egress, at the receiver for ingress. */
export class PolicyEvaluator {
  private readonly isolators = new Map<string | null, Isolator[]>();
  private readonly plugins: PluginPolicies;

  constructor(
    private readonly topology: Topology,
    private readonly key: Direction['key'],
  ) {
    this.plugins = new PluginPolicies(topology);
  }

  /** Equal for two pods at this gate that it cannot tell apart. */
  asGuarded(party: Party): string {
    const policies = [...this.isolating(party), ...this.ofPlugins(party)].map(({ policy }) => policy.id);
    return [party.namespace, party.hostNetwork, ...policies].join();
  }

  /** Equal for two pods at the far end that no policy of these namespaces tells apart. */
  asPeer(party: Party, namespaces: readonly (string | null)[]): string {
    const matches = namespaces.flatMap((namespace) =>
      this.isolatorsIn(namespace)
        .flatMap(({ direction }) => direction.rules.flatMap((rule) => rule.itemsAt(direction.peers)))
        .map((peer) => matchesPeer(this.topology, peer, namespace, party)),
    );
    return matches.join();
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

  private ofPlugins({ id }: Party): PluginPolicy[] {
    const subject = id === undefined ? undefined : this.topology.get(id);
    return subject ? this.plugins.selecting(subject).filter(({ scope }) => scope.directions.includes(this.key)) : [];
  }

  /** NetworkPolicies only add: one that allows settles it, whatever else cannot be seen. */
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
    return this.isolatorsIn(namespace).filter(({ policy }) => governs(policy, labels));
  }

  private isolatorsIn(namespace: string | null): Isolator[] {
    return getOrCreate(this.isolators, namespace, () =>
      namespace === null
        ? []
        : directionsIn(this.topology, namespace).filter(({ direction }) => direction.key === this.key),
    );
  }
}

/** Cached, since every call of a namespace is checked against its policies. */
const directionsIn = query(({ topology }: TopologyDb, namespace: string): Isolator[] =>
  policiesIn(topology, namespace).flatMap((policy) =>
    directionsOf(new Field(topology.body(policy.id))).map((direction) => ({ policy, direction })),
  ),
);

function placeOf({ policy, rule, peer }: Attempt): Decision['policies'][number] {
  return { id: policy.id, field: (peer ?? rule).path };
}

function describe({ rule, peers, peer }: Attempt): string {
  return `${portsOf(rule)} ${peers} ${peer ? describePeer(peer) : 'anywhere'}`;
}
