// Separates changes (writes to desired state) from reactions (status, and writes that controllers derive from an
// owner).
import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import { recordedRelease } from '@/lib/analysis/releases/attempts';
import type { FieldChange } from '@/lib/k8s/changes/field-changes';
import { isEventId } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { LEASE } from '@/lib/k8s/kind-keys';
import { isControlPlane } from '@/lib/k8s/managers';

/** Metadata that the API server and controllers maintain for their own use. */
const BOOKKEEPING =
  /^(status\b|operation\b|spec\.finalizers|metadata\.(generation|finalizers|uid|creationTimestamp|deletion\w+|ownerReferences)\b)|\["(deployment\.kubernetes\.io\/|deprecated\.daemonset\.|control-plane\.alpha\.kubernetes\.io\/leader|cluster-autoscaler\.kubernetes\.io\/last-updated)/;
/** Objects that Kubernetes creates by itself, without an owner reference. */
const AUTOMATIC = /^core\/(ConfigMap\/[^/]+\/kube-root-ca\.crt|ServiceAccount\/[^/]+\/default)$/;

type Policy = Pick<DriftPolicy, 'isPersonsTool'>;

/** False for kinds whose writes are always reactions, and for Helm's release records. */
export function mayChange(id: ObjectId, object: KubeObject): boolean {
  return !isEventId(id) && parseId(id).kindKey !== LEASE && recordedRelease(id, object) === undefined;
}

/** Whether a controller generates the object from another one. */
export function isDerived(id: ObjectId, { metadata }: KubeObject): boolean {
  const isOwned = new Field(metadata.ownerReferences).items().length > 0;
  return isOwned || parseId(id).kindKey === 'core/Endpoints' || AUTOMATIC.test(id);
}

/** Whether a creation or deletion is a change. A deletion has no managers. */
export function isWantedObject(id: ObjectId, object: KubeObject, managers: readonly string[], policy: Policy): boolean {
  if (managers.some((manager) => policy.isPersonsTool(manager))) return true;
  return !isDerived(id, object) && !(managers.length > 0 && managers.every(isControlPlane));
}

/** The fields of an update that make it a change. */
export function wantedFields<T extends FieldChange>(fields: readonly T[], isOfDerived: boolean, policy: Policy): T[] {
  return fields.filter(({ field, managers = [] }) => {
    if (BOOKKEEPING.test(field)) return false;
    if (managers.some((manager) => policy.isPersonsTool(manager))) return true;
    // An autoscaler's field manager is the controller manager, but its write to `spec.replicas` is still a change.
    return !isOfDerived && (field === 'spec.replicas' || managers.length === 0 || !managers.every(isControlPlane));
  });
}

/** Whether the write asked for the object's deletion, which finalizers may hold up. */
export function beginsDeletion(before: KubeObject, after: KubeObject | undefined): boolean {
  return !before.metadata.deletionTimestamp && (after === undefined || Boolean(after.metadata.deletionTimestamp));
}
