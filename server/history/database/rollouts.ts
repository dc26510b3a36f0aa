import type { ObjectId } from '@/lib/k8s/identity';
import { DAEMON_SET, DEPLOYMENT, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import type { Step } from './lineage';

const ROLLS_OUT = new Set([DEPLOYMENT, STATEFUL_SET, DAEMON_SET, 'argoproj.io/Rollout']);
/** A stuck rollout stops collecting entries after this time, so that it cannot hide all later ones. */
const LONGEST_MS = 30 * 60_000;
/** Old pods are still stopping when the workload has converged. */
const AFTERMATH_MS = 45_000;

/**
 * Groups the writes to a workload, its dependents and its endpoints under the template change that began the rollout.
 */
export class Rollouts {
  private readonly open = new Map<ObjectId, { seq: number; endsAt: number; isDone: boolean }>();

  /** True if the step, stored as `seq`, begins a rollout. With `isInstalled`, a release has created the workload, and its first pods are a rollout too. */
  begin({ key, kind, fields }: Step, seq: number, at: number, isInstalled = false): boolean {
    if (!ROLLS_OUT.has(kind) || !(isInstalled || fields.some(({ field }) => field.startsWith('spec.template'))))
      return false;
    this.open.set(key, { seq, endsAt: at + LONGEST_MS, isDone: false });
    return true;
  }

  /** The `seq` of the change that began the rollout to which this step belongs. */
  join(step: Step, lineage: readonly ObjectId[], at: number): number | undefined {
    const workload = lineage.find((id) => this.open.has(id));
    const rollout = workload === undefined ? undefined : this.open.get(workload);
    if (rollout === undefined || at > rollout.endsAt) return undefined;
    if (workload !== step.key) return rollout.seq;
    // A new spec change, such as scaling, gets its own entry. So does a failure after the rollout has ended.
    const isWish = step.state === undefined || step.fields.some(({ field }) => field.startsWith('spec'));
    if (rollout.isDone && (isWish || step.state !== 'converged')) this.open.delete(workload);
    if (isWish || !this.open.has(workload)) return undefined;
    if (step.state === 'converged' && !rollout.isDone)
      Object.assign(rollout, { isDone: true, endsAt: at + AFTERMATH_MS });
    return rollout.seq;
  }

  forgetEnded(now: number): void {
    for (const [key, { endsAt }] of this.open) if (endsAt < now) this.open.delete(key);
  }
}
