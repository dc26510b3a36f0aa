// Reads a release's deploy attempt from one version of its object or Helm record.
import { DECODED_RELEASE, helmRecordLabels, SUPERSEDED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import {
  ARGO_APPLICATION,
  CONFIG_MAP,
  FLUX_HELM_RELEASE,
  FLUX_KUSTOMIZATION,
  HELM_RELEASE,
  SECRET,
} from '@/lib/k8s/kind-keys';
import type { State } from '@/lib/k8s/vocabulary';
import { conditionOf } from '@/lib/kinds/conditions';
import { revisionsAt } from '@/lib/kinds/vendors/argo-cd';
import { helmReleaseOf } from './inventory';
import { instanceNames } from './marks';

export type RevisionOutcome = 'running' | 'deployed' | 'failed' | 'uninstalled';

export const OUTCOME_STATES: Record<RevisionOutcome, State> = {
  running: 'progressing',
  deployed: 'converged',
  failed: 'degraded',
  uninstalled: 'terminating',
};

export type Attempt = {
  release: ObjectId;
  /** The release's names in its members' tracking labels. A Flux HelmRelease shares them with its Helm release. */
  names: string[];
  /** Unique to each attempt. Undefined before the first. */
  id?: string;
  /** A Helm revision number, or a commit. */
  revision?: string;
  outcome: RevisionOutcome;
};

const RECORD_NAME = /\/sh\.helm\.release\.v1\.[^/]+$/;

/** Decides by id alone, so that history need not decompress other objects. */
export function mayTellOfAttempts(id: ObjectId): boolean {
  return (
    RECORD_NAME.test(id) || [ARGO_APPLICATION, FLUX_KUSTOMIZATION, FLUX_HELM_RELEASE].includes(parseId(id).kindKey)
  );
}

/** The Helm release of which an object is a record. */
export function recordedRelease(id: ObjectId, object: KubeObject): ObjectId | undefined {
  const release = RECORD_NAME.test(id) ? attemptOf(id, object)?.release : undefined;
  return release === id ? undefined : release;
}

/** The deploy attempt that this write started, if any. */
export function attemptBegun(
  id: ObjectId,
  before: KubeObject | undefined,
  after: KubeObject | undefined,
): Attempt | undefined {
  const attempt = after && attemptOf(id, after);
  // An object created with a status was restored from a backup. Only Helm creates a new object for each revision.
  const isNew = before ? attemptOf(id, before)?.id !== attempt?.id : attempt?.release !== id;
  return attempt?.id !== undefined && isNew ? attempt : undefined;
}

export function attemptOf(id: ObjectId, object: KubeObject): Attempt | undefined {
  const root = new Field(object);
  // Argo CD clears operationState when a sync is requested, before the attempt starts.
  if (root.get('operation').exists && !root.get('status', 'operationState').exists) return undefined;
  switch (parseId(id).kindKey) {
    case ARGO_APPLICATION:
      return ofApplication(id, root.get('status'));
    case FLUX_KUSTOMIZATION:
      return ofKustomization(id, root);
    case FLUX_HELM_RELEASE:
      return ofHelmRelease(id, root);
    case SECRET:
    case CONFIG_MAP:
      return ofRecord(root);
    default:
      return undefined;
  }
}

function ofApplication(release: ObjectId, status: Field): Attempt {
  const [bare, qualified] = instanceNames(release);
  const home = status.get('controllerNamespace').string;
  const names = home === undefined || home === parseId(release).namespace ? [bare, qualified] : [qualified];
  const operation = status.get('operationState');
  const last = status.get('history').items().at(-1) ?? status.get('sync');
  const { phase = 'Succeeded', startedAt } = operation.stringMap;
  const revision =
    revisionsAt(operation.get('syncResult')) ?? revisionsAt(operation.get('operation', 'sync')) ?? revisionsAt(last);
  const outcome = phase === 'Succeeded' ? 'deployed' : /^(Failed|Error)$/.test(phase) ? 'failed' : 'running';
  // Two syncs may start within the same second, so the timestamp alone is not unique.
  const id =
    startedAt === undefined
      ? last.stringMap.id
      : `${startedAt} ${revisionsAt(operation.get('operation', 'sync')) ?? ''}`;
  return { release, names, id, revision, outcome };
}

function ofKustomization(release: ObjectId, root: Field): Attempt {
  const { lastAttemptedRevision, lastAppliedRevision } = root.get('status').stringMap;
  const revision = lastAttemptedRevision ?? lastAppliedRevision;
  const hasFailed = conditionOf(root, 'Ready')?.status === 'False';
  const outcome = revision === lastAppliedRevision ? 'deployed' : hasFailed ? 'failed' : 'running';
  return { release, names: [release], id: revision, revision, outcome };
}

function ofHelmRelease(release: ObjectId, root: Field): Attempt {
  const { version, status = '', namespace } = root.get('status', 'history').items()[0]?.stringMap ?? {};
  const target = namespace ?? root.get('spec', 'targetNamespace').string ?? parseId(release).namespace;
  const names = [objectId(HELM_RELEASE, target, parseId(helmReleaseOf(root)).name)];
  return { release, names, id: version, revision: version, outcome: helmOutcome(status) };
}

function ofRecord(root: Field): Attempt | undefined {
  const labels = helmRecordLabels(root.get('metadata', 'labels').stringMap);
  if (labels === undefined) return undefined;
  const { release: name, revision, status } = labels;
  const home = root.get('metadata', 'namespace').string;
  const names = [objectId(HELM_RELEASE, root.get(DECODED_RELEASE, 'targetNamespace').string ?? home, name)];
  const release = objectId(HELM_RELEASE, home, name);
  // An uninstall has no revision of its own.
  if (status.startsWith('uninstall')) return { release, names, id: 'uninstall', outcome: 'uninstalled' };
  return { release, names, id: String(revision), revision: String(revision), outcome: helmOutcome(status) };
}

export function helmOutcome(status: string): RevisionOutcome {
  if (status.startsWith('uninstall')) return 'uninstalled';
  return status === 'deployed' || status === SUPERSEDED ? 'deployed' : status === 'failed' ? 'failed' : 'running';
}
