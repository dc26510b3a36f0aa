import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, MultiMap } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import { NODE, POD } from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { ancestorsOf, runsPods } from '@/lib/store/family';
import { workloadGroupCard, objectCard, podsCard } from './cards';
import type { Card } from './map-view';
import { workloadGroupAround, membersOf } from './workload-groups';

/** The key of each object's card. */
class Placement {
  private readonly added = new Map<ObjectId, string>();

  constructor(private readonly given?: ReadonlyMap<ObjectId, string>) {}

  get(id: ObjectId): string | undefined {
    return this.added.get(id) ?? this.given?.get(id);
  }

  has(id: ObjectId): boolean {
    return this.get(id) !== undefined;
  }

  set(id: ObjectId, key: string): void {
    this.added.set(id, key);
  }

  entries(): Iterable<[ObjectId, string]> {
    return new Map([...(this.given ?? []), ...this.added]);
  }
}

/** A map under construction: its cards, the card of each object, and the edges between objects. */
export class Sketch {
  readonly cards = new Map<string, Card>();
  readonly cardOf: Placement;
  readonly edges: Edge[] = [];
  /** The objects that are only counted on a card, by the card's key. */
  readonly counted = new Map<string, readonly Summary[]>();

  /** `placed` maps objects to cards that are already known. It is not modified. */
  constructor(
    private readonly db: ClusterView,
    placed?: ReadonlyMap<ObjectId, string>,
  ) {
    this.cardOf = new Placement(placed);
  }

  add(card: Card, members: Iterable<ObjectId>): void {
    this.cards.set(card.key, card);
    for (const id of members) this.cardOf.set(id, card.key);
  }

  /** A card that counts objects. No edge ends at it. */
  addRest(card: Card, members: readonly Summary[]): void {
    this.cards.set(card.key, card);
    this.counted.set(card.key, members);
  }

  /** A card for each object that has none yet, with sibling pods on one strip. `apart` keeps its own card. */
  addObjects(ids: Iterable<ObjectId>, apart?: ObjectId): void {
    const pods: Summary[] = [];
    for (const id of ids) {
      if (this.cardOf.has(id)) continue;
      const summary = this.db.topology.get(id);
      if (summary?.kindKey === POD && id !== apart) pods.push(summary);
      else this.add(objectCard(this.db, id), [id]);
    }
    for (const [key, siblings] of groupBy(pods, stripKey)) {
      const ids = siblings.map(({ id }) => id);
      // A single pod shows its name but uses the strip's key, so that its card stays in place when siblings appear.
      const card = siblings.length > 1 ? podsCard(this.db, key, siblings) : objectCard(this.db, siblings[0].id);
      this.add({ ...card, key }, ids);
    }
  }

  /** Adds a pod or workload as its whole application's card, and any other object as its own card. */
  addLifted(id: ObjectId): void {
    if (this.cardOf.has(id)) return;
    const { topology } = this.db;
    const summary = topology.get(id);
    if (summary === undefined || !runsPods(topology, id)) {
      this.addObjects([id]);
      return;
    }
    const application = workloadGroupAround(this.db, summary);
    const key = this.cardOf.get(application.root);
    const unplaced = membersOf(application).filter((member) => !this.cardOf.has(member));
    if (key === undefined) this.add(workloadGroupCard(this.db, application), unplaced);
    else for (const member of unplaced) this.cardOf.set(member, key);
  }

  /** Keeps the edges whose two ends are on the map. A template's edge is left out where its pods draw the same one. */
  connect(edges: readonly Edge[]): void {
    const { topology } = this.db;
    const drawn = edges.filter(({ from, to }) => this.cardOf.has(from) && this.cardOf.has(to));
    const repeats = new MultiMap<ObjectId, string>();
    let last: { holder: Summary; ancestors: Summary[] } | undefined;
    for (const [from, outgoing] of groupBy(drawn, (edge) => edge.from)) {
      const holder = runsPods(topology, from) ? topology.get(from) : undefined;
      if (holder === undefined) continue;
      // Siblings share one `owners` array, so the previous result can be reused.
      if (holder.owners !== last?.holder.owners || holder.namespace !== last.holder.namespace) {
        last = { holder, ancestors: ancestorsOf(topology, holder) };
      }
      for (const { id } of last.ancestors) {
        if (this.cardOf.get(id) === this.cardOf.get(from)) continue;
        for (const { type, to } of outgoing) repeats.add(id, `${type} ${to}`);
      }
    }
    for (const edge of drawn) if (!repeats.get(edge.from).has(`${edge.type} ${edge.to}`)) this.edges.push(edge);
  }
}

function stripKey({ id, namespace, owners }: Summary): string {
  const owner = owners.find(({ controller }) => controller) ?? owners[0];
  // A Node's static pods are different programs, not replicas.
  return owner === undefined || owner.kind === NODE ? id : `pods ${owner.kind}/${namespace ?? ''}/${owner.name}`;
}
