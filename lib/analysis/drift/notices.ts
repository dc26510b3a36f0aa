import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { helmReleases, type HelmRecord } from '@/lib/analysis/releases/helm-index';
import { unique } from '@/lib/k8s/collections';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import { SECRET } from '@/lib/k8s/kind-keys';
import { Ownership } from '@/lib/k8s/managed-fields';
import { counted, listed } from '@/lib/k8s/text';
import { INCOMPARABLE } from './comparer';
import { isSettled, releaseNamedBy } from './declaration-of';
import { driftOf } from './drift-table';
import { incomparable, leftOutOfDesired } from './incomparable';
import { driftProblems } from './problems';
import type { DriftResult, DriftNotice } from './types';
import { whyUnseen } from './unseen';

/** Notices about what could not be determined for one object. */
export function objectNotices(
  db: ClusterView,
  id: ObjectId,
  live: KubeObject | undefined,
  examination: DriftResult,
): DriftNotice[] {
  const notices: DriftNotice[] = [];
  const { declaration, shown, isUnseen, failure } = examination;
  if (failure !== undefined) notices.push({ code: 'not-comparable', message: `It could not be compared: ${failure}.` });
  if (isUnseen) {
    const cause = whyUnseen(id, db.topology)?.message ?? 'its kind is still being listed';
    notices.push({ code: 'unseen', message: `It is declared, but could not be checked: ${cause}.` });
  }
  if (live && lacksManagers(live) && (declaration.type !== 'none' || !('managedFields' in live.metadata))) {
    const message =
      'Blame is unavailable, since the object has no managedFields. For a dump, give kubectl --show-managed-fields.';
    notices.push({ code: 'blame-unavailable', message });
  }
  const named = declaration.type === 'helm' ? declaration : releaseNamedBy(live);
  if (named && declaration.type !== 'file') {
    const [record] = helmReleases(db.topology, named);
    if (record) notices.push(...releaseNotices(record));
    else {
      const cause = db.topology.covers(SECRET, named.namespace)
        ? 'its record was not found'
        : `Secrets in ${named.namespace} cannot be read`;
      notices.push({
        code: 'helm-unavailable',
        message: `Helm drift is unavailable for release ${named.release}, since ${cause}.`,
      });
    }
  }
  for (const [excuse, cause] of Object.entries(INCOMPARABLE)) {
    const fields = shown.filter((difference) => difference.excuse === excuse).map(({ field = '' }) => field);
    if (fields.length > 0)
      notices.push({ code: 'not-comparable', message: `Not comparable, since ${cause}: ${listed(fields)}.` });
  }
  return notices;
}

/** Notices about what could not be determined for a namespace, or for the cluster if null. */
export function clusterNotices(db: ClusterView, namespace: string | null, unseenInReleases: number): DriftNotice[] {
  const { topology } = db;
  const notices = driftProblems(db).map(({ message }): DriftNotice => ({ code: 'unreadable', message }));
  const fields = db.variant === undefined ? incomparable(db, namespace === null ? [] : [namespace]) : [];
  for (const { message } of [...leftOutOfDesired(db), ...fields]) notices.push({ code: 'not-comparable', message });
  const places =
    namespace === null
      ? unique(
          topology
            .coverage()
            .filter(({ kind }) => kind === SECRET)
            .map((entry) => entry.namespace),
        )
      : [namespace];
  // A viewer who may list Secrets only in some namespaces gets no notice about the others.
  const isOwnOnly = places.includes(null) && topology.limitedTo?.length && topology.allowsKind(SECRET);
  const blind = (isOwnOnly ? topology.limitedTo : places.length > 0 ? places : [null]).filter((place) => {
    const status = topology.coverageOf(SECRET, place)?.status;
    return status === 'forbidden' || status === 'unavailable';
  });
  if (blind.length > 0) {
    const where = blind.includes(null) ? '' : ` in ${listed(blind.map(String))}`;
    const message = `Helm drift is unavailable${where}, since Helm keeps its releases in Secrets, which cannot be read.`;
    notices.push({ code: 'helm-unavailable', message });
  }
  if (unseenInReleases > 0) {
    const message = `${counted(unseenInReleases, 'object')} of Helm releases could not be checked, since their kinds are not seen.`;
    notices.push({ code: 'unseen', message });
  }
  const releases = helmReleases(topology).filter((record) => namespace === null || record.namespace === namespace);
  return [...notices, ...releases.flatMap(releaseNotices)];
}

/** Parses an object only if none of its drifted fields has a manager. */
export function blameNotices(db: ClusterView, drifted: readonly ObjectId[]): DriftNotice[] {
  const isBlind = drifted.some((id) => {
    if (
      driftOf(db)
        .get(id)
        ?.result?.fields.some(({ managers }) => managers.length > 0)
    )
      return false;
    const live = db.topology.body(id);
    return live !== undefined && lacksManagers(live);
  });
  const message =
    'Without managedFields, blame is unavailable and most fields added by hand are not reported. For a dump, give kubectl --show-managed-fields.';
  return isBlind ? [{ code: 'blame-unavailable', message }] : [];
}

export function releaseNotices(record: HelmRecord): DriftNotice[] {
  const { release, revision, status, problem } = record;
  const subject = `Revision ${revision} of Helm release ${release}`;
  if (status === 'uninstalled') return [];
  if (problem !== undefined)
    return [{ code: 'helm-unavailable', message: `${subject} could not be read in full: ${problem}.` }];
  if (!isSettled(record))
    return [{ code: 'helm-unsettled', message: `${subject} is ${status}, so it is not compared yet.` }];
  const message = `${subject} failed, so only what differs from both it and the last deployed revision is drift.`;
  return status === 'failed' ? [{ code: 'helm-unsettled', message }] : [];
}

/** An object with no content, such as an empty ConfigMap, has no managedFields even in a cluster. */
function lacksManagers(live: KubeObject): boolean {
  const { apiVersion, kind, status, metadata, ...content } = live;
  const hasContent = [...Object.values(content), metadata.labels, metadata.annotations].some(
    (value) => Object.keys(value ?? {}).length > 0,
  );
  return hasContent && Ownership.of(live).writers.length === 0;
}
