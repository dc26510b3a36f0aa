// Who would undo an edit, or the restore of a field.
import { hasSetting, isNeverApplied } from '@/lib/analysis/releases/exemptions';
import { gitOpsName, type GitOpsStatus } from '@/lib/analysis/releases/gitops';
import { KUSTOMIZE_GROUP } from '@/lib/analysis/releases/marks';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, objectId, type ObjectId } from '@/lib/k8s/identity';
import { isGitOps, usualName } from '@/lib/k8s/managers';
import type { Topology } from '@/lib/store/topology';
import { policyOf } from './declarations';
import type { FieldDrift } from './types';

/** The manager names of clients that set no user agent, which are mostly scripts. */
const UNNAMED_MANAGER = /^(OpenAPI-Generator|unknown)$/i;

export function undoOf(
  topology: Topology,
  id: ObjectId,
  drift: FieldDrift,
  gitOps: GitOpsStatus | undefined,
): FieldDrift['undo'] {
  const writer = drift.managers.find(
    (manager) => !policyOf(topology).isSource(manager) && !UNNAMED_MANAGER.test(manager),
  );
  const live = new Field(topology.body(id));
  if (gitOps && writer !== undefined && isGitOps(usualName(writer))) return reapplied(gitOps, live);
  if (writer !== undefined)
    return { by: writer, reason: `${writer} wrote the live value. If it is a controller, it will write it again.` };
  const healed = gitOps?.selfHeals ? selfHealed(gitOps, drift, live) : undefined;
  const controller = topology.get(id)?.owners.find((owner) => owner.controller);
  if (healed !== undefined || controller === undefined) return healed;
  const by = nameWithKind(objectId(controller.kind, null, controller.name));
  return { by, reason: `${by} controls this object, and may overwrite any edit. Change it there.` };
}

/** The undo warning for a live value that Argo CD or Flux itself wrote. */
function reapplied(gitOps: GitOpsStatus, live: Field): FieldDrift['undo'] {
  if (gitOps.kind === 'Kustomization' && isNeverApplied(live)) return undefined;
  const by = gitOpsName(gitOps);
  const when = gitOps.selfHeals ? '' : ` at its next ${gitOps.kind === 'HelmRelease' ? 'upgrade' : 'sync'}`;
  return { by, reason: `${by} set the live value from its own source, and will put it back${when}. Change it there.` };
}

/**
 * Every self-healing tool restores declared fields. Only a Kustomization also removes added fields, by taking over
 * kubectl's. It leaves fields written through the scale subresource.
 */
function selfHealed(
  gitOps: GitOpsStatus,
  { change, field, managers, restore }: FieldDrift,
  live: Field,
): FieldDrift['undo'] {
  const by = gitOpsName(gitOps);
  const isRemoved =
    gitOps.kind === 'Kustomization' &&
    field !== 'spec.replicas' &&
    managers.length > 0 &&
    managers.every((manager) => manager.startsWith('kubectl')) &&
    !hasSetting(live, `${KUSTOMIZE_GROUP}/ssa`, 'merge');
  if (change === 'added' && !isRemoved) return undefined;
  if (change === 'edited' && !isRemoved)
    return { by, reason: `If its source sets this field, ${by} puts that value back.` };
  return {
    by,
    reason: `${by} will undo this edit${restore ? ', and a restore lasts only if its source agrees' : ''}.`,
  };
}
