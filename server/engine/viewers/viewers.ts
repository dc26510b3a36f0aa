import pLimit from 'p-limit';
import type { Identity } from '@/lib/api/account';
import { getOrCreate } from '@/lib/k8s/collections';
import { errorMessage } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import type { GraphChange } from '@/lib/store/plugin';
import type { Engine } from '@/server/engine/engine';
import type { History } from '@/server/history/history';
import { log } from '@/server/platform/log';
import { SYSTEM_CLOCK, type Clock } from '@/server/platform/timing';
import { rbacIn, RbacProbeTargets } from './probe-targets';
import { asAuthenticated, type Answer, type Review } from './reviews';
import { Rights, type Probing, type Standing } from './rights';

const QUESTIONS_AT_ONCE = 24;
/** Debounces RBAC changes, and gives the API server's authorizer time to see them first. */
export const SETTLE_MS = 500;
export const IDLE_MS = 2 * 60_000;
const SWEEP_MS = 10_000;

type Known = { rights: Rights; visits: number; leftAt: number };

/** Tracks the viewers of one cluster, and what its authorizer lets each of them see. */
export class Viewers {
  private readonly known = new Map<string, Known>();
  private readonly probing: Probing;
  private readonly unsubscribe: () => void;
  private changedRbac: Summary[] = [];
  private hasGrown = false;
  private cancelSettling?: () => void;
  private cancelSweep?: () => void;
  private lastFailure?: string;
  private past?: Promise<void>;

  constructor(
    private readonly engine: Pick<Engine, 'source' | 'readStates' | 'onChange' | 'keepScopes'>,
    review: Review,
    private readonly history?: History,
    private readonly clock: Clock = SYSTEM_CLOCK,
  ) {
    const limit = pLimit(QUESTIONS_AT_ONCE);
    this.probing = {
      review: (identity, question, signal) => limit(() => this.logging(review(identity, question, signal), signal)),
      targets: new RbacProbeTargets(engine),
      clock,
    };
    this.unsubscribe = engine.onChange((change) => this.notice(change));
  }

  /** The viewer's rights are kept current until `left` aborts, and a while longer. */
  visit(given: Identity, left: AbortSignal): Promise<Standing> {
    const identity = asAuthenticated(given);
    const viewer = getOrCreate(this.known, JSON.stringify([identity.user, identity.groups]), () => ({
      rights: new Rights(identity, this.probing),
      visits: 0,
      leftAt: 0,
    }));
    const leave = (): void => {
      viewer.visits--;
      viewer.leftAt = this.clock.now();
    };
    viewer.visits++;
    if (left.aborted) leave();
    else left.addEventListener('abort', leave, { once: true });
    if (this.cancelSweep === undefined) this.sweep();
    this.past ??= this.recallPast();
    return viewer.rights.standing();
  }

  close(): void {
    this.unsubscribe();
    this.cancelSettling?.();
    this.cancelSweep?.();
    for (const { rights } of this.known.values()) rights.close();
    this.known.clear();
  }

  /** Viewers are not shown why a review failed, so the cause is logged, once until it changes. */
  private async logging(asking: Promise<Answer>, signal: AbortSignal): Promise<Answer> {
    try {
      const answer = await asking;
      this.lastFailure = undefined;
      return answer;
    } catch (error) {
      const failure = `${this.engine.source.info.name} did not say what a viewer may see: ${errorMessage(error)}`;
      if (signal.aborted || failure === this.lastFailure) throw error;
      this.lastFailure = failure;
      log(`error: ${failure}`);
      throw error;
    }
  }

  private notice(change: GraphChange): void {
    const hasGrown = this.probing.targets.notice(change);
    if (this.known.size === 0) return;
    const rbac = rbacIn(change);
    this.changedRbac.push(...rbac);
    if (rbac.length > 0 || hasGrown) this.reconsiderSoon(hasGrown);
  }

  private reconsiderSoon(hasGrown: boolean): void {
    this.hasGrown ||= hasGrown;
    this.cancelSettling ??= this.clock.after(SETTLE_MS, () => {
      this.cancelSettling = undefined;
      const changed = this.changedRbac.splice(0);
      for (const { rights } of this.known.values()) rights.reconsider(changed, this.hasGrown);
      this.hasGrown = false;
    });
  }

  private async recallPast(): Promise<void> {
    try {
      const opened = await this.history?.open();
      if (opened === undefined) return;
      this.probing.targets.remember(await opened.store.places());
      if (this.known.size > 0) this.reconsiderSoon(true);
    } catch {
      // History has not begun yet. The next visit tries again.
      this.past = undefined;
    }
  }

  private sweep(): void {
    for (const [key, { rights, visits, leftAt }] of this.known) {
      if (visits > 0 || this.clock.now() - leftAt < IDLE_MS) continue;
      rights.close();
      this.known.delete(key);
    }
    this.engine.keepScopes([...this.known.values()].flatMap(({ rights }) => rights.scope ?? []));
    this.cancelSweep = this.clock.after(SWEEP_MS, () => this.sweep());
  }
}
