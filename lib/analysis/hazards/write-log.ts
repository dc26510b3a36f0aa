import type { ObjectId } from '@/lib/k8s/identity';

const MOST_FOR_ONE_OBJECT = 8;
const MOST_IN_ALL = 5000;

/** A bounded record of writes by object: each object's first and its latest few. */
export class WriteLog<T> {
  private readonly entries = new Map<ObjectId, readonly T[]>();
  private size = 0;

  /** `invalidate` is called for each object whose entries change. */
  constructor(private readonly invalidate: (id: ObjectId) => void) {}

  /** Oldest first. */
  of(id: ObjectId): readonly T[] {
    return this.entries.get(id) ?? [];
  }

  ids(): Iterable<ObjectId> {
    return this.entries.keys();
  }

  add(id: ObjectId, entry: T): void {
    const earlier = this.of(id);
    const kept = [...(earlier.length < MOST_FOR_ONE_OBJECT ? earlier : earlier.toSpliced(1, 1)), entry];
    this.forget(id);
    this.entries.set(id, kept);
    this.size += kept.length;
    this.invalidate(id);
    // A Map keeps the order of insertion, so the object that was written longest ago goes first.
    for (const oldest of this.entries.keys()) {
      if (this.size <= MOST_IN_ALL) break;
      this.forget(oldest);
    }
  }

  forget(id: ObjectId): void {
    this.size -= this.of(id).length;
    if (this.entries.delete(id)) this.invalidate(id);
  }
}
