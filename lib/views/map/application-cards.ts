import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate } from '@/lib/k8s/collections';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { CRD } from '@/lib/k8s/kind-keys';
import { workloadGroupCard } from './cards';
import type { Card } from './map-view';
import { membersOf, type WorkloadGroup } from './workload-groups';

/** The cards of a set of applications. Each is made again only when something on it may have changed. */
export class ApplicationCards {
  /** The root of each member's application, which is its card's key. */
  readonly cardOf = new Map<ObjectId, string>();
  private readonly cards = new Map<string, Card>();
  // A card also changes without a member's being judged again: when one is absent, or by drift or a loop.
  private readonly absent: ObjectId[] = [];
  private notable: readonly ObjectId[] = [];
  private version = -Infinity;

  constructor(
    { topology }: ClusterView,
    private readonly applications: readonly WorkloadGroup[],
  ) {
    for (const application of applications) {
      const { root, parts } = application;
      for (const id of membersOf(application)) this.cardOf.set(id, root);
      for (const id of [root, ...parts]) if (!topology.get(id)) this.absent.push(id);
    }
  }

  at(db: ClusterView): Card[] {
    const judged = db.judgedSince(this.version);
    // A CRD gives its kind a category.
    if (judged === undefined || judged.some((id) => isOfKind(id, CRD))) this.cards.clear();
    for (const id of [...(judged ?? []), ...this.absent, ...this.notable, ...db.notable()]) {
      this.cards.delete(this.cardOf.get(id) ?? '');
    }
    [this.version, this.notable] = [db.version, db.notable()];
    return this.applications.map((application) =>
      getOrCreate(this.cards, application.root, () => workloadGroupCard(db, application)),
    );
  }
}
