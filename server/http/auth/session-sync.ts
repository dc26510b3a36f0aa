import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { SignInStore, StoredSignIn } from './sign-in-store';

/** A stream of a session that was ended on another replica is cut off within this time. */
const POLL_MS = 1000;
/** After this wait for the database, a request uses the replica's cached sessions. */
const PATIENCE_MS = 1500;

/** `isUnsent` is true for a session whose local change has not reached the store yet. */
type Receiver = (records: readonly StoredSignIn[], isUnsent: (key: string) => boolean) => void;

/** Syncs a replica's sessions with the database. Sign-ins and sign-outs during an outage are written later. */
export class SessionSync {
  /** Undefined for a session that has ended. */
  private readonly unsent = new Map<string, StoredSignIn | undefined>();
  private readonly oneAtATime = pLimit(1);
  private next?: Promise<void>;

  constructor(
    private readonly store: SignInStore,
    private readonly receive: Receiver,
  ) {
    setInterval(() => void this.catchUp(), POLL_MS).unref();
  }

  note(key: string, record: StoredSignIn | undefined): void {
    this.unsent.set(key, record);
  }

  /** Callers that arrive during a sync share the next one. */
  catchUp(): Promise<void> {
    return (this.next ??= Promise.race([
      this.oneAtATime(() => {
        this.next = undefined;
        // The error is dropped, since the replica already logs that the database is down.
        return this.exchange().catch(() => undefined);
      }),
      sleep(PATIENCE_MS, undefined, { ref: false }),
    ]));
  }

  private async exchange(): Promise<void> {
    for (const [key, record] of this.unsent) {
      await (record ? this.store.save('session', record) : this.store.take(key));
      if (this.unsent.get(key) === record) this.unsent.delete(key);
    }
    const records = await this.store.changedSessions();
    if (records) this.receive(records, (key) => this.unsent.has(key));
  }
}
