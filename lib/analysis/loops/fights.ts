import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import type { ObjectId } from '@/lib/k8s/identity';
import { LONGEST_PAUSE_MS, Trail, type Loop } from './loop';
import { Recent } from './recent';
import { ABSENT, type Flip } from './writes';

/** These managers flip fields by design: endpoints, taints, and the replicas of a rollout or an autoscaler. */
const CONTROL_PLANE = /^(kube-apiserver|kube-controller-manager|kube-scheduler|kubelet|kubelite|k3s.*)$/;
/** With one manager name on both sides, only speed shows a fight. It must be faster than a person or an autoscaler. */
const QUICK = { flips: 3, withinMs: 20_000 };
const ANYONE = { flips: 6, withinMs: 60_000 };
/** Scripts use the manager names of people's tools, so it takes more repetitions than a person would make. */
const SCRIPT_UNDOINGS = 5;

/**
 * `isReturn`: the field has held this value before. `isUndoing`: it is a return that undoes another writer's change.
 */
type Turn = Flip & { isReturn: boolean; isUndoing: boolean };

/** Finds fights and reverts, field by field. */
export class Fights {
  /** Most fields never return to an old value. They have their own table, so that they cannot evict likely fights. */
  private readonly changed = new Recent<Trail<Turn>>();
  private readonly returned = new Recent<Trail<Turn>>();
  readonly memories = [this.changed, this.returned];

  constructor(private readonly policy: DriftPolicy) {}

  /** `isKnown` means that the field already has a fight. A status fight needs two different named writers. */
  notice(id: ObjectId, field: string, flip: Flip, isKnown: boolean, isStatus: boolean): Loop | undefined {
    const trail = this.extend(`${id} ${field}`, flip);
    // Admission raises a quota's usage and a controller lowers it, which is no fight. Disruption budgets are similar.
    if (isStatus && trail.steps.slice(-2).every(({ manager = '' }) => CONTROL_PLANE.test(manager))) return undefined;
    const isOngoing = isKnown && trail.steps.slice(-3).some(({ isUndoing }) => isUndoing);
    const isFight =
      isOngoing || this.isOpposed(trail) || (!isStatus && (this.isQuickDuel(trail, field) || this.isTooFast(trail)));
    return isFight ? trail.toLoop('fight', id, field) : this.revert(id, field, trail);
  }

  private extend(key: string, flip: Flip): Trail<Turn> {
    const known = this.returned.get(key) ?? this.changed.get(key);
    const trail = known?.isOpenAt(flip.at) && known.last?.to === flip.from ? known : new Trail<Turn>();
    const isReturn = trail.steps.some(({ from }) => from === flip.to);
    trail.add({ ...flip, isReturn, isUndoing: isReturn && areOpponents(trail.last, flip) });
    const isSuspect = trail.steps.some((step) => step.isReturn);
    (isSuspect ? this.changed : this.returned).delete(key);
    (isSuspect ? this.returned : this.changed).set(key, trail);
    return trail;
  }

  private isOpposed({ steps, last }: Trail<Turn>): boolean {
    if (!last?.isUndoing) return false;
    const undoings = steps.filter(({ isUndoing, at }) => isUndoing && last.at - at <= LONGEST_PAUSE_MS);
    const hasController = steps.slice(-2).some(({ manager }) => this.isController(manager));
    return undoings.length >= (hasController ? 2 : SCRIPT_UNDOINGS);
  }

  /** One writer sets a value, another changes it, and the first sets it again, all within `QUICK.withinMs`. */
  private isQuickDuel(trail: Trail<Turn>, field: string): boolean {
    const turns = trail.steps.slice(-QUICK.flips);
    const [first, answer, last] = turns;
    if (!last?.isUndoing || !trail.hasRun(QUICK.flips, QUICK.withinMs)) return false;
    if (first?.manager !== last.manager || first?.to !== last.to) return false;
    if (turns.every(({ manager }) => this.isController(manager))) return true;
    // In a pod template, this is a release, its rollback and a second try.
    if (field.startsWith('spec.template') || !answer?.isUndoing) return false;
    return turns.every(({ manager = '' }) => this.policy.isPersonsTool(manager));
  }

  private isTooFast(trail: Trail<Turn>): boolean {
    const latest = trail.steps.slice(-QUICK.flips);
    const names = latest.flatMap(({ manager }) => manager ?? []);
    if (names.length > 0 && names.every((name) => CONTROL_PLANE.test(name))) return false;
    const isOneController = latest.every(
      ({ manager, subresource, to }) => this.isController(manager) && subresource === undefined && to !== ABSENT,
    );
    const { flips, withinMs } = isOneController ? QUICK : ANYONE;
    return trail.hasRun(flips, withinMs) && trail.steps.slice(1 - flips).every(({ isReturn }) => isReturn);
  }

  private revert(object: ObjectId, field: string, trail: Trail<Turn>): Loop | undefined {
    const steps = trail.steps.slice(-2);
    const [edit, answer] = steps;
    if (edit?.manager === undefined || answer?.to !== edit.from) return undefined;
    if (!this.policy.isPersonsTool(edit.manager) || !this.isController(answer.manager)) return undefined;
    // A controller that removes an annotation has usually carried out the request in it.
    if (answer.to === ABSENT && field.startsWith('metadata.annotations')) return undefined;
    return { type: 'revert', object, field, count: 1, since: edit.at, until: answer.at + LONGEST_PAUSE_MS, steps };
  }

  private isController(manager: string | undefined): boolean {
    return manager !== undefined && !this.policy.isSource(manager);
  }
}

function areOpponents(a: Flip | undefined, b: Flip): boolean {
  if (a?.manager === undefined || b.manager === undefined) return false;
  return a.manager !== b.manager || a.subresource !== b.subresource;
}
