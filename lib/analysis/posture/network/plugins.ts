import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { totalOf } from '@/lib/k8s/state-counts';
import { listed } from '@/lib/k8s/text';

export const PLUGIN_CAVEAT = 'NetworkPolicies take effect only if the network plugin enforces them.';

const OTHER_POLICIES =
  /^(cilium\.io|(crd\.)?projectcalico\.org|crd\.antrea\.io|policy\.networking\.k8s\.io)\/.*NetworkPolicy$|^security\.istio\.io\/AuthorizationPolicy$/;

/** Plugins and meshes have policies of their own, which can allow or deny more. */
export function otherPolicyCaveats(db: ClusterView): string[] {
  return [...unevaluated(db), ...unlisted(db)];
}

function unlisted({ topology }: ClusterView): string[] {
  const kinds = topology
    .coverage()
    .filter(({ kind, status }) => OTHER_POLICIES.test(kind) && (status === 'forbidden' || status === 'unavailable'));
  const names = unique(kinds.map(({ kind }) => labelOf(kind))).sort();
  return names.length > 0 ? [`Other policies may also govern traffic, and cannot be listed: ${listed(names)}.`] : [];
}

function labelOf(key: KindKey): string {
  return `${splitKindKey(key).kind} (${splitKindKey(key).group})`;
}

function unevaluated({ counts }: ClusterView): string[] {
  const kinds = [...counts.values()].flatMap((byKind) =>
    [...byKind].flatMap(([kind, states]) => (OTHER_POLICIES.test(kind) && totalOf(states) > 0 ? kind : [])),
  );
  const names = unique(kinds).map(labelOf);
  return names.length > 0
    ? [`Other policies also govern traffic, and are not evaluated: ${listed(names.sort())}.`]
    : [];
}
