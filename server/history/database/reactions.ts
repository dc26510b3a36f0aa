import type { ObjectId } from '@/lib/k8s/identity';
import { HPA, RESOURCE_QUOTA } from '@/lib/k8s/kind-keys';
import type { Step } from './lineage';

const LONGEST_MS = 5 * 60_000;
/** Old pods are still stopping when the workload has converged. */
const AFTERMATH_MS = 45_000;
/** Kinds whose status changes with a namespace's pods, although they own none of them. */
const SUMS = new Set([RESOURCE_QUOTA, HPA, 'policy/PodDisruptionBudget']);
const SUM_LAG_MS = 30_000;
/** A controller has deleted the pods that it no longer wants by this long after it converged. */
const DELETION_LAG_MS = 2000;

/** `removesPods`: the change can cause pod deletions, as a scale-down does. */
type Open = { seq: number; at: number; endsAt: number; doneAt?: number; removesPods: boolean };

/** Links a reaction to its cause: the latest change to the same object or to one of its owners. */
export class Reactions {
  private readonly open = new Map<ObjectId, Open>();
  private readonly latestIn = new Map<string, Open>();

  /** A metadata-only change causes no reactions. `objects` are the objects that may react to this change. */
  begin({ namespace, fields, json }: Step, objects: readonly ObjectId[], seq: number, at: number): void {
    const paths = fields.map(({ field }) => field);
    const isDeletion = json === undefined || paths.includes('metadata.deletionTimestamp');
    if (!isDeletion && paths.length > 0 && paths.every((path) => path.startsWith('metadata'))) return;
    const removesPods =
      objects.length === 1 && (isDeletion || paths.some((path) => /^spec\.(replicas|template|suspend)/.test(path)));
    const open = { seq, at, endsAt: at + LONGEST_MS, removesPods };
    for (const id of objects) this.open.set(id, open);
    this.latestIn.set(namespace, open);
  }

  /** With `isPodDeletion`, only a change that removes pods counts. */
  causeOf(step: Step, lineage: readonly ObjectId[], at: number, isPodDeletion: boolean): number | undefined {
    if (this.open.size === 0) return undefined;
    const fits = ({ endsAt, removesPods, doneAt = Infinity }: Open): boolean =>
      at <= endsAt && (!isPodDeletion || (removesPods && at <= doneAt + DELETION_LAG_MS));
    const [latest] = lineage
      .flatMap((id) => this.open.get(id) ?? [])
      .filter(fits)
      .sort((a, b) => b.seq - a.seq);
    if (latest && latest === this.open.get(step.key) && step.state === 'converged' && latest.doneAt === undefined)
      Object.assign(latest, { doneAt: at, endsAt: at + AFTERMATH_MS });
    const beside = SUMS.has(step.kind) ? this.latestIn.get(step.namespace) : undefined;
    return (beside && at <= beside.at + SUM_LAG_MS ? beside : latest)?.seq;
  }

  forgetEnded(now: number): void {
    for (const map of [this.open, this.latestIn])
      for (const [key, { endsAt }] of map) if (endsAt < now) map.delete(key);
  }
}
