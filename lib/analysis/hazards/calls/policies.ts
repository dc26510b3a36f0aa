// Whether NetworkPolicies block a call or its DNS lookup, by the rules of `can-reach`.
import { podFields, workloadOf } from '@/lib/analysis/posture/workloads';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { BadQuestion, outsider, partiesOf, partyOf, type Party } from '@/lib/analysis/posture/network/parties';
import { policiesIn } from '@/lib/analysis/posture/network/policies';
import { isDenied, pathsBetween, type Path } from '@/lib/analysis/posture/network/reach';
import { destinationOf, type Target } from '@/lib/analysis/posture/network/targets';
import { unique } from '@/lib/k8s/collections';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE, POD } from '@/lib/k8s/kind-keys';
import { equalitySelector } from '@/lib/k8s/selector';
import { listed } from '@/lib/k8s/text';
import type { FindingEvidence } from '@/lib/k8s/wire';
import { isRunningPod } from '@/lib/kinds/targets';
import { query } from '@/lib/query/query';
import { groupOf } from '@/lib/store/inputs';
import type { ServicePort } from './backends';
import type { Caller } from './callers';
import { CLUSTER_DNS } from './dns';
import type { Fault } from './fault';

/** NodeLocal DNSCache's usual address. */
const NODE_CACHE = '169.254.20.10';

function sendersOf(db: ClusterView, id: ObjectId): Party[] {
  const caller = db.topology.get(id);
  return caller ? partiesOf(db, caller) : [];
}

/** The key is a Service and a port, such as `core/Service/shop/cart 80/TCP`. */
function targetsOf(db: ClusterView, key: string): Target[] {
  const [id = '', port] = key.split(' ');
  const service = db.topology.get(id);
  try {
    return service ? destinationOf(db, service, port).targets : [];
  } catch (error) {
    if (error instanceof BadQuestion) return [];
    throw error;
  }
}

// One sample pod of a workload. If it gets through, the call is not blocked, and the other pods need no check.
const firstSender = query((db: ClusterView, id: ObjectId): Party | undefined => {
  const { topology } = db;
  const { namespace = null, facts } = topology.get(id) ?? {};
  // A dependency on one list takes less memory than a dependency on each pod.
  const alike = facts?.templateLabels ? topology.list(POD, namespace, equalitySelector(facts.templateLabels)) : [];
  const pod = alike.find((each) => isRunningPod(each) && workloadOf(topology, each).id === id);
  return pod ? partyOf(pod) : sendersOf(db, id)[0];
});
const firstTarget = query((db: ClusterView, key: string) => targetsOf(db, key)[0]);

/** The paths from a caller's pods, if the policies deny them all. */
function cutPaths(
  db: ClusterView,
  caller: ObjectId,
  first: Target | undefined,
  all: () => Target[],
): Path[] | undefined {
  const sender = firstSender(db, caller);
  if (!sender || !first || !isDenied(db, sender, first)) return undefined;
  const paths = pathsBetween(db, sendersOf(db, caller), all());
  return paths.every(({ verdict }) => verdict === 'denied') ? paths : undefined;
}

/** Every destination that a DNS lookup may have. If no DNS pod can be seen, the usual ones are assumed. */
const dnsTargets = query((db: ClusterView): Target[] => {
  const at = (party: Party, port: number): Target => ({ party, port, protocol: 'UDP' });
  const pods = CLUSTER_DNS.flatMap(({ service }) => targetsOf(db, `${service} 53/UDP`));
  const usual = CLUSTER_DNS.map(({ service, labels, port }) => {
    const ports = [{ name: 'dns', port, protocol: 'UDP' }];
    return at({ namespace: parseId(service).namespace, labels, ips: [], hostNetwork: false, ports }, port);
  });
  const addresses = [NODE_CACHE, ...CLUSTER_DNS.flatMap(({ service }) => db.topology.get(service)?.facts.ips ?? [])];
  return [...(pods.length > 0 ? pods : usual), ...addresses.map((ip) => at(outsider(ip), 53))];
});

const lookupsOf = query((db: ClusterView, id: ObjectId) => cutPaths(db, id, dnsTargets(db)[0], () => dnsTargets(db)));

export function lookupFault(db: ClusterView, { id, dnsPolicy }: Caller): Fault | undefined {
  if (dnsPolicy === 'None' || !hasPolicies(db, groupOf(id))) return undefined;
  const paths = lookupsOf(db, id);
  if (paths === undefined) return undefined;
  const policies = policiesAt(paths, 'egress');
  return {
    step: 'dns-policy',
    reason: `${subjectOf(policies)} no egress to the cluster's DNS`,
    evidence: [...policies.map((object) => ({ object })), labelsOf(id)],
  };
}

export function policyFault(
  db: ClusterView,
  caller: ObjectId,
  service: ObjectId,
  { ports, workloads }: { ports: readonly ServicePort[]; workloads: readonly ObjectId[] },
): Fault | undefined {
  if (!hasPolicies(db, groupOf(caller)) && !hasPolicies(db, groupOf(service))) return undefined;
  const keys = ports.map(({ port, protocol }) => `${service} ${port}/${protocol}`);
  const first = keys.map((key) => firstTarget(db, key)).find(Boolean);
  const paths = cutPaths(db, caller, first, () => keys.flatMap((key) => targetsOf(db, key)));
  if (paths === undefined) return undefined;
  const on = listed(unique(paths.map(({ port }) => port)));
  const [egress, ingress] = [policiesAt(paths, 'egress'), policiesAt(paths, 'ingress')];
  const clauses = [
    egress.length > 0 && `${subjectOf(egress)} no egress to its pods on ${on}`,
    ingress.length > 0 && `${subjectOf(ingress)} no ingress from ${parseId(caller).name} on ${on}`,
  ];
  const namespaces = unique([caller, service].map((id) => objectId(NAMESPACE, null, parseId(id).namespace ?? '')));
  return {
    step: 'policy',
    reason: clauses.filter(Boolean).join(', and '),
    evidence: [
      ...unique([...egress, ...ingress]).map((object) => ({ object })),
      ...unique([caller, ...workloads]).map(labelsOf),
      { object: service, fields: ['spec.ports', 'spec.selector'] },
      ...namespaces.filter((id) => db.topology.allows(id)).map((object) => ({ object, fields: ['metadata.labels'] })),
    ],
  };
}

const hasPolicies = query(({ topology }: ClusterView, namespace: string) => policiesIn(topology, namespace).length > 0);

function policiesAt(paths: readonly Path[], end: 'egress' | 'ingress'): ObjectId[] {
  return unique(
    paths.flatMap((path) => (path[end].verdict === 'denied' ? path[end].policies.map(({ id }) => id) : [])),
  );
}

function subjectOf(policies: readonly ObjectId[]): string {
  const names = listed(policies.map((id) => parseId(id).name));
  return policies.length > 1 ? `NetworkPolicies ${names} allow` : `NetworkPolicy ${names} allows`;
}

function labelsOf(object: ObjectId): FindingEvidence {
  return { object, fields: podFields(object, 'metadata.labels') };
}
