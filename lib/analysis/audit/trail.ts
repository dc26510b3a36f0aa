import { getOrCreate } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Attribution } from '@/lib/k8s/wire';
import { attribute, type Candidates, type AuditMatcher } from './matchers';
import { collectionOf, type AuditedWrite, type TargetedWrite } from './write';

/** A change seen by the watch. The field '' means the whole object. A change found after a gap has no matchers. */
export type ObservedWrite = {
  at: number;
  fields: readonly string[];
  matchers: readonly AuditMatcher[];
  isDeletion: boolean;
};

type Track = {
  writes: AuditedWrite[];
  observedWrites: ObservedWrite[];
  /** Writes up to this time may be gone. */ cutAt: number;
};

type TrailLimits = { perTarget: number; total: number };
const LIMITS: TrailLimits = { perTarget: 64, total: 100_000 };

/**
 * The latest audit events and watched changes of each object. They are matched only when a user's name is needed, so
 * they may arrive in either order.
 */
export class AuditTrail {
  /** In least-recently-used order. */
  private readonly tracks = new Map<string, Track>();
  private size = 0;
  private cutAt = -Infinity;

  constructor(private readonly limits = LIMITS) {}

  addWrite({ target, write }: TargetedWrite): void {
    const track = this.touch(target);
    if (track.writes.some(({ auditId }) => auditId === write.auditId)) return;
    const dropped = this.append(track.writes, write);
    if (dropped) track.cutAt = Math.max(track.cutAt, dropped.ended);
  }

  addObserved(id: ObjectId, observed: ObservedWrite): void {
    this.append(this.touch(id).observedWrites, observed);
  }

  /** Newest first. */
  observedWrites(id: ObjectId, upTo: number): ObservedWrite[] {
    return (this.tracks.get(id)?.observedWrites ?? []).filter(({ at }) => at <= upTo).reverse();
  }

  attribute(id: ObjectId, matchers: readonly AuditMatcher[]): Attribution | undefined {
    const [named, unnamed] = [id, collectionOf(id)].map((target) => this.tracks.get(target));
    const candidates: Candidates = { named: named?.writes ?? [], unnamed: unnamed?.writes ?? [] };
    const attribution = attribute(matchers, candidates);
    const mayLackOne = matchers.some(
      ({ from, unnamedBy }) => from <= Math.max(named?.cutAt ?? this.cutAt, (unnamedBy && unnamed?.cutAt) ?? -Infinity),
    );
    return attribution && mayLackOne ? { ...attribution, orEarlier: true } : attribution;
  }

  private touch(target: string): Track {
    const track = getOrCreate(this.tracks, target, () => ({ writes: [], observedWrites: [], cutAt: this.cutAt }));
    this.tracks.delete(target);
    if (this.size >= this.limits.total) this.makeRoom();
    this.tracks.set(target, track);
    return track;
  }

  /** Returns the item that was evicted to make room. */
  private append<T>(list: T[], item: T): T | undefined {
    if (list.push(item) > this.limits.perTarget) return list.shift();
    this.size++;
    return undefined;
  }

  /** Evicts a tenth at a time, because each iteration of a Map first skips all the entries deleted from its front. */
  private makeRoom(): void {
    for (const [target, { writes, observedWrites }] of this.tracks) {
      if (this.size < this.limits.total * 0.9) return;
      this.tracks.delete(target);
      this.size -= writes.length + observedWrites.length;
      this.cutAt = Math.max(this.cutAt, ...writes.map(({ ended }) => ended));
    }
  }
}
