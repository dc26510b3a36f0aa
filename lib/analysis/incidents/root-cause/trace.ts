import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import type { Voice } from './wording';

/** The path from one object's failure to its root cause. */
export type Trace = {
  /** Equal for all traces that one fix would cure. */
  key: string;
  /** From the object to the culprit. */
  chain: readonly ObjectId[];
  /** The subject of `say`: the object itself, or the pod that explains its failure. */
  speaker: ObjectId;
  /**
   * Builds the clause after "because". It is called for only one trace of each incident, so costly work belongs here.
   */
  say(who: Voice): string;
  /** A whole sentence, used when nothing deeper is known and the culprit is the only affected object. */
  alone?: string;
  /** The path includes an inferred call. */
  isInferred?: true;
};

/** The object being traced, with the functions to trace further. */
export type Subject = {
  summary: Summary;
  health: Health;
  db: ClusterView;
  /** The top of its chain of controllers. */
  top: ObjectId;
  /** Whether an object is degraded or stalled. */
  isTroubled: (id: ObjectId) => boolean;
  /** A cache of scheduling obstacles, which are the same for all sibling pods. */
  obstacles: Map<string, Obstacle | undefined>;
  /** Undefined for an object that is absent or already on the current path. */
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

/** Extends `next` back to the subject. `link` words how the subject depends on it, and precedes `next`'s clause. */
export function leadTo({ id }: Summary, next: Trace, link: Trace['say'], voice: Voice): Trace {
  const { key, chain, isInferred } = next;
  return { key, chain: [id, ...chain], speaker: id, say: (who) => `${link(who)}, ${next.say(voice)}`, isInferred };
}

/** Prepends objects to the chain of `next` without changing its wording, as from a workload to its pod. */
export function passTo(path: readonly ObjectId[], next: Trace): Trace {
  return { ...next, chain: [...path, ...next.chain] };
}
