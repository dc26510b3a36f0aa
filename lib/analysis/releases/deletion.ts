// What becomes of a release's members when it is deleted, by each tool's own rules.
import { Field } from '@/lib/k8s/field';
import { isOfKind, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { ARGO_APPLICATION, CRD, FLUX_KUSTOMIZATION, HELM_RELEASE, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';
import type { Topology } from '@/lib/store/topology';
import { hasSetting } from './exemptions';
import { KUSTOMIZE_GROUP } from './marks';
import { memberEdges } from './membership';

const CASCADE = /^resources-finalizer\.argocd\.argoproj\.io(\/(background|foreground))?$/;

/** The edges to the release's existing members. For a member that would be kept, `note` says why. */
export function deletionOf(topology: Topology, release: ObjectId): { edge: Edge; isDeleted: boolean }[] {
  const whyAllStay = whyNothingIsDeleted(topology, release);
  return memberEdges(topology, release).flatMap((edge) => {
    if (!topology.get(edge.to) && !isOfKind(edge.to, HELM_RELEASE)) return [];
    const note = whyAllStay ?? whyKept(edge, new Field(topology.body(edge.to)));
    return { edge: note === undefined ? edge : { ...edge, note }, isDeleted: note === undefined };
  });
}

function whyNothingIsDeleted(topology: Topology, release: ObjectId): string | undefined {
  const body = new Field(topology.body(release));
  const spec = body.get('spec');
  if (isOfKind(release, ARGO_APPLICATION)) {
    const hasFinalizer = body.get('metadata', 'finalizers').strings.some((name) => CASCADE.test(name));
    if (!hasFinalizer) return 'no resources finalizer, which only the UI and the argocd command would add';
    return spec.get('syncPolicy', 'syncOptions').strings.find((option) => option === 'Delete=false');
  }
  if (spec.get('suspend').isTrue) return 'suspended';
  const account = spec.get('serviceAccountName').string;
  const { namespace } = parseId(release);
  if (
    account &&
    topology.covers(SERVICE_ACCOUNT, namespace) &&
    !topology.get(objectId(SERVICE_ACCOUNT, namespace, account))
  )
    return `its ServiceAccount ${account} is gone`;
  if (!isOfKind(release, FLUX_KUSTOMIZATION)) return undefined;
  const policy = spec.get('deletionPolicy').string ?? 'MirrorPrune';
  if (policy === 'Orphan') return 'deletionPolicy: Orphan';
  return policy === 'MirrorPrune' && !spec.get('prune').isTrue ? 'prune: false' : undefined;
}

export function whyKept({ from, to, field }: Edge, member: Field): string | undefined {
  const annotations = member.get('metadata', 'annotations');
  if (isOfKind(from, FLUX_KUSTOMIZATION)) {
    const settings = [
      ['prune', 'disabled'],
      ['reconcile', 'disabled'],
      ['ssa', 'ignore'],
    ] as const;
    const found = settings.find(([key, value]) => hasSetting(member, `${KUSTOMIZE_GROUP}/${key}`, value));
    const labels = member.get('metadata', 'labels').stringMap;
    const [name, namespace] = [labels[`${KUSTOMIZE_GROUP}/name`], labels[`${KUSTOMIZE_GROUP}/namespace`]];
    const isOwn = name === parseId(from).name && namespace === parseId(from).namespace;
    return found?.join(': ') ?? (isOwn ? undefined : name ? `labelled for ${name}` : "without Flux's labels");
  }
  if (annotations.get('helm.sh/resource-policy').string?.toLowerCase() === 'keep') return 'resource-policy: keep';
  if (!isOfKind(from, ARGO_APPLICATION))
    return isOfKind(to, CRD) && field !== 'manifest' ? "from the chart's crds/" : undefined;
  if (isOfKind(to, CRD)) return 'Argo CD deletes no CRD with an Application';
  const options = annotations.get('argocd.argoproj.io/sync-options').string?.split(',') ?? [];
  return options.some((option) => option.trim() === 'Delete=false') ? 'Delete=false' : undefined;
}
