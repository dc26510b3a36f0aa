import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { splitKindKey } from '@/lib/k8s/identity';
import { totalOf } from '@/lib/k8s/state-counts';
import { listed } from '@/lib/k8s/text';

export const PLUGIN_CAVEAT = 'NetworkPolicies take effect only if the network plugin enforces them.';

const OTHER_POLICIES =
  /^(cilium\.io|(crd\.)?projectcalico\.org|crd\.antrea\.io|policy\.networking\.k8s\.io)\/.*NetworkPolicy$|^security\.istio\.io\/AuthorizationPolicy$/;

/** Plugins and meshes have policies of their own, which can allow or deny more. */
export function otherPolicyCaveats({ counts }: ClusterView): string[] {
  const kinds = [...counts.values()].flatMap((byKind) =>
    [...byKind].flatMap(([kind, states]) => (OTHER_POLICIES.test(kind) && totalOf(states) > 0 ? kind : [])),
  );
  const names = unique(kinds).map((key) => `${splitKindKey(key).kind} (${splitKindKey(key).group})`);
  return names.length > 0
    ? [`Other policies also govern traffic, and are not evaluated: ${listed(names.sort())}.`]
    : [];
}
