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

/** An object on an incident's chain with a fault of its own, such as a pod, or a ReplicaSet that cannot create pods. */
export type Failing = {
  db: ClusterView;
  summary: Summary;
  health: Health;
  /** The object and its controllers. A change to any of them may have caused the fault. */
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

/** Whether a field only restarts the pods, as from `kubectl rollout restart`, a chart's checksum or Reloader. */
export function isRestart(field: string): boolean {
  return /\.annotations\b.*(restartedAt|checksum|[hH]ash|reloader)|STAKATER_/.test(field);
}

export function isLongBefore({ at: time }: Change, onset: number | undefined): boolean {
  return onset === undefined || onset - time > NEAR_MS;
}

/** Whether the workload has run well since the change, for longer than `leastMs`. */
export function hasRunOn({ db, top, onset }: Failing, change: Change, leastMs = -1): boolean {
  if (change.object === top.id && (healthyAfter(db.topology, top.id, change.at) ?? -1) > leastMs) return true;
  // A change long before the symptom is cleared too, unless its rollout is still in progress.
  return isLongBefore(change, onset) && readinessOf(db, top)?.isRollingOut !== true;
}

/** A lead for changes to the pod template, at the paths under the pod spec that match `paths`. */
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
