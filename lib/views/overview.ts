import { changedBy } from '@/lib/analysis/audit/attribution';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, isIn, type ObjectId } from '@/lib/k8s/identity';
import { EVENT, POD } from '@/lib/k8s/kind-keys';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import { totalOf, worstOf, type StateCounts } from '@/lib/k8s/state-counts';
import { CATEGORIES, STATES, type Category } from '@/lib/k8s/vocabulary';
import type { Attribution, Node } from '@/lib/k8s/wire';
import { query } from '@/lib/query/query';
import { BURST_MS, type RecentChange } from '@/lib/store/recent-changes';
import { incidentEntry, incidentsIn, problemsIn, type IncidentEntry } from './incident-entry';
import { namespaceNames, tally } from './tallies';

const MOST_INCIDENTS = 25;
const MOST_PROGRESSING = 6;
const MOST_NAMESPACES = 12;
const MOST_CHANGES = 10;

export type Overview = {
  incidents: IncidentEntry[];
  incidentTotal: number;
  /** The number of incidents that would need attention if they were not accepted. */
  acceptedTotal: number;
  /** Top-level objects that are still progressing. They need no attention yet. */
  progressing: Node[];
  counts: StateCounts;
  /** Only where a category `isListed` does a count of zero mean none. */
  categories: { category: Category; counts: StateCounts; isListed: boolean }[];
  namespaces: { name: string; counts: StateCounts; pods: number }[];
  namespaceTotal: number;
  changes: (Pick<RecentChange, 'at' | 'type' | 'note'> & { node: Node; audit?: Attribution })[];
};

/** Whether each of a category's kinds has been listed, however long ago. */
function isListed(db: ClusterView, category: Category, namespace: string | undefined): boolean {
  const { topology } = db;
  const lists = topology
    .coverage()
    .filter(({ kind }) => kind === EVERY_KIND || (kind !== EVENT && db.category(kind) === category))
    .filter(({ resource }) => namespace === undefined || resource?.namespaced !== (namespace === CLUSTER_SCOPE))
    .map((list) => (namespace === undefined ? list : topology.coverageOf(list.kind, namespace)));
  return lists.length > 0 && lists.every((list) => list?.status === 'synced' || list?.status === 'stale');
}

function standingOf(db: ClusterView, name: string): { name: string; worst: number; pods: number } {
  return {
    name,
    worst: STATES.indexOf(worstOf(db.totals.byNamespace.get(name) ?? {})),
    pods: totalOf(db.countsIn(name)?.get(POD) ?? {}),
  };
}

const rankedNamespaces = query((db: ClusterView): { name: string; pods: number }[] => {
  return namespaceNames(db)
    .map((name) => standingOf(db, name))
    .sort((a, b) => a.worst - b.worst || b.pods - a.pods);
});

export function overview(db: ClusterView, namespace: string | undefined): Overview {
  const open = incidentsIn(db, namespace);
  const all = problemsIn(db, namespace);
  const namespaces = rankedNamespaces(db);
  const explained = new Set(all.flatMap(({ affected }) => affected));
  const isOnItsWay = (id: ObjectId): boolean =>
    db.health(id).state === 'progressing' && db.topology.get(id)?.owners.length === 0 && !explained.has(id);
  return {
    incidents: open.slice(0, MOST_INCIDENTS).map((incident) => incidentEntry(db, incident)),
    incidentTotal: open.length,
    acceptedTotal: all.length - open.length,
    progressing: db
      .notable()
      .filter((id) => isOnItsWay(id) && isIn(id, namespace))
      .slice(0, MOST_PROGRESSING)
      .map((id) => db.node(id)),
    counts: tally(db, namespace),
    categories: CATEGORIES.map((category) => ({
      category,
      counts: tally(db, namespace, (kind) => db.category(kind) === category),
      isListed: isListed(db, category, namespace),
    })),
    namespaces: namespaces.slice(0, MOST_NAMESPACES).map(({ name, pods }) => ({ name, counts: tally(db, name), pods })),
    namespaceTotal: namespaces.length,
    changes: db.topology
      .recentChanges()
      .filter(({ id }) => isIn(id, namespace))
      .slice(0, MOST_CHANGES)
      .map(({ id, at, type, note }) => ({
        node: db.node(id),
        at,
        type,
        note,
        audit: changedBy(db.topology, id, at - BURST_MS, at),
      })),
  };
}
