// The labels and annotations by which a member opts out of what its release does.
import type { Field } from '@/lib/k8s/field';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { FLUX_HELM_RELEASE, FLUX_KUSTOMIZATION } from '@/lib/k8s/kind-keys';
import { HELM_GROUP, KUSTOMIZE_GROUP } from './marks';

/** Flux reads each setting from a label or an annotation, case-insensitively. */
export function hasSetting(member: Field, key: string, ...values: string[]): boolean {
  return ['labels', 'annotations'].some((section) =>
    values.includes(member.get('metadata', section, key).string?.toLowerCase() ?? ''),
  );
}

/** A Kustomization neither creates, changes nor prunes the object. */
export function isSkippedByFlux(member: Field): boolean {
  return (
    hasSetting(member, `${KUSTOMIZE_GROUP}/reconcile`, 'disabled') ||
    hasSetting(member, `${KUSTOMIZE_GROUP}/ssa`, 'ignore')
  );
}

/** Flux never writes to the object again once it exists. */
export function isNeverApplied(member: Field): boolean {
  return isSkippedByFlux(member) || hasSetting(member, `${KUSTOMIZE_GROUP}/ssa`, 'ifnotpresent');
}

/** Whether the member opts out of its release's drift correction. */
export function isExempt(release: ObjectId, member: Field): boolean {
  if (isOfKind(release, FLUX_KUSTOMIZATION)) return isNeverApplied(member);
  if (isOfKind(release, FLUX_HELM_RELEASE)) return hasSetting(member, `${HELM_GROUP}/driftDetection`, 'disabled');
  return member.get('metadata', 'annotations', 'argocd.argoproj.io/hook').exists;
}
