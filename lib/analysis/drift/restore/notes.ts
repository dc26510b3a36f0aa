// The notes on which fields a restore command leaves out, and what to do about them.
import type { DeclarationSource, FieldDifference } from '@/lib/analysis/drift/types';
import { groupBy } from '@/lib/k8s/collections';
import { isGitOps, usualName } from '@/lib/k8s/managers';
import { listed } from '@/lib/k8s/text';
import type { Applier } from './applier';
import type { Obstacle } from './obstacles';

export type LeftBehind = Pick<FieldDifference, 'field' | 'change'> & { obstacle: Obstacle };
type Origin = { source: DeclarationSource; applier?: Applier };

const MOST_NAMED = 6;

const CAUSES: Record<Obstacle, string> = {
  secret: "Driftmap does not keep a Secret's values",
  masked: 'that would write or drop a masked credential',
  incomparable: 'a declared value is not known to Driftmap',
  unknown: 'the declared value is not known',
  immutable: 'the API server refuses such a change',
  dependent: 'that works only together with a field that stays drifted',
  'unsafe-name': "the object's name is not safe to paste into a shell",
};

/** Undefined when the command restores every field. */
export function fieldsNote(left: readonly LeftBehind[], hasCommand: boolean, origin: Origin): string | undefined {
  const lead = hasCommand ? 'The command does not restore' : 'No command can restore';
  const sentences = [...groupBy(left, (each) => `${CAUSES[each.obstacle]}. ${remedy(each, origin)}`)].map(
    ([rest, group]) =>
      `${lead} ${listed(
        group.map(({ field = '' }) => field),
        MOST_NAMED,
      )}, since ${rest}`,
  );
  return sentences.length > 0 ? sentences.join(' ') : undefined;
}

export function absentNote(obstacle: Obstacle, origin: Origin): string {
  const cause = obstacle === 'masked' ? 'it holds a masked credential' : CAUSES[obstacle];
  return `No command can create it again, since ${cause}. ${reapply(origin)}.`;
}

export function undeclaredNote(source: DeclarationSource): string {
  return source.type === 'baseline'
    ? 'No command is offered to delete an object. Delete it if it is not wanted, or save the baseline again.'
    : 'No command is offered to delete an object. Delete it if it is not wanted, or add its manifest to the --desired files.';
}

function remedy({ obstacle, change }: LeftBehind, origin: Origin): string {
  if (obstacle === 'immutable')
    return `Delete the object, if it can be spared. ${reapply(origin).replace(/^\w/, (letter) => `Then ${letter.toLowerCase()}`)}.`;
  if (obstacle === 'unknown') return 'Apply its manifest again, or give Driftmap the manifest with --desired.';
  // An apply removes only what its own manager had set.
  if (change === 'added') return 'Remove what was added with kubectl edit.';
  const force =
    origin.applier?.isServerSide && !isGitOps(usualName(origin.applier.manager)) && origin.source.type !== 'baseline';
  return `${reapply(origin)}${force ? ', with --force-conflicts' : ''}.`;
}

function reapply({ source, applier }: Origin): string {
  if (source.type === 'baseline')
    return `Apply the manifest that it had at baseline ${source.name} again, or restore a backup`;
  const manager = usualName(applier?.manager ?? '');
  if (isGitOps(manager))
    return manager.startsWith('argocd') ? 'Sync its Application in Argo CD' : 'Have Flux reconcile it';
  if (source.type === 'helm') return `Run helm upgrade for release ${source.release} in ${source.namespace} again`;
  return source.type === 'file' ? `Apply ${source.file} again` : 'Run kubectl apply on its manifest again';
}
