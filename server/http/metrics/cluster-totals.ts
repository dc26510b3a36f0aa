import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents } from '@/lib/analysis/incidents/findings';
import { groupBy } from '@/lib/k8s/collections';
import { EVERYTHING } from '@/lib/k8s/scope';
import { tally } from '@/lib/views/tallies';
import type { OpenCluster } from '@/server/engine/open-cluster';
import { findingSeries, type FindingSeries } from './finding-series';

/** Worst first: a kind that is watched in several namespaces counts once, as its worst. */
export const COVERAGES = ['stale', 'syncing', 'unavailable', 'forbidden', 'synced'] as const;
export const HISTORY_STATES = ['off', 'starting', 'kept', 'impaired'] as const;

export type Counts = Partial<Record<string, number>>;
export type ClusterTotals = Record<'objects' | 'kinds' | 'history' | 'changes', Counts> & {
  findings: FindingSeries[];
  failingReceivers: number;
  historySeconds: number;
  isReady: boolean;
  isConnected: boolean;
};

export async function totalsOf({ engine, history, notifier }: OpenCluster): Promise<ClusterTotals> {
  await engine.settle(EVERYTHING);
  // The graph keeps the counts current, and posture is left out: nothing here visits every object.
  const db = engine.read(EVERYTHING);
  const status = history?.status;
  return {
    objects: tally(db, undefined),
    findings: findingSeries(incidents(db).flatMap(({ findings }) => findings.filter(({ accepted }) => !accepted))),
    failingReceivers: notifier.problems.length,
    kinds: counts(coverageOfEachKind(db)),
    history: { [historyState(status)]: 1 },
    changes: engine.applied,
    historySeconds: status?.from === undefined ? 0 : Math.max(status.to - status.from, 0) / 1000,
    isReady: engine.isReady,
    isConnected: db.connection.status === 'connected',
  };
}

function counts(values: readonly string[]): Counts {
  return Object.fromEntries([...groupBy(values, (value) => value)].map(([value, { length }]) => [value, length]));
}

function coverageOfEachKind({ topology }: ClusterView): string[] {
  const kinds = groupBy(topology.coverage(), ({ kind }) => kind).values();
  return [...kinds].flatMap((lists) => COVERAGES.find((worst) => lists.some(({ status }) => status === worst)) ?? []);
}

function historyState(status: { from?: number; problem?: unknown } | undefined): (typeof HISTORY_STATES)[number] {
  if (status === undefined) return 'off';
  if (status.problem) return 'impaired';
  return status.from === undefined ? 'starting' : 'kept';
}
