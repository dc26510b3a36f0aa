import { getOrCreate } from '@/lib/k8s/collections';
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import type { Graph } from '@/lib/store/graph';

export const DANGLING = Symbol('dangling owners');

/** `wasWatched` is false if the owners were already gone at the initial list, so the true start is unknown. */
export type Dangling = { since: number; wasWatched: boolean };
export type DanglingGroup = { owner: KindKey; namespace: string | null; members: Map<ObjectId, Dangling> };

/**
 * The objects whose owners are all absent from the graph. They are grouped by the first owner's kind, so that a kind
 * that cannot be listed is skipped in one step.
 */
export class DanglingOwners {
  readonly groups = new Map<string, DanglingGroup>();

  constructor(private readonly graph: Graph) {}

  follow(before: Summary | undefined, after: Summary | undefined, now: number): void {
    const summary = after ?? before;
    if (summary === undefined || before === after) return;
    const wasWatched = this.graph.coverage.isSynced(summary.kindKey, summary.namespace);
    const fresh = { since: now, wasWatched };
    const old = before && this.release(before);
    if (after) this.hold(after, (before?.uid === after.uid ? old : undefined) ?? fresh);
    if (before && after && before.uid === after.uid) return;
    for (const id of this.graph.references.byOwner.get(summary.id)) {
      const dependent = this.graph.get(id);
      if (dependent) this.hold(dependent, this.release(dependent) ?? fresh);
    }
  }

  private hold(summary: Summary, dangling: Dangling): void {
    const { id, namespace, owners } = summary;
    const [first] = owners;
    if (first === undefined || this.hasOwner(summary)) return;
    const create = (): DanglingGroup => ({ owner: first.kind, namespace, members: new Map() });
    getOrCreate(this.groups, keyOf(summary), create).members.set(id, dangling);
    this.graph.invalidate(DANGLING);
  }

  private release(summary: Summary): Dangling | undefined {
    if (this.groups.size === 0) return undefined;
    const members = this.groups.get(keyOf(summary))?.members;
    const dangling = members?.get(summary.id);
    if (dangling) this.graph.invalidate(DANGLING);
    if (members?.delete(summary.id) && members.size === 0) this.groups.delete(keyOf(summary));
    return dangling;
  }

  private hasOwner(summary: Summary): boolean {
    return summary.owners.some((owner) =>
      this.graph.references.ownerCandidates(summary, owner).some((id) => {
        const found = this.graph.get(id);
        return found !== undefined && (!found.uid || !owner.uid || found.uid === owner.uid);
      }),
    );
  }
}

function keyOf({ owners, namespace }: Summary): string {
  return `${owners[0]?.kind ?? ''} ${namespace ?? ''}`;
}
