// What belongs to Kubernetes itself, and so is folded away or left out by default.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import { SYSTEM_NAMESPACE } from '@/lib/kinds/infrastructure/control-plane';
import { hasStockLabel, isStock } from '@/lib/kinds/security/rbac';

const SYSTEM_NAMESPACES = [SYSTEM_NAMESPACE, 'kube-public', 'kube-node-lease'];
/** These are named like Kubernetes' components, but stand for all users or all workloads. */
const ANYONE = /^system:(authenticated|unauthenticated|anonymous|serviceaccounts)(:|$)/;
/** Add-ons, such as the Vertical Pod Autoscaler, also give their bindings `system:` names. */
const BORROWED_NAME = /^system:(?!controller:)/;

export function isSystemNamespace(name: string): boolean {
  return SYSTEM_NAMESPACES.includes(name);
}

/** An object's namespace, or its own name if it is a Namespace. */
export function homeOf(id: ObjectId): string | null {
  const { kindKey, namespace, name } = parseId(id);
  return kindKey === NAMESPACE ? name : namespace;
}

/** Whether an object's name or labels show that it came with Kubernetes or a distribution. */
export function isStockObject({ topology }: ClusterView, id: ObjectId): boolean {
  return isStock(parseId(id).name, topology.get(id)?.labels ?? {});
}

/** An object in one of Kubernetes' namespaces, or a stock one that has no namespace. */
export function isSystem(db: ClusterView, id: ObjectId): boolean {
  const home = homeOf(id);
  return home === null ? isStockObject(db, id) : isSystemNamespace(home);
}

/** Whether a subject is a Kubernetes component with only its default rights. An add-on in kube-system is not. */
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
