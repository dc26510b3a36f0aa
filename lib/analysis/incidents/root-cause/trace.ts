import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import type { Voice } from './wording';

/** The way from one object's trouble to its root cause. */
export type Trace = {
  /** Equal for all that one mend would cure. */
  key: string;
  /** From the object to the culprit. */
  chain: readonly ObjectId[];
  /** What `say` speaks of: the object itself, or the pod that it passed the question on to. */
  speaker: ObjectId;
  /** The clause after "because". Only one trace of each incident is put into words, so costly work belongs here. */
  say(who: Voice): string;
  /** Where nothing deeper is known: the sentence, if the culprit is all there is to speak of. */
  alone?: string;
  /** The way leads over an inferred call. */
  isInferred?: true;
};

/** One object under examination, and the means to look further. */
export type Subject = {
  summary: Summary;
  health: Health;
  db: ClusterView;
  /** The top of its chain of controllers. */
  top: ObjectId;
  /** Whether an object is degraded or stalled. */
  isTroubled: (id: ObjectId) => boolean;
  /** Those found so far, since an obstacle is the same for every sibling of a pod. */
  obstacles: Map<string, Obstacle | undefined>;
  /** Undefined for an object that is absent, or that is already on the way here. */
  trace: (id: ObjectId) => Trace | undefined;
};

/** Why no node will take a pod. */
export type Obstacle = (pod: Subject) => Trace | undefined;

/** The key of a finding that is its own cause. */
export function ownCause({ id }: Finding): string {
  return `finding ${id}`;
}

/** A trace that ends at the subject, or one step from it. */
export function endAt({ id }: Summary, key: string, say: Trace['say'], culprit: ObjectId = id): Trace {
  return { key, chain: culprit === id ? [id] : [id, culprit], speaker: id, say };
}

/** A trace that goes on as `next` does. `link` says how the subject depends on it, and is followed by its clause. */
export function leadTo({ id }: Summary, next: Trace, link: Trace['say'], voice: Voice): Trace {
  const { key, chain, isInferred } = next;
  return { key, chain: [id, ...chain], speaker: id, say: (who) => `${link(who)}, ${next.say(voice)}`, isInferred };
}

/** A trace that has nothing to add to that of `next`: a workload's to its pod's. */
export function passTo(path: readonly ObjectId[], next: Trace): Trace {
  return { ...next, chain: [...path, ...next.chain] };
}
