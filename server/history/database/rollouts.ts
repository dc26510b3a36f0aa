import type { FieldChange } from '@/lib/k8s/changes/field-changes';
import { Field } from '@/lib/k8s/field';
import { objectId, parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { DAEMON_SET, DEPLOYMENT, POD, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import type { State } from '@/lib/k8s/vocabulary';
import type { Sqlite } from './sqlite';

const ROLLS_OUT = new Set([DEPLOYMENT, STATEFUL_SET, DAEMON_SET, 'argoproj.io/Rollout']);
const ENDPOINT_KINDS = new Set(['core/Endpoints', 'discovery.k8s.io/EndpointSlice']);
/** A rollout that is stuck stops gathering entries, so that it cannot hide all that happens after it. */
const LONGEST_MS = 30 * 60_000;
/** Old pods are still stopping when the workload has converged. */
const AFTERMATH_MS = 45_000;
/** From an Event to its pod, its ReplicaSet and the workload. */
const MOST_STEPS_UP = 3;

/** `owner` is as in the `items` table: `group/Kind/name`. */
export type Step = {
  key: ObjectId;
  kind: KindKey;
  namespace: string;
  owner: string | null;
  state?: State;
  fields: readonly FieldChange[];
  /** The object after the step. */
  json?: string;
};

export function ownerKey(id: ObjectId): string {
  const { kindKey, name } = parseId(id);
  return `${kindKey}/${name}`;
}

/** Ties what a workload, all that it owns and its endpoints do to the change of template that set them off. */
export class Rollouts {
  private readonly open = new Map<ObjectId, { seq: number; endsAt: number; isDone: boolean }>();

  constructor(private readonly db: Sqlite) {}

  /** Call once the step is stored as `seq`. With `isInstalled`, a release has created the workload, and its first pods are a rollout too. */
  begin({ key, kind, fields }: Step, seq: number, at: number, isInstalled = false): void {
    if (!ROLLS_OUT.has(kind) || !(isInstalled || fields.some(({ field }) => field.startsWith('spec.template')))) return;
    this.open.set(key, { seq, endsAt: at + LONGEST_MS, isDone: false });
  }

  /** The `seq` of the change that began the rollout to which this step belongs. */
  join(step: Step, at: number): number | undefined {
    const workload = this.open.size > 0 ? (this.workloadOf(step) ?? this.workloadBehind(step)) : undefined;
    const rollout = workload === undefined ? undefined : this.open.get(workload);
    if (rollout === undefined || at > rollout.endsAt) return undefined;
    if (workload !== step.key) return rollout.seq;
    // A new wish, such as more replicas, is an entry of its own, and so is new trouble after the end.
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

  /** A Service's endpoints belong to no workload, yet change with each pod that a rollout replaces. */
  private workloadBehind({ kind, namespace, json }: Step): ObjectId | undefined {
    if (json === undefined || !ENDPOINT_KINDS.has(kind)) return undefined;
    const object = new Field(JSON.parse(json) as Json);
    const subsets = object.itemsAt('subsets');
    const lists = [
      object.get('endpoints'),
      ...subsets.flatMap((each) => [each.get('addresses'), each.get('notReadyAddresses')]),
    ];
    const pod = lists
      .flatMap((list) => list.items())
      .map((entry) => entry.get('targetRef', 'name').string)
      .find(Boolean);
    if (pod === undefined) return undefined;
    const key = objectId(POD, namespace, pod);
    return this.workloadOf({ key, namespace, owner: this.ownerOf(key) });
  }

  private ownerOf(key: ObjectId): string | null {
    return this.db.first<{ owner: string | null }>('SELECT owner FROM items WHERE key = ?', key)?.owner ?? null;
  }

  private workloadOf({ key, namespace, owner }: Pick<Step, 'key' | 'namespace' | 'owner'>): ObjectId | undefined {
    for (let steps = 0; !this.open.has(key); steps++) {
      if (steps > 0) owner = this.ownerOf(key);
      if (owner === null || steps === MOST_STEPS_UP) return undefined;
      const [group, kind, ...name] = owner.split('/');
      key = objectId(`${group ?? ''}/${kind ?? ''}`, namespace, name.join('/'));
    }
    return key;
  }
}
