// What belongs to Kubernetes itself, and so is folded away or left out by default.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import { SYSTEM_NAMESPACE } from '@/lib/kinds/infrastructure/control-plane';
import { hasStockLabel, isStock } from '@/lib/kinds/security/rbac';

const SYSTEM_NAMESPACES = [SYSTEM_NAMESPACE, 'kube-public', 'kube-node-lease'];
/** Named like Kubernetes' components, but they stand for people or workloads at large. */
const ANYONE = /^system:(authenticated|unauthenticated|anonymous|serviceaccounts)(:|$)/;
/** Add-ons such as the vertical autoscaler name their bindings so too. */
const BORROWED_NAME = /^system:(?!controller:)/;

export function isSystemNamespace(name: string): boolean {
  return SYSTEM_NAMESPACES.includes(name);
}

/** The namespace that an object is in, or that it is. */
export function homeOf(id: ObjectId): string | null {
  const { kindKey, namespace, name } = parseId(id);
  return kindKey === NAMESPACE ? name : namespace;
}

/** By its name or labels, it came with Kubernetes or a distribution. */
export function isStockObject({ topology }: ClusterView, id: ObjectId): boolean {
  return isStock(parseId(id).name, topology.get(id)?.labels ?? {});
}

/** An object in one of Kubernetes' namespaces, or a stock one that has no namespace. */
export function isSystem(db: ClusterView, id: ObjectId): boolean {
  const home = homeOf(id);
  return home === null ? isStockObject(db, id) : isSystemNamespace(home);
}

/** A part of Kubernetes, with nothing but the rights that it came with. An add-on in kube-system is not. */
export function isKubernetesOwn(db: ClusterView, subject: ObjectId, bindings: readonly ObjectId[]): boolean {
  const { kindKey, namespace, name } = parseId(subject);
  const isAccount = kindKey === SERVICE_ACCOUNT;
  const isComponent = isAccount ? namespace === SYSTEM_NAMESPACE : /^(system|eks):/.test(name) && !ANYONE.test(name);
  const cameWithIt = (binding: ObjectId): boolean =>
    isAccount && BORROWED_NAME.test(parseId(binding).name)
      ? hasStockLabel(db.topology.get(binding)?.labels ?? {})
      : isStockObject(db, binding);
  return isComponent && bindings.every(cameWithIt);
}
