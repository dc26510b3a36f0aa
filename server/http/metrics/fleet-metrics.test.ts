import { Registry } from 'prom-client';
import { expect, it } from 'vitest';
import type { ClusterTotals } from './cluster-totals';
import { fleetMetrics } from './fleet-metrics';

function totals(count: number, isReady: boolean): ClusterTotals {
  return {
    ...{ objects: {}, kinds: {}, history: {}, changes: {}, failingReceivers: 0, historySeconds: 0 },
    findings: [{ severity: 'error', rule: 'missing-reference', namespace: 'shop', count }],
    isReady,
    isConnected: true,
  };
}

it("keeps a cluster's findings until its restarted worker has synced", async () => {
  const registry = new Registry();
  const set = fleetMetrics(registry);
  const scrapes = [totals(1, false), totals(3, true), undefined, totals(0, false), totals(1, false), totals(2, true)];
  const counts: (number | undefined)[] = [];
  for (const scrape of scrapes) {
    set(new Map([['prod', scrape]]));
    counts.push((await registry.getSingleMetric('driftmap_findings')?.get())?.values[0]?.value);
  }
  expect(counts).toEqual([1, 3, 3, 3, 3, 2]);
});
