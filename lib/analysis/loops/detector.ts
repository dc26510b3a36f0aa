import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import { isStatusOnly } from '@/lib/k8s/changes/field-changes';
import { getOrCreate } from '@/lib/k8s/collections';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import { LEASE, NODE, POD } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import type { Graph } from '@/lib/store/graph';
import type { Indexer, Write } from '@/lib/store/plugin';
import { Fights } from './fights';
import { Flapping } from './flapping';
import { HotLoops, isIdle } from './hot-loops';
import type { Loop } from './loop';
import { Recreations } from './recreations';
import { changesBetween, flipOf, sharesStatus } from './writes';

const MOST_LOOPING_OBJECTS = 2000;
/** The most fields tracked for one write, and the most loops for one object. */
const MOST_FIELDS = 32;
const TIDY_EVERY_MS = 10_000;
/** Matches status fields except `status.loadBalancer`, which two ingress controllers may fight over under one name. */
const REPORTED = /^status\b(?!\.loadBalancer)/;

/** The cache key for the detected loops. */
export const LOOPS = Symbol('loops');

/**
 * Finds loops in a stream of writes. Its state depends only on the writes and their times, so a replay is repeatable.
 */
export class LoopDetector implements Indexer {
  private readonly found = new Map<ObjectId, Map<string, Loop>>();
  private readonly fights: Fights;
  private readonly recreations: Recreations;
  private readonly hotLoops = new HotLoops();
  private readonly flapping = new Flapping();
  private tidiedAt = -Infinity;

  constructor(
    private readonly graph: Graph,
    policy: DriftPolicy,
  ) {
    this.fights = new Fights(policy);
    this.recreations = new Recreations((id) => graph.body(id));
  }

  /** The number of entries in all of the detector's tables. */
  get size(): number {
    return this.memories().reduce((sum, { size }) => sum + size, this.found.size);
  }

  /** Includes loops that have ended but have not been cleaned up yet. */
  all(): Loop[] {
    return [...this.found.values()].flatMap((loops) => [...loops.values()]);
  }

  follow(write: Write): void {
    // An object that was only read from a manifest was never written.
    if (!write.isWatched || !(write.after ?? write.before)?.applied) return;
    const { before, after, object, previous, at } = write;
    this.tidy(at);
    if ((after ?? before)?.kindKey === LEASE) return;
    const isSame = before !== undefined && before.uid === after?.uid;
    if (before && isAlive(before) && !(isSame && after && isAlive(after))) {
      const last = isSame && after ? after : before;
      this.keep(this.recreations.noticeEnd(last, () => (isSame ? object : previous()), at));
    }
    if (after === undefined || object === undefined) return;
    if (!isSame) this.keep(this.recreations.noticeStart(after, object, at));
    else if (after.health.state !== 'terminating') {
      if (before !== after) this.keep(this.flapping.notice(before, after, object, at));
      const old = previous();
      if (old?.apiVersion === object.apiVersion) this.noticeUpdate(after, before !== after, old, object, at);
    }
  }

  private noticeUpdate(summary: Summary, hasNews: boolean, old: KubeObject, object: KubeObject, at: number): void {
    const { id, kindKey } = summary;
    if (old.metadata.generation !== object.metadata.generation) this.recreations.noticeSpec(summary, at);
    // The kubelet and the node controller both write these statuses by design.
    const isMachinery = kindKey === POD || kindKey === NODE;
    if (isMachinery && hasNews && isStatusOnly(old, object)) {
      this.hotLoops.forget(id);
      return;
    }

    const changes = changesBetween(old, object);
    this.keep(this.hotLoops.notice(id, changes, at));
    let isShared: boolean | undefined;
    for (const change of changes.filter((each) => !isIdle(each)).slice(0, MOST_FIELDS)) {
      const { field } = change;
      const isStatus = REPORTED.test(field);
      if (isStatus && (isMachinery || !(isShared ??= sharesStatus(old, object)))) continue;
      const flip = flipOf(change, object, at);
      if (flip === undefined) continue;
      const known = this.found.get(id)?.get(field);
      if (known?.type === 'revert' && this.found.get(id)?.delete(field)) this.graph.invalidate(LOOPS);
      this.keep(this.fights.notice(id, field, flip, known?.type === 'fight' && at < known.until, isStatus));
    }
  }

  private keep(loop: Loop | undefined): void {
    if (loop === undefined || (this.found.size >= MOST_LOOPING_OBJECTS && !this.found.has(loop.object))) return;
    const loops = getOrCreate(this.found, loop.object, () => new Map());
    const key = (loop.type === 'hot-loop' ? undefined : loop.field) ?? loop.type;
    if (loops.size < MOST_FIELDS || loops.has(key)) loops.set(key, loop);
    this.graph.invalidate(LOOPS);
  }

  private tidy(now: number): void {
    if (now - this.tidiedAt < TIDY_EVERY_MS) return;
    this.tidiedAt = now;
    for (const memory of this.memories()) memory.advanceTo(now);
    for (const [id, loops] of this.found) {
      for (const [key, { until }] of loops) if (until <= now) loops.delete(key);
      if (loops.size === 0) this.found.delete(id);
    }
  }

  private memories(): { size: number; advanceTo(now: number): void }[] {
    return [this.fights, this.recreations, this.hotLoops, this.flapping].flatMap(({ memories }) => [...memories]);
  }
}

function isAlive({ kindKey, health, facts }: Summary): boolean {
  return health.state !== 'terminating' && !(kindKey === POD && facts.dormant);
}
