import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { SignInStore, StoredSignIn } from './sign-in-store';

/** A stream of a session that was ended on another replica is cut off within this time. */
const POLL_MS = 1000;
/** A request waits no longer for the database, and then goes by what this replica knows. */
const PATIENCE_MS = 1500;

/** `isUnsent` tells the keys for which this replica knows better than the store. */
type Receiver = (records: readonly StoredSignIn[], isUnsent: (key: string) => boolean) => void;

/** Keeps a replica's sessions in step with the store. What begins or ends while the database is down is sent later. */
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

  /** Requests that come while an exchange is under way share the one after it. */
  catchUp(): Promise<void> {
    return (this.next ??= Promise.race([
      this.oneAtATime(() => {
        this.next = undefined;
        // The replica logs that the database is down.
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
