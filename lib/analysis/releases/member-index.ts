import { MultiMap } from '@/lib/k8s/collections';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { HELM_RELEASE, RELEASE_KINDS } from '@/lib/k8s/kind-keys';
import { isSame } from '@/lib/query/is-same';
import type { Graph } from '@/lib/store/graph';
import { groupOf } from '@/lib/store/inputs';
import type { BorrowedWrite, Indexer, Write } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';
import { inventoryOf, type Inventory } from './inventory';
import { marksOf, type Marks } from './marks';

/** The cache key for an object's marks and the releases that list it. */
const CLAIMS = Symbol('claims');
/** The cache key for the objects that a release lists or marks, grouped by the release's id or instance name. */
const CANDIDATES = Symbol('candidates');

const NO_INVENTORY: Inventory = new Map();

/** A two-way index of releases and objects. It holds only candidates, and `membership.ts` applies each tool's rules. */
export class MemberIndex implements Indexer {
  private readonly inventories = new Map<ObjectId, Inventory>();
  private readonly listedBy = new MultiMap<ObjectId, ObjectId>();
  private readonly marks = new Map<ObjectId, Marks>();
  private readonly marked = new MultiMap<string, ObjectId>();

  constructor(private readonly graph: Graph) {}

  static of({ graph }: Topology): MemberIndex {
    return graph.index(MemberIndex);
  }

  follow({ id, object, before, after }: Write): void {
    this.setMarks(id, object && marksOf(id, object));
    if (RELEASE_KINDS.includes((after ?? before)?.kindKey ?? ''))
      this.setInventory(id, object ? inventoryOf(id, object, this.graph.catalog) : NO_INVENTORY);
  }

  borrow({ id }: BorrowedWrite, lender: MemberIndex): void {
    const [marks, inventory] = [lender.marks.get(id), lender.inventories.get(id)];
    if (marks) this.setMarks(id, marks);
    if (inventory) this.setInventory(id, inventory);
  }

  followOverlay(write: Write): void {
    this.follow(write);
  }

  /** `listings` has only the releases that the viewer may see, sorted. */
  claimsOn(topology: Topology, id: ObjectId): { marks: Marks; listings: { release: ObjectId; status?: string }[] } {
    topology.read(CLAIMS, groupOf(id), id);
    const listings = [...this.listedBy.get(id)]
      .filter((release) => topology.allows(release))
      .sort()
      .map((release) => ({ release, status: this.inventories.get(release)?.get(id) }));
    return { marks: (topology.allows(id) && this.marks.get(id)) || {}, listings };
  }

  candidatesOf(topology: Topology, release: string): ObjectId[] {
    topology.read(CANDIDATES, release);
    return [...(this.inventories.get(release)?.keys() ?? []), ...this.marked.get(release)];
  }

  /** Every Helm release that an object's annotations or a HelmRelease name. */
  namedHelmReleases(topology: Topology): ObjectId[] {
    topology.read(CANDIDATES);
    return [...this.marked.keys(), ...this.listedBy.keys()].filter((id) => isOfKind(id, HELM_RELEASE));
  }

  private setMarks(id: ObjectId, marks: Marks | undefined): void {
    const old = this.marks.get(id);
    if (isSame(old, marks)) return;
    if (marks) this.marks.set(id, marks);
    else this.marks.delete(id);
    for (const [operation, each] of [['delete', old] as const, ['add', marks] as const]) {
      for (const release of Object.values(each ?? {})) {
        if (!release) continue;
        this.marked[operation](release, id);
        this.graph.invalidate(CANDIDATES, release);
      }
    }
    this.graph.invalidate(CLAIMS, groupOf(id), id);
  }

  private setInventory(release: ObjectId, inventory: Inventory): void {
    const old = this.inventories.get(release) ?? NO_INVENTORY;
    if (inventory.size > 0) this.inventories.set(release, inventory);
    else this.inventories.delete(release);
    for (const id of [...old.keys(), ...inventory.keys()]) {
      if (old.has(id) === inventory.has(id) && old.get(id) === inventory.get(id)) continue;
      this.listedBy[inventory.has(id) ? 'add' : 'delete'](id, release);
      this.graph.invalidate(CLAIMS, groupOf(id), id);
      this.graph.invalidate(CANDIDATES, release);
    }
  }
}
