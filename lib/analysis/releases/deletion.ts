// What becomes of a release's members when it is deleted, by each tool's own rules.
import { Field } from '@/lib/k8s/field';
import { isOfKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { ARGO_APPLICATION, CRD, FLUX_KUSTOMIZATION, HELM_RELEASE } from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';
import type { Topology } from '@/lib/store/topology';
import { hasSetting } from './exemptions';
import { KUSTOMIZE_GROUP } from './marks';
import { memberEdges } from './membership';

const CASCADE = /^resources-finalizer\.argocd\.argoproj\.io(\/(background|foreground))?$/;

/** The edges to its members that exist. On those that stay, `note` says why. */
export function deletionOf(topology: Topology, release: ObjectId): { edge: Edge; isDeleted: boolean }[] {
  const whyAllStay = whyNothingIsDeleted(release, new Field(topology.body(release)));
  return memberEdges(topology, release).flatMap((edge) => {
    if (!topology.get(edge.to) && !isOfKind(edge.to, HELM_RELEASE)) return [];
    const note = whyAllStay ?? whyKept(edge, new Field(topology.body(edge.to)));
    return { edge: note === undefined ? edge : { ...edge, note }, isDeleted: note === undefined };
  });
}

function whyNothingIsDeleted(release: ObjectId, body: Field): string | undefined {
  const spec = body.get('spec');
  if (isOfKind(release, ARGO_APPLICATION)) {
    const hasFinalizer = body.get('metadata', 'finalizers').strings.some((name) => CASCADE.test(name));
    return hasFinalizer ? undefined : 'no resources finalizer, which only the UI and the argocd command would add';
  }
  if (spec.get('suspend').isTrue) return 'suspended';
  if (!isOfKind(release, FLUX_KUSTOMIZATION)) return undefined;
  const policy = spec.get('deletionPolicy').string ?? 'MirrorPrune';
  if (policy === 'Orphan') return 'deletionPolicy: Orphan';
  return policy === 'MirrorPrune' && !spec.get('prune').isTrue ? 'prune: false' : undefined;
}

function whyKept({ from, to, field }: Edge, member: Field): string | undefined {
  const annotations = member.get('metadata', 'annotations');
  if (isOfKind(from, FLUX_KUSTOMIZATION)) {
    const settings = [
      ['prune', 'disabled'],
      ['reconcile', 'disabled'],
      ['ssa', 'ignore'],
    ] as const;
    const found = settings.find(([key, value]) => hasSetting(member, `${KUSTOMIZE_GROUP}/${key}`, value));
    const labelled = member.get('metadata', 'labels', `${KUSTOMIZE_GROUP}/name`).string;
    return found?.join(': ') ?? (labelled && labelled !== parseId(from).name ? `labelled for ${labelled}` : undefined);
  }
  if (annotations.get('helm.sh/resource-policy').string?.toLowerCase() === 'keep') return 'resource-policy: keep';
  if (!isOfKind(from, ARGO_APPLICATION))
    return isOfKind(to, CRD) && field !== 'manifest' ? "from the chart's crds/" : undefined;
  if (isOfKind(to, CRD)) return 'Argo CD deletes no CRD with an Application';
  const options = annotations.get('argocd.argoproj.io/sync-options').string?.split(',') ?? [];
  return options.some((option) => option.trim() === 'Delete=false') ? 'Delete=false' : undefined;
}
