import { beginsDeletion } from '@/lib/analysis/changes/wanted';
import { Field } from '@/lib/k8s/field';
import { isOfKind, type KubeObject } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import type { Description } from './describe';
import { lineageOf, type Step } from './lineage';
import { Reactions } from './reactions';
import { Revisions } from './revisions';
import { Rollouts } from './rollouts';
import type { WriteBuffer } from './write-buffer';

/** `rollout` is the rollout or revision that an entry belongs to, and `cause` the change that set off any other reaction. */
export type Place = { isChange: boolean; rollout?: number; cause?: number };

type Write = Step & Description & { before?: KubeObject; after?: KubeObject; isFoundLater: boolean };

/** Decides under which entry of the timeline each write is folded. */
export class Folding {
  private readonly rollouts = new Rollouts();
  private readonly reactions = new Reactions();
  private readonly revisions: Revisions;

  constructor(private readonly db: WriteBuffer) {
    this.revisions = new Revisions(db);
  }

  async place(write: Write, seq: number, at: number): Promise<Place> {
    const { key, type, before, state, isFoundLater } = write;
    // Objects in a first list have no `type`, but an update to a Helm record counts even without one.
    const revision =
      !isFoundLater && (type ?? before) !== undefined ? await this.revisions.place(write, seq, at) : undefined;
    if (type === undefined) return { isChange: false };
    const lineage = isFoundLater ? [] : await lineageOf(this.db, write);
    const isPodDeletion = endsRunningPod(write);
    // A change is never folded into a running rollout, where it would be hidden.
    const joined = isFoundLater ? undefined : this.rollouts.join(write, lineage, at);
    const rollout = revision === seq ? undefined : (revision ?? (write.isChange ? undefined : joined));
    const isLoose = !isFoundLater && !write.isChange && rollout === undefined && revision !== seq;
    const cause = isLoose ? this.reactions.causeOf(write, lineage, at, isPodDeletion) : undefined;
    // A rollout that began in a gap may still be under way.
    const beginsRollout =
      (!isFoundLater || state === 'progressing') &&
      this.rollouts.begin(write, seq, at, type === 'created' && revision !== undefined);
    // A deletion has no field manager. If no change explains a pod's deletion, a person or an eviction requested it.
    const isUnexplained = isLoose && cause === undefined && (isPodDeletion || beginsRollout);
    const isChange = write.isChange === true || revision === seq || isUnexplained;
    if (isChange && !isFoundLater) this.reactions.begin(write, isPodDeletion ? lineage : [key], seq, at);
    return { isChange, rollout, cause };
  }

  forgetEnded(now: number): void {
    for (const each of [this.rollouts, this.reactions, this.revisions]) each.forgetEnded(now);
  }
}

function endsRunningPod({ key, before, after }: Write): boolean {
  const isRunning = isOfKind(key, POD) && new Field(before).get('status', 'phase').string === 'Running';
  return isRunning && before !== undefined && beginsDeletion(before, after);
}
