import type { ObjectId } from '@/lib/k8s/identity';
import type { Graph } from '@/lib/store/graph';
import { groupOf } from '@/lib/store/inputs';
import type { Indexer, Write } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';
import { isObserved } from './observed';

const MOST_SPANS = 6;
const SPANS = Symbol('healthy spans');

type Span = { from: number; to?: number };

/**
 * The longest time that a workload stayed converged, among spans that began after `time`. An ongoing span counts as 0.
 */
export function healthyAfter(topology: Topology, id: ObjectId, time: number): number | undefined {
  const span = spansOf(topology, id).find(({ from }) => from >= time);
  return span && (span.to ?? span.from) - span.from;
}

/** When a workload that was converged at or after `time` stopped being converged. */
export function healthyUntil(topology: Topology, id: ObjectId, time: number): number | undefined {
  return spansOf(topology, id).find(({ to = time }) => to > time)?.to;
}

function spansOf(topology: Topology, id: ObjectId): readonly Span[] {
  topology.read(SPANS, groupOf(id), id);
  return topology.allows(id) ? topology.graph.index(HealthySpans).of(id) : [];
}

/** Records when each top-level workload was converged. A template that the workload ran well on is not a suspect. */
export class HealthySpans implements Indexer {
  /**
   * Oldest and longest first. A span is dropped once a later one is as long, since the later one clears more changes.
   */
  private readonly spans = new Map<ObjectId, Span[]>();

  constructor(private readonly graph: Graph) {}

  of(id: ObjectId): readonly Span[] {
    return this.spans.get(id) ?? [];
  }

  follow(write: Write): void {
    const { id, before, after, at } = write;
    if (after === undefined) this.spans.delete(id);
    if (!after?.facts.templateLabels || after.owners.length > 0 || !isObserved(this.graph, write)) return;
    const [was, is] = [before, after].map((summary) => summary?.health.state === 'converged');
    if (was === is) return;
    const ended = this.of(id).filter(({ to }) => to !== undefined);
    const open = this.of(id).find(({ to }) => to === undefined);
    if (is) this.spans.set(id, [...ended, { from: at }]);
    else if (open) {
      const longer = ended.filter(({ from, to = from }) => to - from > at - open.from);
      this.spans.set(id, [...longer.slice(0, MOST_SPANS - 1), { from: open.from, to: at }]);
    }
    this.graph.invalidate(SPANS, groupOf(id), id);
  }
}
