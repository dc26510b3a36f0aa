// Argo CD and Flux report the commit that they applied. A render of that commit equals what they sent only if the
// release's settings and variables were the same too.
import { isNeverApplied } from '@/lib/analysis/releases/exemptions';
import { deployedBy } from '@/lib/analysis/releases/membership';
import { Field } from '@/lib/k8s/field';
import { isOfKind, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import { ARGO_APPLICATION, FLUX_KUSTOMIZATION } from '@/lib/k8s/kind-keys';
import { latestFirst, Ownership, type Writer } from '@/lib/k8s/managed-fields';
import { usualName } from '@/lib/k8s/managers';
import { conditionIs } from '@/lib/kinds/conditions';
import type { Topology } from '@/lib/store/topology';
import type { FieldCursor } from './compare/field-cursor';
import { declaredSteps } from './origins';
import type { Declaration } from './providers';

type Subject = { topology: Topology; id: ObjectId; declaration: Declaration };

export function sentFromCommit(place: FieldCursor, { topology, id, declaration }: Subject): boolean {
  const { source, renderedAs: release, substituted = [] } = declaration;
  if (source.type !== 'file' || source.commit === undefined || source.uncommitted) return false;
  // One commit holds every overlay and every values file, so the render must be that of the release that applied.
  if (release === undefined || !deployedBy(topology, id).some(({ from }) => from === release)) return false;
  if (place.applied !== undefined && !deepEqual(place.applied, place.declared)) return false;
  const isOnlyWriter = (applier: string): boolean =>
    place.ownership.owners.every(({ manager }) => usualName(manager) === applier);
  if (isOfKind(release, ARGO_APPLICATION)) {
    return isOnlyWriter('argocd-application-controller') && hasSynced(new Field(topology.body(release)), source.commit);
  }
  if (!isOfKind(release, FLUX_KUSTOMIZATION) || !isOnlyWriter('kustomize-controller')) return false;
  const steps = declaredSteps(place);
  const hasVariable = substituted.some((path) => path.slice(0, steps.length).every((step, at) => step === steps[at]));
  return (
    hasApplied(new Field(topology.body(release)), source.commit) &&
    !isNeverApplied(new Field(topology.body(id))) &&
    (!hasVariable || areVariablesOlder(topology, release, place.ownership.owners))
  );
}

function hasApplied(kustomization: Field, commit: string): boolean {
  const status = kustomization.get('status');
  return (
    status.get('observedGeneration').number === kustomization.get('metadata', 'generation').number &&
    conditionIs(kustomization, 'Ready', 'True') !== undefined &&
    (status.get('lastAppliedRevision').string ?? '').includes(commit)
  );
}

/** A Kustomization stays Ready when a variable changes, so only write times show which value it used. */
function areVariablesOlder(topology: Topology, kustomization: ObjectId, appliers: readonly Writer[]): boolean {
  const lastWrite = (writers: readonly Writer[]): number => new Field(latestFirst(writers)[0]?.time).time ?? NaN;
  return new Field(topology.body(kustomization)).itemsAt('spec', 'postBuild', 'substituteFrom').every((reference) => {
    const { kind = '', name = '' } = reference.stringMap;
    const holder = topology.body(objectId(`core/${kind}`, parseId(kustomization).namespace, name));
    return lastWrite(Ownership.of(holder).writers) < lastWrite(appliers);
  });
}

/** A sync may have used selected resources, local files (`--local`), or parameters that have changed since. */
function hasSynced(application: Field, commit: string): boolean {
  const state = application.get('status', 'operationState');
  const [sync, result] = [state.get('operation', 'sync'), state.get('syncResult')];
  const isWhole = ['resources', 'manifests'].every((key) => sync.itemsAt(key).length === 0);
  const hasSeveral = application.itemsAt('spec', 'sources').length > 0;
  const key = hasSeveral ? 'sources' : 'source';
  const revisions = hasSeveral ? result.get('revisions').strings : [result.get('revision').string];
  return (
    state.get('phase').string === 'Succeeded' &&
    isWhole &&
    !sync.get('dryRun').isTrue &&
    deepEqual(result.get(key).value, application.get('spec', key).value) &&
    revisions.length > 0 &&
    revisions.every((revision) => revision === commit)
  );
}
