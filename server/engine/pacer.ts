const SHORTEST_REST_MS = 25;
/** After a run, a job waits this many times the run's duration. */
const REST_PER_WORK = 2;
/** The share of the thread's time that all jobs together may use. The remainder is left for the watches. */
const MOST_SHARE = 0.25;
const SHARE_WINDOW_MS = 1000;
const MOST_STRETCH = 100;

/** `soon` is for what is known to have changed, and `eventually` for what only may have. */
export type Need = 'soon' | 'eventually';
const EVENTUALLY_MS = 2000;
/** Under load these wait longer first. Otherwise they would use up the share, and delay what is known to have changed. */
const MOST_EVENTUAL_STRETCH = 4;

type Pace = { need?: Need; since: number; cost: number; endedAt: number };

/** Decides which job runs next: at once after a quiet spell, and at a bounded rate during a burst. */
export class Pacer<Job> {
  private readonly paces = new Map<Job, Pace>();
  /** A backoff factor for every wait, which rises while the jobs exceed `MOST_SHARE`. */
  private stretch = 1;
  private window = { start: 0, work: 0 };

  ask(job: Job, need: Need, now: number): void {
    const pace = this.paces.get(job) ?? { since: now, cost: 0, endedAt: -Infinity };
    if (pace.need === undefined) pace.since = now;
    if (pace.need !== 'soon') pace.need = need;
    this.paces.set(job, pace);
  }

  isWanted(job: Job): boolean {
    return this.paces.get(job)?.need === 'soon';
  }

  forget(job: Job): void {
    this.paces.delete(job);
  }

  /** The job to run now, or else the time to ask again. Cheap jobs go first, but waiting raises a job's priority. */
  next(now: number): { job: Job } | { at: number } {
    let best: { job: Job; urgency: number } | undefined;
    let at = Infinity;
    const eventually = EVENTUALLY_MS * Math.min(this.stretch, MOST_EVENTUAL_STRETCH);
    for (const [job, { need, since, cost, endedAt }] of this.paces) {
      if (need === undefined) continue;
      const rested = endedAt + Math.max(SHORTEST_REST_MS, cost * REST_PER_WORK) * this.stretch;
      const dueAt = Math.max(rested, need === 'soon' ? since : since + eventually);
      const urgency = (now - dueAt + 1) / (cost + 1) / (need === 'soon' ? 1 : EVENTUALLY_MS);
      at = Math.min(at, dueAt);
      if (dueAt <= now && urgency > (best?.urgency ?? 0)) best = { job, urgency };
    }
    return best ? { job: best.job } : { at };
  }

  ran(job: Job, start: number, end: number): void {
    if (this.paces.has(job)) this.paces.set(job, { since: end, cost: end - start, endedAt: end });
    this.window.work += end - start;
    const elapsed = end - this.window.start;
    if (elapsed < SHARE_WINDOW_MS) return;
    const stretch = (this.stretch * this.window.work) / elapsed / MOST_SHARE;
    this.stretch = Math.min(Math.max(1, stretch), MOST_STRETCH);
    this.window = { start: end, work: 0 };
  }
}
