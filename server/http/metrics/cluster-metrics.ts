import { Counter, Gauge, type Registry } from 'prom-client';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { findings } from '@/lib/analysis/incidents/findings';
import { groupBy } from '@/lib/k8s/collections';
import { EVERYTHING } from '@/lib/k8s/scope';
import { SEVERITIES, STATES } from '@/lib/k8s/vocabulary';
import { tally } from '@/lib/views/tallies';
import type { OpenCluster } from '@/server/engine/clusters';

/** Worst first: a kind that is watched in several namespaces counts once, as its worst. */
const COVERAGES = ['stale', 'syncing', 'unavailable', 'forbidden', 'synced'] as const;
const HISTORY_STATES = ['off', 'starting', 'kept', 'impaired'] as const;

/** Registers one cluster's totals, and gives what brings them up to date. Every label's value is from a fixed list. */
export function clusterMetrics(registry: Registry): (cluster: OpenCluster) => Promise<void> {
  const registers = [registry];
  const gaugeBy = <Value extends string>(name: string, help: string, label: string, values: readonly Value[]) => {
    const gauge = new Gauge({ name, help, labelNames: [label], registers });
    return (countOf: (value: Value) => number): void => {
      for (const value of values) gauge.set({ [label]: value }, countOf(value));
    };
  };
  const setObjects = gaugeBy('driftmap_objects', 'Objects, by state.', 'state', STATES);
  const setFindings = gaugeBy(
    'driftmap_findings',
    'Findings, with symptoms and without posture.',
    'severity',
    SEVERITIES,
  );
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

  return async ({ engine, history }) => {
    await engine.settle(EVERYTHING);
    // The graph keeps the counts current, and posture is left out: nothing here visits every object.
    const db = engine.read(EVERYTHING);
    const states = tally(db, undefined);
    const severities = groupBy(findings(db, []), ({ severity }) => severity);
    const coverages = coverageOfEachKind(db);
    const status = history?.status;
    setObjects((state) => states[state] ?? 0);
    setFindings((severity) => severities.get(severity)?.length ?? 0);
    setKinds((coverage) => coverages.filter((each) => each === coverage).length);
    setHistory((state) => Number(state === historyState(status)));
    span.set(status?.from === undefined ? 0 : Math.max(status.to - status.from, 0) / 1000);
    ready.set(Number(engine.isReady));
    connected.set(Number(db.connection.status === 'connected'));
    changes.reset();
    for (const [type, count] of Object.entries(engine.applied)) changes.inc({ type }, count);
  };
}

function coverageOfEachKind({ topology }: ClusterView): ((typeof COVERAGES)[number] | undefined)[] {
  const kinds = groupBy(topology.coverage(), ({ kind }) => kind).values();
  return [...kinds].map((lists) => COVERAGES.find((worst) => lists.some(({ status }) => status === worst)));
}

function historyState(status: { from?: number; problem?: unknown } | undefined): (typeof HISTORY_STATES)[number] {
  if (status === undefined) return 'off';
  if (status.problem) return 'impaired';
  return status.from === undefined ? 'starting' : 'kept';
}
