// Whether a pod's resolver can turn a Service's name into an address.
import { podFields } from '@/lib/analysis/posture/workloads';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { rangeOf } from '@/lib/analysis/posture/network/addresses';
import { objectId, parseId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import type { Call } from '@/lib/kinds/workloads/template/calls';
import type { Caller } from './callers';
import type { Fault } from './fault';

/** Where distributions put the cluster's DNS, with the labels and port of its pods. */
export const CLUSTER_DNS = [
  { service: objectId(SERVICE, 'kube-system', 'kube-dns'), labels: { 'k8s-app': 'kube-dns' }, port: 53 },
  {
    service: objectId(SERVICE, 'openshift-dns', 'dns-default'),
    labels: { 'dns.operator.openshift.io/daemonset-dns': 'default' },
    port: 5353,
  },
] as const;

export function resolverFault(db: ClusterView, caller: Caller, call: Call): Fault | undefined {
  const { id, dnsPolicy, hostNetwork, nameservers, searches } = caller;
  const fault = (reason: string, ...paths: string[]): Fault => ({
    step: 'resolver',
    reason,
    evidence: [{ object: id, fields: [...podFields(id, ...paths), ...call.fields] }],
  });
  const usesNodeDns = dnsPolicy === 'Default' || (dnsPolicy === 'ClusterFirst' && hostNetwork);
  if (!usesNodeDns && dnsPolicy !== 'None') return undefined;
  const paths = ['spec.dnsPolicy', 'spec.dnsConfig', ...(dnsPolicy === 'ClusterFirst' ? ['spec.hostNetwork'] : [])];
  if (!nameservers.some((ip) => mayBeClusterDns(db, ip))) {
    if (!usesNodeDns)
      return fault(`its dnsPolicy None asks only ${listed(nameservers)}, and not the cluster's DNS`, ...paths);
    const setting = `dnsPolicy ${dnsPolicy}${dnsPolicy === 'Default' ? '' : ' on the host network'}`;
    return fault(`its ${setting} uses the Node's DNS, and not the cluster's`, ...paths);
  }
  const isComplete = (name: string): boolean => name.includes(`${qualified(call)}.svc.`);
  if (isComplete(call.host) || searches.some((domain) => isComplete(`${call.host}.${domain}`))) return undefined;
  return fault(`no search domain in its dnsConfig completes the name ${call.host}`, ...paths);
}

function qualified({ service }: Call): string {
  const { name, namespace } = parseId(service);
  return `${name}.${namespace ?? ''}`;
}

/** A local address is a forwarding cache. A private address is ruled out only if every Service's address is known. */
function mayBeClusterDns({ topology }: ClusterView, ip: string): boolean {
  const range = rangeOf(ip);
  if (range === 'local' || topology.list(SERVICE, null).some(({ facts }) => facts.ips?.includes(ip))) return true;
  const isKnown = topology.covers(SERVICE, null) && CLUSTER_DNS.some(({ service }) => topology.get(service));
  return range === 'private' && !isKnown;
}
