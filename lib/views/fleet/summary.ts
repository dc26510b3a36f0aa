// One cluster's row on the fleet page.
import type { Change } from '@/lib/analysis/changes/change';
import { ChangeLog, loggedChanges } from '@/lib/analysis/changes/change-log';
import { describeChange } from '@/lib/analysis/changes/describe';
import { driftSummary } from '@/lib/analysis/drift/report';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { isIn, type ObjectId } from '@/lib/k8s/identity';
import type { StateCounts } from '@/lib/k8s/state-counts';
import type { Severity } from '@/lib/k8s/vocabulary';
import { incidentsIn } from '@/lib/views/incident-entry';
import { tally } from '@/lib/views/tallies';

export type ClusterSummary = {
  counts: StateCounts;
  /** The number of incidents that need attention, not counting drift. */
  incidents: number;
  /** `focus` is the affected object, and `culprit` is the object at fault. */
  worst?: { severity: Severity; sentence: string; focus: ObjectId; culprit: ObjectId; since?: string };
  /** Objects with drift that is not accepted. Absent when nothing has a declaration to be compared with. */
  drifted?: number;
  /** Absent when no change has been seen. `at` is RFC 3339. */
  lastChange?: { object: ObjectId; at: string; summary: string };
};

export function clusterSummary(db: ClusterView, namespace: string | undefined): ClusterSummary {
  const open = incidentsIn(db, namespace);
  const failures = open.filter(({ findings }) => findings[0]?.rule !== 'drift');
  const [worst] = failures;
  const drifted = open.length - failures.length;
  const isCompared = Object.values(driftSummary(db, namespace).compared).some((count) => count > 0);
  return {
    counts: tally(db, namespace),
    incidents: failures.length,
    worst: worst && {
      severity: worst.severity,
      sentence: worst.sentence,
      focus: worst.affected[0] ?? worst.culprit,
      culprit: worst.culprit,
      since: worst.since,
    },
    drifted: drifted > 0 || isCompared ? drifted : undefined,
    lastChange: lastChange(db, namespace),
  };
}

function lastChange(db: ClusterView, namespace: string | undefined): ClusterSummary['lastChange'] {
  const { topology } = db;
  let latest: Change | undefined;
  for (const change of topology.graph.index(ChangeLog).all()) {
    const { object, at } = change;
    if (at >= (latest?.at ?? 0) && isIn(object, namespace) && topology.allowsAt(object, at)) latest = change;
  }
  const change = latest && loggedChanges(topology, latest.object).at(-1);
  if (change === undefined) return undefined;
  const { object, at, summary } = describeChange(db, change);
  return { object, at, summary };
}
