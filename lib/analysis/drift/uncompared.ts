// Lists objects that are or seem to be declared, but could not be compared. For these, "no drift" means nothing.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { helmReleases } from '@/lib/analysis/releases/helm-index';
import { groupBy } from '@/lib/k8s/collections';
import { isHook } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { parseId } from '@/lib/k8s/identity';
import { CONFIG_MAP, SECRET } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { isSettled, releaseNamedBy } from './declaration-of';
import { driftOf } from './drift-table';
import { incomparable, isWithin, leftOutOfDesired, names, type Uncompared } from './incomparable';
import { releaseNotices } from './notices';
import { whyUnseen } from './unseen';

const RECORD_NAME = /^sh\.helm\.release\.v1\.(.+)\.v(\d+)$/;

/** For these namespaces (all, if empty). This scans every object, so live views must not call it. */
export function uncompared(db: ClusterView, namespaces: readonly string[]): Uncompared[] {
  const places = namespaces.length > 0 ? namespaces : [null];
  const runs = places.flatMap((place) => db.topology.runsIn(place));
  const mayHoldRecords = runs.filter(([first]) => first?.kindKey === SECRET || first?.kindKey === CONFIG_MAP);
  const undecoded = undecodedRecords(db, mayHoldRecords.flat());
  const isMember = ({ labels, owners }: Summary): boolean =>
    owners.length === 0 && labels['app.kubernetes.io/managed-by'] === 'Helm';
  const members = runs.flatMap((run) => run.filter(isMember));
  return [
    ...unreadReleases(db, namespaces),
    ...[...undecoded.values()].map((message) => ({ message })),
    ...releasesWithoutRecord(db, members, undecoded),
    ...unseenInReleases(db, namespaces),
    ...leftOutOfDesired(db),
    ...incomparable(db, namespaces),
  ];
}

/** A release counts in the namespace of its record, and in those of its objects. */
function unreadReleases({ topology }: ClusterView, namespaces: readonly string[]): Uncompared[] {
  return helmReleases(topology)
    .filter((record) => record.problem !== undefined || (!isSettled(record) && record.status !== 'uninstalling'))
    .filter(({ id, manifests }) => [id, ...manifests.keys()].some((each) => isWithin(each, namespaces)))
    .flatMap(releaseNotices)
    .map(({ message }) => ({ message }));
}

/** For each release, the newest record if it could not be decoded: its data, its labels or its successor is missing. */
function undecodedRecords({ topology }: ClusterView, objects: readonly Summary[]): Map<string, string> {
  const records = objects.flatMap(({ id, namespace, name, labels }) => {
    const [, release, revision] = RECORD_NAME.exec(name) ?? [];
    return release === undefined || namespace === null
      ? []
      : { id, release, namespace, revision: Number(revision), labels };
  });
  const undecoded = new Map<string, string>();
  for (const [key, group] of groupBy(records, keyOf)) {
    const newest = group.reduce((a, b) => (b.revision > a.revision ? b : a));
    const { id, release, revision, labels } = newest;
    if (labels.status === 'uninstalled' || helmReleases(topology, newest)[0]?.id === id) continue;
    const cause =
      labels.status === 'superseded'
        ? 'is superseded, and the record of its successor is missing'
        : 'could not be read: its record is damaged';
    undecoded.set(key, `Revision ${revision} of Helm release ${release} ${cause}.`);
  }
  return undecoded;
}

/** Releases that live objects name, and of which no record can be seen. */
function releasesWithoutRecord(
  db: ClusterView,
  objects: readonly Summary[],
  told: ReadonlyMap<string, string>,
): Uncompared[] {
  const { topology } = db;
  const members = objects.flatMap(({ id, health }) => {
    if (health.state === 'terminating') return [];
    const type = driftOf(db).get(id)?.type;
    const live = type === 'helm' || type === 'file' ? undefined : topology.body(id);
    const named = releaseNamedBy(live);
    if (named === undefined || told.has(keyOf(named)) || helmReleases(topology, named).length > 0) return [];
    const root = new Field(live);
    // An object that outlived its release, or a copy applied with kubectl, still has the release's annotation.
    const isOnItsOwn =
      type === 'last-applied' || root.get('metadata', 'annotations', 'helm.sh/resource-policy').string === 'keep';
    return isHook(root) || (isOnItsOwn && topology.covers(SECRET, named.namespace)) ? [] : { id, ...named };
  });
  return [...groupBy(members, keyOf).values()].map((group) => {
    const [{ release, namespace }] = group;
    const status = topology.coverageOf(SECRET, namespace)?.status;
    const causes: Partial<Record<string, string>> = {
      synced: `its record is not in namespace ${namespace}`,
      forbidden: `its record is a Secret in ${namespace}, and these credentials may not list Secrets there`,
    };
    const cause =
      status === undefined
        ? `its record is a Secret in ${namespace}, and the Secrets there were not read`
        : (causes[status] ?? `its record is a Secret in ${namespace}, and Secrets cannot be listed at present`);
    return {
      message: `${names(group)} could not be compared with Helm release ${release}: ${cause}.`,
      isOmitted: status === undefined,
    };
  });
}

function unseenInReleases(db: ClusterView, namespaces: readonly string[]): Uncompared[] {
  const { topology } = db;
  const unseen = driftOf(db)
    .reported()
    .flatMap(([id, { type, isUnseen }]) => {
      const cause = type === 'helm' && isUnseen && isWithin(id, namespaces) ? whyUnseen(id, topology) : undefined;
      return cause ? { id, cause: cause.message } : [];
    });
  return [...groupBy(unseen, ({ cause }) => cause)].map(([cause, group]) => {
    const { kindKey, namespace } = parseId(group[0].id);
    return {
      message: `${names(group)} of a Helm release could not be checked: ${cause}.`,
      isOmitted: topology.coverageOf(kindKey, namespace) === undefined,
    };
  });
}

function keyOf({ namespace, release }: { namespace: string; release: string }): string {
  return `${namespace}/${release}`;
}
