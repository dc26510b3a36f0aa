import pLimit from 'p-limit';
import type { Identity } from '@/lib/api/account';
import type { Scope } from '@/lib/k8s/scope';
import type { Summary } from '@/lib/kinds/definition';
import { TaskGroup } from '@/server/platform/tasks';
import type { Clock } from '@/server/platform/timing';
import { Answers, type Ask } from './answers';
import { scopeOf } from './grants';
import type { RbacProbeTargets } from './probe-targets';
import type { Review } from './reviews';
import { survey } from './survey';

export const RENEW_MS = 30_000;
/** A scope expires if it is not reconfirmed within this time, even if the cluster is only slow. */
export const LAPSE_MS = 55_000;
export const RETRY_MS = 3000;
/** Limits concurrent access reviews for each viewer, so that one viewer cannot starve the others. */
const QUESTIONS_AT_ONCE = 8;

/** `outdated` aborts when the viewer's scope changes or is revoked. */
export type Admission = { scope: Scope; outdated: AbortSignal };
export type Standing = Admission | { refused: 'nothing-allowed' } | { refused: 'unanswered'; cause: unknown };

export type Probing = { review: Review; targets: RbacProbeTargets; clock: Clock };

/** Keeps one viewer's scope current, for as long as it is not closed. */
export class Rights {
  private current?: Standing;
  private outdating = new TaskGroup();
  private readonly answers = new Answers();
  private readonly limit = pLimit(QUESTIONS_AT_ONCE);
  private readonly life = new TaskGroup();
  private readonly waiting = new Set<(standing: Standing) => void>();
  /** Namespaces to recheck in the next round, since a review in flight may predate the RBAC change. */
  private readonly doubted = new Set<string | null>();
  private wanted = { survey: true, renewal: true };
  private isRunning = false;
  private cancelNext?: () => void;
  private cancelLapse?: () => void;

  constructor(
    private readonly identity: Identity,
    private readonly probing: Probing,
  ) {
    this.start();
  }

  get scope(): Scope | undefined {
    return this.current && 'scope' in this.current ? this.current.scope : undefined;
  }

  /** Waits only for the first answer. */
  async standing(): Promise<Standing> {
    return this.current ?? new Promise((resolve) => this.waiting.add(resolve));
  }

  /** Reviews access to new kinds and namespaces, and rechecks it where these roles and bindings affect the viewer. */
  reconsider(changedRbac: readonly Summary[], hasGrown: boolean): void {
    const touched = this.probing.targets.placesTouched(this.identity, changedRbac);
    if (touched.size === 0 && !hasGrown) return;
    for (const place of touched) this.doubted.add(place);
    this.wanted.survey = true;
    this.start();
  }

  close(): void {
    this.life.cancel();
    this.cancelNext?.();
    this.cancelLapse?.();
    this.settle({ refused: 'unanswered', cause: new Error('Driftmap is stopping') });
  }

  private start(): void {
    if (this.isRunning) return;
    this.isRunning = true;
    void this.run();
  }

  private async run(): Promise<void> {
    const isClosed = (): boolean => this.life.signal.aborted;
    while (this.wanted.survey && !isClosed()) {
      const { renewal } = this.wanted;
      this.wanted = { survey: false, renewal: false };
      const round = new TaskGroup(this.life.signal);
      try {
        await this.round(renewal, round);
      } catch (cause) {
        if (isClosed()) break;
        // All cached answers may be stale by the time of the retry.
        this.doubted.add(null);
        this.wanted = { survey: false, renewal: true };
        this.renewIn(RETRY_MS);
        this.settle({ refused: 'unanswered', cause });
      } finally {
        round.cancel();
      }
    }
    this.isRunning = false;
  }

  private async round(isRenewal: boolean, { signal }: TaskGroup): Promise<void> {
    const { identity, answers } = this;
    const { review, targets, clock } = this.probing;
    const began = clock.now();
    if (isRenewal) {
      this.renewIn(RENEW_MS);
      answers.age(targets.isRbacWatched);
    }
    answers.doubt(this.doubted);
    this.doubted.clear();
    const ask: Ask = (question) =>
      this.limit(async () => {
        signal.throwIfAborted();
        return review(identity, question, signal);
      });
    const { result, isComplete } = await answers.use(ask, (allows) => survey(targets.groundOf(identity), allows));
    signal.throwIfAborted();
    if (isRenewal) this.lapseIn(LAPSE_MS - Math.max(0, clock.now() - began));
    this.wanted.survey ||= !isComplete;
    const scope = scopeOf(result, (namespace) => targets.incarnationOf(namespace));
    if (this.cancelLapse === undefined) return;
    if (scope === undefined && (isComplete || this.current)) this.settle({ refused: 'nothing-allowed' });
    else if (scope && scope.key !== this.scope?.key) this.settle(scope);
  }

  private renewIn(milliseconds: number): void {
    this.cancelNext?.();
    this.cancelNext = this.probing.clock.after(milliseconds, () => {
      this.wanted = { survey: true, renewal: true };
      this.start();
    });
  }

  /** Schedules the scope's expiry. After that, only a renewal can restore it. */
  private lapseIn(milliseconds: number): void {
    const lapse = (): void => {
      this.cancelLapse = undefined;
      this.settle({ refused: 'unanswered', cause: new Error('its answers take more than a minute') });
    };
    this.cancelLapse?.();
    if (milliseconds > 0) this.cancelLapse = this.probing.clock.after(milliseconds, lapse);
    else lapse();
  }

  private settle(outcome: Scope | Exclude<Standing, Admission>): void {
    const before = this.outdating;
    this.outdating = new TaskGroup();
    const standing = 'refused' in outcome ? outcome : { scope: outcome, outdated: this.outdating.signal };
    this.current = standing;
    before.cancel();
    for (const resolve of this.waiting) resolve(standing);
    this.waiting.clear();
  }
}
