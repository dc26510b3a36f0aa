import { controlOf } from '@/lib/analysis/controllers/index/visible-control';
import { objectId, splitKindKey, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { GROUP, SERVICE_ACCOUNT, USER } from '@/lib/k8s/kind-keys';
import { usualName } from '@/lib/k8s/managers';
import { SYSTEM_NAMESPACE } from '@/lib/kinds/infrastructure/control-plane';
import type { Topology } from '@/lib/store/topology';
import { API_SERVER, KUBELET, processOf } from './built-in';
import { holderOf, type ControllerWorkloads } from './controller-workloads';
import type { Lease } from './index/leases';
import { accountOf, HINT } from './index/operator-hints';

/** A controller's identity, without its current activity. */
export type Profile = ControllerWorkloads & {
  key: string;
  name: string;
  /** Only a built-in controller has one. */
  process?: string;
  identity?: ObjectId;
  leases: ObjectId[];
  /** The custom kinds that the controller reconciles. */
  kinds: KindKey[];
};

const ELECTION_SUFFIX = /(-controller)?(-leader)?(-election|-elect|-lock)?$/;

export function builtInProfile(topology: Topology, name: string, leases: readonly Lease[]): Profile {
  const process = processOf(name);
  const running = controlOf(topology)
    .filedUnder(HINT.name(process))
    .filter((each) => each.namespace === SYSTEM_NAMESPACE);
  const isOwn = ({ summary }: Lease): boolean =>
    summary.namespace === SYSTEM_NAMESPACE &&
    (summary.labels['apiserver.kubernetes.io/identity'] ?? summary.name) === process;
  const account = running.map(accountOf).find((id) => id?.endsWith(`/${process}`));
  return {
    key: name,
    name,
    process,
    workloads: running.map(({ id }) => id),
    evidence: running.length > 0 ? `it is named or labelled ${process}` : undefined,
    identity: account ?? usualIdentity(name, process),
    leases: leases.filter(isOwn).map(({ summary }) => summary.id),
    kinds: [],
  };
}

/** The identity that Kubernetes' default RBAC bindings give a built-in controller. */
function usualIdentity(name: string, process: string): ObjectId | undefined {
  if (name === KUBELET) return objectId(GROUP, null, 'system:nodes');
  if (name === API_SERVER) return objectId(GROUP, null, 'system:masters');
  if (name !== process) return objectId(SERVICE_ACCOUNT, SYSTEM_NAMESPACE, name);
  return name.startsWith('kube-') ? objectId(USER, null, `system:${name}`) : undefined;
}

/** Kubebuilder names a Lease HASH.DOMAIN, and the project's API groups end in the same domain. */
export function isNamedFor({ summary }: Lease, kinds: readonly KindKey[]): boolean {
  const [, domain] = /^[\w-]+(\..+\..+)$/.exec(summary.name) ?? [];
  return domain !== undefined && kinds.some((kind) => `.${splitKindKey(kind).group}`.endsWith(domain));
}

export function ownProfile(
  topology: Topology,
  known: ControllerWorkloads & Pick<Profile, 'key' | 'name'>,
  kinds: readonly KindKey[],
  leases: readonly Lease[],
): Profile {
  const { name, workloads } = known;
  const isOwn = (lease: Lease): boolean => {
    const holder = holderOf(topology, lease);
    if (holder !== undefined) return workloads.includes(holder);
    const title = lease.summary.name;
    if (lease.managers.some((manager) => usualName(manager) === name)) return true;
    if (title === name || title.replace(ELECTION_SUFFIX, '') === name) return true;
    return workloads.length === 0 && isNamedFor(lease, kinds);
  };
  const [first] = workloads.flatMap((id) => topology.get(id) ?? topology.dependents(id));
  return {
    ...known,
    identity: first && accountOf(first),
    leases: leases.filter(isOwn).map(({ summary }) => summary.id),
    kinds: [],
  };
}
