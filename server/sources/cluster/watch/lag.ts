/** A backlog that clears within this time is not reported. */
const BEHIND_AFTER_MS = 2000;
/** The buffers drain whenever a watch is renewed, so a shorter break does not show that the server has no more. */
const LONGEST_BREAK_MS = 20_000;

/** `since`: when the backlog began. `lagMs`: how long the watch has been unable to take in all that there was. */
export type Behind = { since: number; lagMs: number };

/** Measures how far a watch is behind, across its renewals. */
export class Lag {
  private backlogSince?: number;
  private batch = { takenAt: 0, isAll: true };
  /** The time during which reading had to pause, so that events waited at the server. */
  private heldBack = { since: -Infinity, until: -Infinity };

  open(): void {
    this.backlogSince = undefined;
  }

  takeBatch(isAll: boolean, now: number): void {
    this.batch = { takenAt: now, isAll };
    if (!isAll && now - this.heldBack.until > LONGEST_BREAK_MS) this.heldBack = { since: now, until: now };
  }

  /** Undefined unless the watch is behind. */
  takeEvent(hasBacklog: boolean, now: number): Behind | undefined {
    const { takenAt, isAll } = this.batch;
    if (!isAll) this.heldBack.until = now;
    const since = (this.backlogSince = hasBacklog ? (this.backlogSince ?? now) : undefined);
    if (since === undefined || now - since <= BEHIND_AFTER_MS) return undefined;
    return { since, lagMs: now - (isAll ? takenAt : this.heldBack.since) };
  }
}
