import type { ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';

/** After a longer pause, a change starts a new sequence. */
export const LONGEST_PAUSE_MS = 5 * 60_000;
const SHORTEST_HOLD_MS = 30_000;
const STEPS_KEPT = 12;

/** In causal order: a loop may be a symptom of a loop whose rule is listed earlier. */
export const LOOP_RULES = ['revert', 'fight', 'recreation', 'hot-loop', 'flapping'];

/** `replacement` is reported as a `recreation`, on the owner of the pods. */
export type LoopType = 'fight' | 'revert' | 'recreation' | 'replacement' | 'hot-loop' | 'flapping';

/** One step of a loop. A removed field has no value, and often no manager. */
export type Step = { at: number; value?: Json; manager?: string; subresource?: string };

export type Loop = {
  type: LoopType;
  object: ObjectId;
  field?: string;
  count: number;
  since: number;
  /** When the loop counts as over, unless it repeats first. */
  until: number;
  /** The latest steps, oldest first. */
  steps: readonly Step[];
};

/** A sequence of repetitions: their count, their start, and the last few steps. */
export class Trail<S extends Step = Step> {
  steps: readonly S[] = [];
  count = 0;
  since = 0;

  get last(): S | undefined {
    return this.steps.at(-1);
  }

  add(step: S): void {
    if (this.count++ === 0) this.since = step.at;
    this.steps = this.steps.slice(1 - STEPS_KEPT).concat(step);
  }

  isOpenAt(now: number, longestPause = LONGEST_PAUSE_MS): boolean {
    return now - (this.last?.at ?? -Infinity) <= longestPause;
  }

  /** Whether the last `count` steps took no longer than this. */
  hasRun(count: number, milliseconds: number): boolean {
    return (this.last?.at ?? 0) - (this.steps.at(-count)?.at ?? -Infinity) <= milliseconds;
  }

  /** A loop is over once it has rested for three times its longest pause. */
  toLoop(type: LoopType, object: ObjectId, field?: string): Loop {
    const { count, since, steps } = this;
    const pauses = steps.map(({ at }, index) => at - (steps[index - 1]?.at ?? at));
    const hold = Math.min(Math.max(3 * Math.max(...pauses), SHORTEST_HOLD_MS), LONGEST_PAUSE_MS);
    return { type, object, field, count, since, steps, until: (this.last?.at ?? since) + hold };
  }
}

/** Returns this trail, or a new one if the pause since its last step was too long. */
export function resumed<S extends Step>(trail: Trail<S> | undefined, now: number, longestPause?: number): Trail<S> {
  return trail?.isOpenAt(now, longestPause) ? trail : new Trail();
}
