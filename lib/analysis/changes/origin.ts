// The release that made a change, and the command that undoes it.
import { Declarations } from '@/lib/analysis/drift/declarations';
import { deleteCommand, isSafeToName, patchCommand, sendObject } from '@/lib/analysis/drift/restore/commands';
import { holdsMask } from '@/lib/analysis/drift/restore/json-patch';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { recordsOf } from '@/lib/analysis/releases/helm-index';
import { instanceNames, marksOf } from '@/lib/analysis/releases/marks';
import { deployedBy } from '@/lib/analysis/releases/membership';
import { helmRecordLabels } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { isOfKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import {
  ADMISSION,
  ARGO_APPLICATION,
  CONFIG_MAP,
  FLUX_HELM_RELEASE,
  HELM_RELEASE,
  LIMIT_RANGE,
  RESOURCE_QUOTA,
  SECRET,
} from '@/lib/k8s/kind-keys';
import { isGitOps, isHelm, usualName } from '@/lib/k8s/managers';
import { equalitySelector } from '@/lib/k8s/selector';
import { shellCommand } from '@/lib/k8s/shell';
import type { Suspect } from '@/lib/k8s/wire';
import { revisionsAt } from '@/lib/kinds/vendors/argo-cd';
import { SECOND_MS, type Change } from './change';
import { commitAt } from './release-attempts';

/** Helm deletes objects that a chart has dropped within this time of writing the revision's record. */
const PRUNE_MS = 60_000;
/** These kinds hold no data, so deleting a new one loses nothing. */
const RULES = [RESOURCE_QUOTA, LIMIT_RANGE, 'networking.k8s.io/NetworkPolicy'];

type Release = NonNullable<Suspect['release']>;

export function releaseOf(db: ClusterView, change: Change): Release | undefined {
  const { object, managers, type, at } = change;
  if (type === 'deleted') return pruningRelease(db, change);
  const releases = deployedBy(db.topology, object).map(({ from }) => from);
  const helm = managers.some(isHelm) ? releases.find((id) => isOfKind(id, HELM_RELEASE)) : undefined;
  if (helm !== undefined) return { id: helm, revision: change.revision ?? helmRevisionAt(db, helm, at)?.name };
  const isFromGit = managers.some((manager) => isGitOps(usualName(manager)));
  const id = isFromGit ? releases.find((each) => !isOfKind(each, HELM_RELEASE)) : undefined;
  return id === undefined
    ? undefined
    : { id, revision: change.revision ?? commitAt(db.topology, id, at) ?? syncedAt(db, id, at) };
}

/**
 * A deletion has no field manager. It is attributed to a release that dropped the object and was syncing at that time.
 */
function pruningRelease(db: ClusterView, { object, former, at, revision }: Change): Release | undefined {
  const { helmRelease, kustomization, application } = (former && marksOf(object, former)) ?? {};
  if (deployedBy(db.topology, object).length > 0) return undefined;
  if (helmRelease !== undefined) {
    const latest = helmRevisionAt(db, helmRelease, at);
    const isDropped = recordsOf(db.topology, helmRelease)[0]?.manifests.has(object) === false;
    return latest && isDropped && at - latest.at <= PRUNE_MS ? { id: helmRelease, revision: latest.name } : undefined;
  }
  const isMeant = (each: ObjectId): boolean => instanceNames(each).includes(application ?? '');
  const id =
    kustomization ??
    (application ? db.topology.list(ARGO_APPLICATION, null).find((each) => isMeant(each.id))?.id : undefined);
  const commit = id === undefined ? undefined : (revision ?? commitAt(db.topology, id, at));
  return id === undefined || commit === undefined || !db.topology.allows(id) ? undefined : { id, revision: commit };
}

/** Helm writes a revision's record before its objects, and the labels of a superseded record can still be read. */
function helmRevisionAt(
  { topology }: ClusterView,
  release: ObjectId,
  time: number,
): { name: string; at: number } | undefined {
  const { namespace, name } = parseId(release);
  const records = [SECRET, CONFIG_MAP].flatMap((kind) =>
    topology.list(kind, namespace, equalitySelector({ owner: 'helm', name })),
  );
  const [latest] = records
    .map(({ labels, createdAt = Infinity }) => ({ number: helmRecordLabels(labels)?.revision ?? 0, at: createdAt }))
    .filter(({ at }) => at <= time)
    .sort((a, b) => b.number - a.number);
  return latest && { name: String(latest.number), at: latest.at };
}

/** An Application keeps its last ten syncs. */
function syncedAt(db: ClusterView, release: ObjectId, time: number): string | undefined {
  const sync = new Field(db.topology.body(release))
    .itemsAt('status', 'history')
    .findLast(
      (each) =>
        (each.get('deployStartedAt').time ?? Infinity) <= time &&
        time <= (each.get('deployedAt').time ?? 0) + SECOND_MS,
    );
  return sync && revisionsAt(sync);
}

/** A change that a release made is undone through that release, which would otherwise apply it again. */
export function undoOf(db: ClusterView, change: Change, release: Release | undefined): string | undefined {
  const { object: id, apiVersion, type, undo, former } = change;
  const flags = db.topology.graph.index(Declarations).policy.kubectlFlags;
  const target = { id, apiVersion, flags };
  if (!isSafeToName(target)) return undefined;
  if (release) return isOfKind(release.id, HELM_RELEASE) ? rollback(db, change, release, flags) : revert(release);
  if (undo) return patchCommand(target, undo);
  if (former && type === 'deleted')
    return isOfKind(id, SECRET) || holdsMask(former) || db.topology.get(id)
      ? undefined
      : sendObject(target, former, ['create']);
  const { kindKey, group } = parseId(id);
  const isNewRule =
    type === 'created' && change.fields.length === 0 && (RULES.includes(kindKey) || group === ADMISSION);
  return isNewRule ? deleteCommand(target) : undefined;
}

function revert({ revision = '' }: Release): string | undefined {
  const commit = /^(?:\S+@sha1:)?([\da-f]{40})$/.exec(revision)?.[1];
  return commit && shellCommand(['git', 'revert', commit]);
}

function rollback(
  db: ClusterView,
  { object }: Change,
  { id, revision }: Release,
  flags: readonly string[],
): string | undefined {
  const previous = Number(revision) - 1;
  if (!(previous > 0)) return undefined;
  const { name, namespace } = parseId(id);
  const helmFlags = flags.map((flag) => flag.replace(/^--context\b/, '--kube-context'));
  const command = shellCommand(['helm', ...helmFlags, '-n', namespace ?? '', 'rollback', name, String(previous)]);
  const flux = [id, object]
    .flatMap((each) => deployedBy(db.topology, each))
    .find(({ from }) => isOfKind(from, FLUX_HELM_RELEASE));
  if (flux === undefined) return command;
  // Suspend the HelmRelease first, or helm-controller would undo the rollback at once.
  const owner = parseId(flux.from);
  return `${shellCommand(['flux', ...flags, '-n', owner.namespace ?? '', 'suspend', 'helmrelease', owner.name])} && ${command}`;
}
