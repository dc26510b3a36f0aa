import { brokenCalls, brokenCallsIn, type BrokenCall } from '@/lib/analysis/hazards/calls/broken-calls';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { workloadOf } from '@/lib/analysis/posture/workloads';
import { unique } from '@/lib/k8s/collections';
import { compareText } from '@/lib/k8s/text';
import type { Edge } from '@/lib/k8s/wire';
import { groupOf } from '@/lib/store/inputs';
import type { UnfoldedGraph } from '@/lib/views/unfolded-graph';

/** The same edge, with `broken` if it is a call that cannot succeed. A pod's call is that of its workload. */
export function markedIfBroken(db: ClusterView, edge: Edge): Edge {
  if (edge.type !== 'calls') return edge;
  const candidates = brokenCallsIn(db, groupOf(edge.from)).filter(({ call }) => call.service === edge.to);
  const holder = candidates.length > 0 ? db.topology.get(edge.from) : undefined;
  const found = holder && candidates.find(({ caller }) => caller === workloadOf(db.topology, holder).id);
  return found ? { ...edge, broken: { reason: found.reason, severity: found.severity } } : edge;
}

/** The calls to a Service that does not exist, for which the graph has no edge. */
export function edgesToAbsent(calls: readonly BrokenCall[]): Edge[] {
  return calls
    .filter(({ step }) => step === 'service')
    .map(({ caller, call: { service, fields, note }, reason, severity }) => ({
      from: caller,
      to: service,
      type: 'calls',
      field: fields[0],
      inferred: true,
      note,
      broken: { reason, severity },
    }));
}

/** A whole graph with its broken calls marked, and with those to an absent Service added. */
export function withBrokenCalls(db: ClusterView, { nodes, edges }: UnfoldedGraph): UnfoldedGraph {
  const ids = new Set(nodes.map(({ id }) => id));
  const added = edgesToAbsent(brokenCalls(db)).filter(({ from }) => ids.has(from));
  const absent = unique(added.map(({ to }) => to)).filter((id) => !ids.has(id));
  return {
    nodes: [...nodes, ...absent.map((id) => db.node(id))].sort((a, b) => compareText(a.id, b.id)),
    edges: [...edges.map((edge) => markedIfBroken(db, edge)), ...added],
  };
}
