import { attemptBegun, attemptOf, mayTellOfAttempts, type Attempt } from '@/lib/analysis/releases/attempts';
import { marksOf } from '@/lib/analysis/releases/marks';
import { isEventId, readEvent } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { isOfKind, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { FLUX_HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { isDeployTool, isHelm } from '@/lib/k8s/managers';
import type { Queries } from './database';
import type { Description } from './describe';

/** Each kind has its own watch, so a write to a release's object may arrive just before or after its revision. */
const EARLY_MS = 15_000;
const LATE_MS = 3000;
/** The release object's own status takes longer than `LATE_MS` to settle. */
const AFTERMATH_MS = 45_000;
/**
 * A HelmRelease reports a revision only after Helm has finished waiting. A stuck revision stops collecting entries
 * after this time too.
 */
const LONGEST_MS = 30 * 60_000;
const MOST_WAITING = 10_000;
/** What a controller writes into its release object as it works. */
const PROGRESS =
  /^(status|operation|metadata\.(generation|finalizers|annotations\["(reconcile\.fluxcd|argocd\.argoproj)\.io\/))/;

export type Write = Description & { key: ObjectId; before?: KubeObject; after?: KubeObject };

type Open = { seq: number; attempt: Attempt; endsAt: number; doneAt?: number };
/** An entry that a later revision may claim. `isTaken`: it is already assigned to a revision that had just ended. */
type Waiting = { seq: number; at: number; names: string[]; isTaken: boolean };

/** Ties the writes that a tool makes for one revision of a release to the entry that began it. */
export class Revisions {
  private readonly open = new Map<string, Open>();
  private readonly namesByRelease = new Map<ObjectId, string[]>();
  private waiting: Waiting[] = [];

  constructor(private readonly db: Queries) {}

  /** The `seq` of the revision that a write belongs to, which is its own if it begins one. */
  async place(write: Write, seq: number, at: number): Promise<number | undefined> {
    const { key, before, after, type } = write;
    const attempt = after && mayTellOfAttempts(key) ? attemptOf(key, after) : undefined;
    if (attempt) {
      const open = this.find(attempt.names);
      const isKnown = open !== undefined && open.attempt.id === attempt.id;
      if (isKnown && attempt.outcome !== 'running') open.doneAt ??= at;
      if (!isKnown && attemptBegun(key, before, after)) return this.begin(attempt, seq, at);
    }
    if (type === undefined || type === 'record') return undefined;
    const isProgress = type === 'changed' && write.fields.every(({ field }) => PROGRESS.test(field));
    // A requested sync has no attempt yet, so the write waits for the next one.
    const asked = isProgress && !attempt && before && mayTellOfAttempts(key) ? attemptOf(key, before) : undefined;
    if (asked) {
      this.waiting.push({ seq, at, names: asked.names, isTaken: false });
      return undefined;
    }
    const about = after && isEventId(key) ? this.namesByRelease.get(readEvent(after).object) : undefined;
    if (attempt) this.namesByRelease.set(key, attempt.names);
    else this.namesByRelease.delete(key);
    const isOwnProgress = isProgress && attempt !== undefined;
    const names = isOwnProgress ? attempt.names : (about ?? deployerNames(write));
    if (names.length === 0) return undefined;
    const open = this.find(names);
    const grace = isOwnProgress || about || open?.attempt.outcome === 'uninstalled' ? AFTERMATH_MS : LATE_MS;
    const isTaken = open !== undefined && at <= Math.min(open.endsAt, (open.doneAt ?? Infinity) + grace);
    if (!isTaken || (open.doneAt !== undefined && grace === LATE_MS)) this.waiting.push({ seq, at, names, isTaken });
    return isTaken ? open.seq : undefined;
  }

  forgetEnded(now: number): void {
    for (const [name, { endsAt }] of this.open) if (endsAt < now) this.open.delete(name);
    this.waiting = this.waiting.filter(({ at }) => at > now - LONGEST_MS).slice(-MOST_WAITING);
  }

  private find(names: readonly string[]): Open | undefined {
    return names.map((name) => this.open.get(name)).find(Boolean);
  }

  private async begin(attempt: Attempt, seq: number, at: number): Promise<number> {
    const isDone = attempt.outcome !== 'running';
    const open = { seq, attempt, endsAt: at + LONGEST_MS, doneAt: isDone ? at : undefined };
    for (const name of attempt.names) this.open.set(name, open);
    const since = at - (isOfKind(attempt.release, FLUX_HELM_RELEASE) ? LONGEST_MS : EARLY_MS);
    const isOwn = ({ names }: Waiting): boolean => names.some((name) => attempt.names.includes(name));
    // A revision that is first seen when it is already deployed also claims writes that went to the previous one.
    const claimed = this.waiting.filter(
      (each) => isOwn(each) && each.at >= since && (!each.isTaken || attempt.outcome === 'deployed'),
    );
    this.waiting = this.waiting.filter((each) => !isOwn(each));
    const sql = `UPDATE changes SET rollout = ?, cause = NULL WHERE seq ${this.db.dialect.inList}`;
    if (claimed.length > 0)
      await this.db.run(
        sql,
        seq,
        claimed.map((each) => each.seq),
      );
    return seq;
  }
}

/** The names of the release whose tool made a write. A deletion, and at times a removal, leaves no manager. */
function deployerNames({ key, before, after, type, managers, fields }: Write): string[] {
  const object = after ?? before;
  const isApplied = type !== 'changed' || fields.some(({ field }) => !field.startsWith('status'));
  const isByTool = managers.length === 0 ? !object?.metadata.ownerReferences : managers.some(isDeployTool);
  if (object === undefined || isEventId(key) || !isApplied || !isByTool) return [];
  const { application, kustomization, helmRelease } = marksOf(key, object) ?? {};
  if (managers.some(isHelm)) return helmRelease ? [helmRelease] : [];
  const labels = new Field(object.metadata.labels).stringMap;
  const instance =
    application === undefined
      ? (labels['argocd.argoproj.io/instance'] ?? labels['app.kubernetes.io/instance'])
      : application;
  return [kustomization, instance, helmRelease].filter((name) => typeof name === 'string');
}
