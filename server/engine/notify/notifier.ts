import type { NotifyEntry } from '@/lib/config/notify';
import { deepEqual } from '@/lib/k8s/json';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { Problem } from '@/lib/k8s/source-event';
import type { Engine } from '@/server/engine/engine';
import type { History } from '@/server/history/history';
import { log, logProblem, stackOf } from '@/server/platform/log';
import { sleep, SYSTEM_CLOCK, type Clock } from '@/server/platform/timing';
import type { Origin } from './formats';
import { Ledger } from './ledger';
import type { Delivery } from './outbox';
import { entriesByReceiver, Receiver } from './receiver';

/** A receiver gets at most one request per round. One a second is also Slack's rate limit. */
const ROUND_MS = 1000;
/** The pause after a round is this many times the round's duration, which caps the CPU spent on a large cluster. */
const REST_FACTOR = 20;

/** Sends one cluster's incidents and drift to the receivers of `notify`. */
export class Notifier {
  /** Why alerts are not being delivered. The messages name no URL and no object, so every viewer may see them. */
  problems: readonly Problem[] = [];
  private readonly listeners = new Set<() => void>();
  private readonly receivers = new Map<string, Receiver>();
  private readonly stopping = new AbortController();
  private readonly ledger: Ledger;
  private entries?: readonly NotifyEntry[];
  private running?: Promise<void>;
  private hasLooked = false;
  private busyMs = 0;

  /** `catchUp` loads the stored suspects and acceptances, which the first messages need. */
  constructor(
    private readonly engine: Engine,
    history: Pick<History, 'position'> | undefined,
    private readonly catchUp: () => Promise<unknown>,
    private readonly clock: Clock = SYSTEM_CLOCK,
  ) {
    this.ledger = new Ledger(history, clock);
  }

  /** Only the dashboard calls this, once it has an address to link to. Files and recordings must never page anyone. */
  start(baseUrl: string): void {
    const { type, name, isDemo } = this.engine.source.info;
    if (type === 'cluster') this.running ??= this.run(baseUrl);
    else if (this.engine.settings.current.notify.length > 0)
      log(`notify applies to live clusters, so nothing is sent for ${isDemo ? 'the demo' : name}.`);
  }

  /** The listener is called when `problems` has changed. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Waits for requests in flight, so that a restart does not send them again. */
  async close(): Promise<void> {
    this.stopping.abort();
    await this.running;
    await this.idle();
  }

  async idle(): Promise<void> {
    await Promise.all([...this.receivers.values()].flatMap(({ delivering }) => delivering ?? []));
  }

  /** Evaluates the cluster's incidents once, and starts the requests that are due. */
  async round(baseUrl: string): Promise<void> {
    const { engine, ledger } = this;
    const origin: Origin = { cluster: engine.source.info.name, baseUrl };
    this.reconfigure(origin.cluster);
    const receivers = [...this.receivers.values()];
    await Promise.all(receivers.map((receiver) => receiver.readUrl()));
    this.tellOfProblems();
    if (receivers.length === 0 || !engine.isReady || !(await ledger.open())) return;
    if (!this.hasLooked) await this.catchUp();
    await engine.settle(EVERYTHING);
    if (this.stopping.signal.aborted) return;
    this.observe();
    const due = receivers.flatMap((receiver) => {
      const delivery = receiver.next(ledger.alerts, origin);
      return delivery ? { receiver, delivery } : [];
    });
    if (!(await ledger.save(due.length > 0))) return;
    for (const { receiver, delivery } of due) receiver.delivering = this.deliver(receiver, delivery);
  }

  private async run(baseUrl: string): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await this.round(baseUrl).catch(logBug);
      await sleep(this.clock, Math.max(ROUND_MS, REST_FACTOR * this.busyMs), signal);
    }
  }

  private reconfigure(cluster: string): void {
    const { notify } = this.engine.settings.current;
    if (notify === this.entries) return;
    this.entries = notify;
    const wanted = entriesByReceiver(notify, cluster);
    for (const id of this.receivers.keys()) if (!wanted.has(id)) this.receivers.delete(id);
    for (const [id, entries] of wanted) {
      const [known, position] = [this.receivers.get(id), notify.indexOf(entries[0])];
      if (known) known.reconfigure(entries, position);
      else this.receivers.set(id, new Receiver(id, entries, position, this.clock));
    }
  }

  /** While the cluster is unreachable, no alert fires or resolves. Alerts that are already due are still delivered. */
  private observe(): void {
    const start = performance.now();
    const { alerts, isKnown } = this.ledger;
    for (const { id, receiver } of alerts.values()) if (!this.receivers.has(receiver)) alerts.delete(id);
    const db = this.engine.read(EVERYTHING);
    if (db.connection.status !== 'connected') return;
    const first = isKnown || this.hasLooked ? 'pending' : 'unknown';
    for (const { tracker } of this.receivers.values()) tracker.observe(db, alerts, this.clock.now(), first);
    this.hasLooked = true;
    this.busyMs = performance.now() - start;
  }

  private async deliver(receiver: Receiver, delivery: Delivery): Promise<void> {
    if (await receiver.send(delivery)) {
      delivery.onDelivered(this.ledger.alerts);
      await this.ledger.save().catch(logBug);
    }
    receiver.delivering = undefined;
    this.tellOfProblems();
  }

  private tellOfProblems(): void {
    const before = this.problems;
    const problems = [...this.receivers.values()].flatMap(({ problem }) => problem ?? []);
    if (deepEqual(problems, before)) return;
    this.problems = problems;
    for (const problem of problems.filter(({ message }) => !before.some((old) => old.message === message)))
      logProblem('warning', { ...problem, message: `${this.engine.source.info.name}: ${problem.message}` });
    for (const listener of this.listeners) listener();
  }
}

function logBug(error: unknown): void {
  log(`error: alerts could not be worked out: ${stackOf(error)}`);
}
