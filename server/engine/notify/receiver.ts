import { createHash } from 'node:crypto';
import type { NotifyEntry } from '@/lib/config/notify';
import { groupBy } from '@/lib/k8s/collections';
import { globPattern } from '@/lib/k8s/glob';
import type { Problem } from '@/lib/k8s/source-event';
import { Backoff, type Clock } from '@/server/platform/timing';
import type { Alerts } from './alert';
import type { Origin } from './formats';
import { outboxFor, type Delivery, type Outbox } from './outbox';
import { Tracker } from './tracker';
import { post, urlOf, type Failure } from './webhook';

const RETRY_MS = { first: 2000, longest: 5 * 60_000, longestAsked: 3_600_000 };

/** The entries of `notify` that apply to a cluster, by receiver. Entries with one URL and format are one receiver. */
export function entriesByReceiver(
  all: readonly NotifyEntry[],
  cluster: string,
): Map<string, [NotifyEntry, ...NotifyEntry[]]> {
  // The id is stored, so it is a hash that is too short to reveal the URL.
  const idOf = ({ format, url, urlFile, urlEnv }: NotifyEntry): string =>
    createHash('sha256')
      .update(JSON.stringify([format, url, urlFile, urlEnv]))
      .digest('hex')
      .slice(0, 8);
  return groupBy(
    all.filter(({ match }) => globPattern(match.cluster ?? ['*']).test(cluster)),
    idOf,
  );
}

/** One webhook: its alerts, the request that is under way, and its backoff. */
export class Receiver {
  tracker: Tracker;
  /** Set while a request is under way. */
  delivering?: Promise<void>;
  private readonly outbox: Outbox;
  private readonly backoff: Backoff;
  private url?: URL | Failure;
  private failure?: Failure;
  private retryAt = 0;

  /** `position` is the index of the receiver's first entry in `notify`. Errors use it as the name, as in notify[0]. */
  constructor(
    readonly id: string,
    private entries: readonly [NotifyEntry, ...NotifyEntry[]],
    private position: number,
    private readonly clock: Clock,
  ) {
    this.tracker = new Tracker(id, entries);
    this.outbox = outboxFor(entries[0].format);
    this.backoff = new Backoff(clock, RETRY_MS.first, RETRY_MS.longest);
  }

  get problem(): Problem | undefined {
    const failure = this.url instanceof URL ? this.failure : this.url;
    return (
      failure && {
        title: 'Alerts are not being delivered',
        message: `The ${this.entries[0].format} receiver at notify[${this.position}] ${failure.cause}.`,
        fix: 'Driftmap keeps the alerts, and tries again.',
      }
    );
  }

  reconfigure(entries: readonly [NotifyEntry, ...NotifyEntry[]], position: number): void {
    [this.entries, this.position, this.tracker] = [entries, position, new Tracker(this.id, entries)];
  }

  /** Done in every round, so that a wrong setting shows before an incident depends on it. */
  async readUrl(): Promise<void> {
    const [before, url] = [this.url, await urlOf(this.entries[0])];
    if (before instanceof URL && url instanceof URL && before.href !== url.href) this.retryAt = 0;
    this.url = url;
  }

  next(alerts: Alerts, origin: Origin): Delivery | undefined {
    const now = this.clock.now();
    if (this.delivering || now < this.retryAt || !(this.url instanceof URL)) return undefined;
    const own = [...alerts.values()].filter(({ receiver }) => receiver === this.id);
    const delivery = this.outbox.next(own, origin, now);
    // The failed alerts were accepted or have expired, so there is nothing to retry and no failure to report.
    if (delivery === undefined) this.failure = undefined;
    return delivery;
  }

  /** Returns whether the delivery succeeded. */
  async send({ body }: Delivery): Promise<boolean> {
    this.failure = this.url instanceof URL ? await post(this.url, body) : this.url;
    if (this.failure === undefined) this.backoff.reset();
    else {
      const asked = Math.min(this.failure.retryAfterMs ?? 0, RETRY_MS.longestAsked);
      this.retryAt = this.clock.now() + Math.max(asked, this.backoff.next());
    }
    return this.failure === undefined;
  }
}
