import { creatorsOf } from '@/lib/k8s/changes/field-changes';
import { isHook } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { objectId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { CRON_JOB, DAEMON_SET, JOB, NODE, POD, REPLICA_SET, REPLICATION_CONTROLLER } from '@/lib/k8s/kind-keys';
import type { OwnerReference, Summary } from '@/lib/kinds/definition';
import { LONGEST_PAUSE_MS, resumed, Trail, type Loop } from './loop';
import { Recent } from './recent';

const COMEBACKS = 3;
const REPLACEMENTS = 5;
const SHORT_LIFE_MS = 60_000;
const MOST_HEIRS = 20;
/** Kinds whose pods are long-lived, and whose replacement pods get new names. */
const REPLACES_PODS = new Set([REPLICA_SET, REPLICATION_CONTROLLER, DAEMON_SET]);

/**
 * A chain of pod replacements. `heirs` are the pods created since the last one ended. Only their ending extends the
 * chain.
 */
type Line = { trail: Trail; endedAt: number; heirs: ObjectId[] };

/** Finds names that keep coming back, and controllers whose pods keep being replaced. */
export class Recreations {
  private readonly ended = new Recent<{ at: number; revision?: string }>();
  private readonly comebacks = new Recent<Trail>();
  private readonly lines = new Recent<Line>();
  /** When each object's spec last changed. A new spec explains why its dependents are replaced. */
  private readonly respecified = new Recent<number>();
  readonly memories = [this.ended, this.comebacks, this.lines, this.respecified];

  constructor(private readonly bodyOf: (id: ObjectId) => KubeObject | undefined) {}

  noticeSpec({ uid }: Summary, at: number): void {
    if (uid !== undefined) this.respecified.set(uid, at);
  }

  noticeStart(summary: Summary, object: KubeObject, at: number): Loop | undefined {
    const line = this.lines.get(lineOwnerOf(summary)?.uid ?? '');
    if (line && line.heirs.length < MOST_HEIRS) line.heirs.push(summary.id);

    const key = nameKey(summary);
    const end = this.ended.get(key);
    if (end === undefined) return undefined;
    this.ended.delete(key);
    if (at - end.at > LONGEST_PAUSE_MS || end.revision !== revisionOf(summary) || isHook(new Field(object))) {
      this.comebacks.delete(key);
      return undefined;
    }
    const known = this.comebacks.get(key);
    const isExplained = this.hasNewSpec(summary, known?.last?.at ?? end.at);
    const trail = resumed(isExplained ? undefined : known, at);
    trail.add({ at, value: 'created', manager: creatorsOf(object)[0] });
    this.comebacks.set(key, trail);
    return trail.hasRun(COMEBACKS, LONGEST_PAUSE_MS) ? trail.toLoop('recreation', summary.id) : undefined;
  }

  /**
   * An object ends when its deletion begins, and a pod also when it terminates. Its controller replaces it from then
   * on.
   */
  noticeEnd(summary: Summary, body: () => KubeObject | undefined, at: number): Loop | undefined {
    const kind = controllerOf(summary)?.kind;
    if (kind === JOB || kind === CRON_JOB) return undefined;
    const hasCompleted = summary.facts.dormant && summary.health.state === 'converged';
    if (summary.kindKey === POD && (hasCompleted || this.isDrained(body()))) return undefined;
    const owner = lineOwnerOf(summary);
    if (owner?.uid === undefined) {
      this.ended.set(nameKey(summary), { at, revision: revisionOf(summary) });
      return undefined;
    }

    const line = this.lines.get(owner.uid);
    const isOpen = line && at - line.endedAt <= SHORT_LIFE_MS && !this.hasNewSpec(summary, line.endedAt);
    if (isOpen && !line.heirs.includes(summary.id)) return undefined;
    const trail = isOpen ? line.trail : new Trail();
    trail.add({ at, value: summary.name });
    this.lines.set(owner.uid, { trail, endedAt: at, heirs: [] });
    if (trail.count < REPLACEMENTS) return undefined;
    return trail.toLoop('replacement', objectId(owner.kind, summary.namespace, owner.name));
  }

  private hasNewSpec(dependent: Summary, since: number): boolean {
    return (this.respecified.get(controllerOf(dependent)?.uid ?? '') ?? -Infinity) >= since;
  }

  private isDrained(pod: KubeObject | undefined): boolean {
    const name = new Field(pod).get('spec', 'nodeName').string;
    return name !== undefined && new Field(this.bodyOf(objectId(NODE, null, name))).get('spec', 'unschedulable').isTrue;
  }
}

function controllerOf({ owners }: Summary): OwnerReference | undefined {
  return owners.find(({ controller }) => controller);
}

function lineOwnerOf(summary: Summary): OwnerReference | undefined {
  const owner = summary.kindKey === POD ? controllerOf(summary) : undefined;
  return owner && REPLACES_PODS.has(owner.kind) ? owner : undefined;
}

/** The key includes the owner, because an object that returns under a new owner is only a side effect of that owner. */
function nameKey(summary: Summary): string {
  return [summary.id, controllerOf(summary)?.uid].join(' ');
}

/** A pod that returns with another revision was updated, which is not a loop. */
function revisionOf({ labels }: Summary): string | undefined {
  return labels['controller-revision-hash'];
}
