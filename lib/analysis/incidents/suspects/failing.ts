import type { Change } from '@/lib/analysis/changes/change';
import { healthyAfter } from '@/lib/analysis/changes/healthy-spans';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { readinessOf } from '@/lib/analysis/health/readiness';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { ancestorsOf } from '@/lib/store/family';
import { at, type Lead } from './lead';

/** Without better evidence, a change explains only a symptom that followed it within this time. */
const NEAR_MS = 30 * 60_000;

/** An object on an incident's chain that has a fault of its own, such as a pod or the ReplicaSet that cannot make one. */
export type Failing = {
  db: ClusterView;
  summary: Summary;
  health: Health;
  /** The object and its controllers. A change to any of them may have made it what it is. */
  family: ObjectId[];
  top: Summary;
  /** When the symptom began, if the objects say. */
  onset?: number;
};

export function failingOf(db: ClusterView, summary: Summary, onset: number | undefined): Failing {
  const family = [summary, ...ancestorsOf(db.topology, summary)];
  const top = family.at(-1) ?? summary;
  return { db, summary, health: db.health(summary.id), family: family.map(({ id }) => id), top, onset };
}

/** What only restarts the pods: `kubectl rollout restart`, a chart's checksum, Reloader. */
export function isRestart(field: string): boolean {
  return /\.annotations\b.*(restartedAt|checksum|[hH]ash|reloader)|STAKATER_/.test(field);
}

export function isLongBefore({ at: time }: Change, onset: number | undefined): boolean {
  return onset === undefined || onset - time > NEAR_MS;
}

/** Whether the workload has run on what the change made, for longer than `leastMs`. */
export function hasRunOn({ db, top, onset }: Failing, change: Change, leastMs = -1): boolean {
  if (change.object === top.id && (healthyAfter(db.topology, top.id, change.at) ?? -1) > leastMs) return true;
  // Its pods would have failed at once, unless the rollout is still held up.
  return isLongBefore(change, onset) && readinessOf(db, top)?.isRollingOut !== true;
}

/** A change to the pod template, at the paths below the pod's spec that match. */
export function inTemplate(failing: Failing, paths: RegExp, score: number, why: string, when?: Lead['field']): Lead {
  const isMeant = at(new RegExp(`(^|\\.)spec\\.(${paths.source})`));
  return {
    objects: failing.family,
    score,
    why,
    field: (leaf, change) => isMeant(leaf) && !isRestart(leaf.field) && (when?.(leaf, change) ?? true),
    isCleared: (change) => hasRunOn(failing, change),
  };
}

/** The pattern of a container's fields, for `inTemplate`. */
export function ofContainer(fields: string): RegExp {
  return new RegExp(`(initC|c)ontainers\\[[^\\]]*]\\.(${fields})`);
}
