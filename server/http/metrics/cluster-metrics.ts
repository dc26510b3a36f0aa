import { Counter, Gauge, type Registry } from 'prom-client';
import { STATES } from '@/lib/k8s/vocabulary';
import { COVERAGES, HISTORY_STATES, type ClusterTotals, type Counts } from './cluster-totals';

/** Registers the default cluster's metrics, and returns the function that sets them. Label values come from fixed lists. */
export function clusterMetrics(registry: Registry): (totals: ClusterTotals | undefined) => void {
  const registers = [registry];
  const gaugeBy = (name: string, help: string, label: string, values: readonly string[]) => {
    const gauge = new Gauge({ name, help, labelNames: [label], registers });
    return (counts: Counts): void => {
      for (const value of values) gauge.set({ [label]: value }, counts[value] ?? 0);
    };
  };
  const setObjects = gaugeBy('driftmap_objects', 'Objects, by state.', 'state', STATES);
  const setKinds = gaugeBy('driftmap_kinds', 'Kinds, by how much of each is seen.', 'coverage', COVERAGES);
  const setHistory = gaugeBy('driftmap_history_state', '1 for the state that history is in.', 'state', HISTORY_STATES);
  const ready = new Gauge({ name: 'driftmap_ready', help: '1 once the first sync has finished.', registers });
  const connected = new Gauge({ name: 'driftmap_connected', help: '1 while the source can be reached.', registers });
  const span = new Gauge({ name: 'driftmap_history_span_seconds', help: 'How far back history goes.', registers });
  const changes = new Counter({
    name: 'driftmap_changes_total',
    help: 'Changes applied to the graph, first lists and Events included.',
    labelNames: ['type'],
    registers,
  });

  return (totals) => {
    ready.set(Number(totals?.isReady ?? false));
    connected.set(Number(totals?.isConnected ?? false));
    // While the cluster's worker is down, the other metrics keep their last values.
    if (totals === undefined) return;
    setObjects(totals.objects);
    setKinds(totals.kinds);
    setHistory(totals.history);
    span.set(totals.historySeconds);
    changes.reset();
    for (const [type, count] of Object.entries(totals.changes)) changes.inc({ type }, count);
  };
}
