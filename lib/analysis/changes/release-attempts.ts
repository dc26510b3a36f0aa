import { attemptOf } from '@/lib/analysis/releases/attempts';
import type { ObjectId } from '@/lib/k8s/identity';
import { ARGO_APPLICATION, FLUX_KUSTOMIZATION } from '@/lib/k8s/kind-keys';
import type { Graph } from '@/lib/store/graph';
import { groupOf } from '@/lib/store/inputs';
import type { Indexer, Write } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';

const MOST_ATTEMPTS = 20;
/** A release and its members are on different watches, so a member's write may arrive after the release is done. */
const LATE_MS = 500;
/** Flux may report a revision only once its health checks have ended. */
const LONGEST_SYNC_MS = 10 * 60_000;
const ATTEMPTS = Symbol('attempts');

type Seen = { id: string; revision: string; from: number; to?: number };

/** The commit that an Application or Kustomization was applying at a time, if that was watched. */
export function commitAt(topology: Topology, release: ObjectId, time: number): string | undefined {
  topology.read(ATTEMPTS, groupOf(release), release);
  const seen = topology.allows(release) ? topology.graph.index(ReleaseAttempts).of(release) : [];
  const running = seen.findLast(({ from, to = Infinity }) => from <= time && time <= to);
  const next = seen.find(({ from }) => from > time && from - time <= LONGEST_SYNC_MS);
  const justEnded = seen.findLast(({ to = Infinity }) => to < time && time - to <= LATE_MS);
  return (running ?? (next && next.from - time <= LATE_MS ? next : (justEnded ?? next)))?.revision;
}

/** When each Application and Kustomization applied which commit. Their statuses keep only the latest. */
export class ReleaseAttempts implements Indexer {
  private readonly seen = new Map<ObjectId, Seen[]>();

  constructor(private readonly graph: Graph) {}

  of(release: ObjectId): readonly Seen[] {
    return this.seen.get(release) ?? [];
  }

  follow(write: Write): void {
    const { id, after, at, isWatched } = write;
    if (after === undefined) this.seen.delete(id);
    if (after?.kindKey !== ARGO_APPLICATION && after?.kindKey !== FLUX_KUSTOMIZATION) return;
    const attempt = write.object && attemptOf(id, write.object);
    if (attempt?.id === undefined || attempt.revision === undefined) return;
    const last = this.of(id).at(-1);
    const isSame = last?.id === attempt.id;
    if (isSame && last.to !== undefined) return;
    // A sync that ended before the first list has no known time. It is kept only so that it is not taken for a new one.
    const time = isWatched || attempt.outcome === 'running' ? at : -Infinity;
    const to = attempt.outcome === 'running' ? undefined : time;
    const earlier = this.of(id)
      .slice(-MOST_ATTEMPTS, isSame ? -1 : undefined)
      .map((each) => ({ ...each, to: each.to ?? time }));
    this.seen.set(id, [
      ...earlier,
      { id: attempt.id, revision: attempt.revision, from: isSame ? last.from : time, to },
    ]);
    this.graph.invalidate(ATTEMPTS, groupOf(id), id);
  }
}
