// A Helm release as a node: its state, and the findings on it.
import { deadlineOf, formatDeadline } from '@/lib/analysis/health/stalled';
import type { ClusterView, Rule } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { HELM_RELEASE, SECRET } from '@/lib/k8s/kind-keys';
import { formatTime } from '@/lib/k8s/text';
import { dotted } from '@/lib/kinds/card-text';
import type { Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { query } from '@/lib/query/query';
import type { Topology, TopologyDb } from '@/lib/store/topology';
import { activeRecordsOf, helmReleases, releaseIdOf, type HelmRecord } from './helm-index';
import { MemberIndex } from './member-index';
import { helmReleaseExists } from './membership';

export const RELEASE_FAILED = 'release-failed';
export const RELEASE_STUCK = 'release-stuck';

export const helmReleaseIds = query(({ topology }: TopologyDb): ObjectId[] => {
  const unread = topology.covers(SECRET, null) ? [] : MemberIndex.of(topology).namedHelmReleases(topology);
  return unique([...helmReleases(topology).map(releaseIdOf), ...unread])
    .filter((id) => helmReleaseExists(topology, id))
    .sort();
});

export function describeHelmRelease(
  { topology }: TopologyDb,
  id: ObjectId,
): Pick<Summary, 'health' | 'line'> | undefined {
  if (!isOfKind(id, HELM_RELEASE) || !helmReleaseExists(topology, id)) return undefined;
  const [record] = activeRecordsOf(topology, id);
  if (record) return { health: healthOf(topology, record), line: dotted(record.chart, `revision ${record.revision}`) };
  const detail = 'Its members name it, but Helm keeps its state in Secrets, which cannot be read.';
  return { health: { state: 'unknown', reason: 'Its record cannot be read', detail } };
}

function healthOf(topology: Topology, record: HelmRecord): Health {
  const { status, revision, description: detail } = record;
  const since = beganAt(topology, record);
  if (status === 'deployed') return { state: 'converged' };
  if (status === 'failed') return { state: 'degraded', reason: `Revision ${revision} failed`, detail, since };
  const state = status === 'uninstalling' ? 'terminating' : status.startsWith('pending') ? 'progressing' : 'unknown';
  return { state, reason: `Revision ${revision} is ${status}`, detail, since };
}

/** An uninstall reuses the record, and Helm then sets its `modifiedAt` label. */
function beganAt(topology: Topology, { id, status, deployedAt }: HelmRecord): number | undefined {
  const secret = topology.get(id);
  const modified = Number(secret?.labels.modifiedAt) * 1000 || undefined;
  return status === 'uninstalling' ? modified : (new Field(deployedAt).time ?? modified ?? secret?.createdAt);
}

/** Only releases that are not `deployed` are re-evaluated as time passes. */
const unsettled = query(({ topology }: ClusterView) =>
  helmReleases(topology)
    .filter(({ status }) => status !== 'deployed' && status !== 'uninstalled')
    .map((record) => ({ record: { ...record, manifests: undefined }, health: healthOf(topology, record) })),
);

export const HELM_RULES: readonly Rule[] = [
  {
    id: RELEASE_FAILED,
    severity: 'error',
    level: 'object',
    title: 'Helm releases that have failed',
    summary: 'The newest revision of a Helm release failed.',
    help: 'Fix the cause and upgrade again, or run helm rollback.',
    find: (db) =>
      unsettled(db).flatMap(({ record, health }) => {
        if (health.state !== 'degraded') return [];
        const why = record.description ? `: ${record.description}` : '';
        const message = `Revision ${record.revision} of Helm release ${record.release} failed${why}`;
        return { object: releaseIdOf(record), message, since: formatTime(health.since) };
      }),
  },
  {
    id: RELEASE_STUCK,
    severity: 'warning',
    level: 'object',
    title: 'Helm releases that are stuck',
    summary: 'A Helm release has been pending or uninstalling for longer than the deadline for stalled objects.',
    help: 'Helm was probably interrupted, and now refuses to upgrade. Run helm rollback, or uninstall a first install.',
    find: (db) => {
      const deadline = deadlineOf(db.topology.definition(HELM_RELEASE));
      return unsettled(db).flatMap(({ record, health: { state, since } }) => {
        if (state === 'degraded' || state === 'unknown' || since === undefined) return [];
        if (!db.cache.reached(since + deadline)) return [];
        const span = `for more than ${formatDeadline(deadline)}`;
        const message = `Revision ${record.revision} of Helm release ${record.release} has been ${record.status} ${span}`;
        return { object: releaseIdOf(record), message, since: formatTime(since) };
      });
    },
  },
];
