import { setTimeout as sleep } from 'node:timers/promises';
import { Gauge, type Registry } from 'prom-client';
import type { ClusterHandle, Clusters } from '@/server/engine/clusters';
import type { ClusterTotals } from './cluster-totals';

/** A cluster whose worker takes longer keeps its last values for this scrape. Prometheus times out after 10 s. */
const WAIT_MS = 8000;

/** The totals of each cluster that this process runs. 'late' means a timeout, and undefined that the worker is down. */
export type FleetTotals = ReadonlyMap<string, ClusterTotals | 'late' | undefined>;

type Reporting = ClusterHandle & { totals?: () => Promise<ClusterTotals | undefined> };

/** A cluster that another replica runs has no `totals` here. That replica reports it, so a sum counts it once. */
export async function totalsOfEach(clusters: Clusters): Promise<FleetTotals> {
  const late = sleep(WAIT_MS, 'late' as const, { ref: false });
  const entries = clusters.names.flatMap((name) => {
    const handle: Reporting | undefined = clusters.running(name);
    if (clusters.watchOf(name) === undefined || (handle && !handle.totals)) return [];
    const asking = handle?.totals?.().catch(() => undefined);
    return Promise.race([asking, late]).then((totals) => [name, totals] as const);
  });
  return new Map(await Promise.all(entries));
}

/** Registers the metrics that have a `cluster` label, and returns the function that sets them. */
export function fleetMetrics(registry: Registry): (fleet: FleetTotals) => void {
  const gauge = (name: string, help: string, ...labels: string[]): Gauge =>
    new Gauge({ name, help, labelNames: ['cluster', ...labels], registers: [registry] });
  const findings = gauge(
    'driftmap_findings',
    'Findings, with symptoms and without posture.',
    'severity',
    'rule',
    'namespace',
  );
  const connected = gauge('driftmap_cluster_connected', '1 while a watched cluster can be reached.');
  const failing = gauge('driftmap_failing_receivers', 'Receivers of notify to which alerts cannot be delivered.');
  let last = new Map<string, ClusterTotals | undefined>();
  const lastSynced = new Map<string, ClusterTotals['findings']>();

  return (fleet) => {
    last = new Map([...fleet].map(([name, totals]) => [name, typeof totals === 'object' ? totals : last.get(name)]));
    for (const cluster of lastSynced.keys()) if (!fleet.has(cluster)) lastSynced.delete(cluster);
    for (const each of [findings, connected, failing]) each.reset();
    for (const [cluster, totals] of last) {
      connected.set({ cluster }, Number(fleet.get(cluster) !== undefined && totals?.isConnected === true));
      failing.set({ cluster }, totals?.failingReceivers ?? 0);
      if (totals?.isReady) lastSynced.set(cluster, totals.findings);
      // Until a restarted worker has synced, its findings keep their last values, so that the restart resolves no alert.
      const series = lastSynced.get(cluster) ?? totals?.findings ?? [];
      for (const { count, ...labels } of series) findings.set({ cluster, ...labels }, count);
    }
  };
}
