import { tryParseJson } from '@/lib/k8s/json';
import type { History } from '@/server/history/history';
import type { HistoryStore } from '@/server/history/history-store';
import { StoreError } from '@/server/history/protocol';
import type { Clock } from '@/server/platform/timing';
import { alertSchema, type Alerts } from './alert';

/** Long enough for a process that has lost the write lock to learn that another holds it. */
export const OUTAGE_MS = 30_000;

/**
 * Stores the alerts with history, and lets only the process that holds history's write lock send them. While the store
 * is down, the last writer keeps sending from memory, since a rare duplicate does less harm than silence.
 */
export class Ledger {
  readonly alerts: Alerts = new Map();
  /** False until the alerts that were sent earlier have been loaded. */
  isKnown: boolean;
  /** The alerts as last written to the store. */
  private saved: Alerts = new Map();
  private loadedFrom?: HistoryStore;
  private downSince?: number;
  private isAnothers = false;

  constructor(
    private readonly history: Pick<History, 'position'> | undefined,
    private readonly clock: Clock,
  ) {
    this.isKnown = history === undefined;
  }

  /** Returns whether this process may send. */
  async open(): Promise<boolean> {
    if (this.history === undefined) return true;
    const { store, role } = this.history.position;
    if (role !== undefined) this.isAnothers = role === 'reader';
    if (role === 'reader') {
      this.alerts.clear();
      this.saved = new Map();
      this.loadedFrom = this.downSince = undefined;
      return false;
    }
    if (role === undefined || store === undefined) return this.noteOutage();
    return store === this.loadedFrom || this.attempt(() => this.load(store));
  }

  /**
   * Returns whether this process may still send. With `mustConfirm`, the store is asked even if nothing has changed.
   */
  async save(mustConfirm = false): Promise<boolean> {
    const store = this.loadedFrom;
    if (store === undefined) return this.history === undefined || this.isOutage();
    const next = new Map([...this.alerts].filter(([, { phase }]) => phase !== 'unknown'));
    const changed = [...next.values()].filter((alert) => this.saved.get(alert.id) !== alert);
    const deleted = [...this.saved.keys()].filter((id) => !next.has(id));
    if (changed.length + deleted.length === 0 && !mustConfirm && this.downSince === undefined) return true;
    return this.attempt(async () => {
      await store.saveAlerts(
        changed.map((alert) => ({ key: alert.id, json: JSON.stringify(alert) })),
        deleted,
      );
      [this.saved, this.downSince] = [next, undefined];
    });
  }

  /**
   * Reloads the alerts, since another process may have been the writer. This process's unsaved changes are applied on
   * top.
   */
  private async load(store: HistoryStore): Promise<void> {
    const rows = (await store.listAlerts()).flatMap(({ json }) => alertSchema.safeParse(tryParseJson(json)).data ?? []);
    const { alerts, saved } = this;
    const stored = new Set(rows.map(({ receiver, incident }) => `${receiver} ${incident}`));
    const unsaved = [...alerts.values()].filter(
      (alert) =>
        alert.phase !== 'unknown' &&
        saved.get(alert.id) !== alert &&
        (saved.has(alert.id) || !stored.has(`${alert.receiver} ${alert.incident}`)),
    );
    const kept = rows.filter(({ id }) => alerts.has(id) || !saved.has(id));
    alerts.clear();
    for (const alert of [...kept, ...unsaved]) alerts.set(alert.id, alert);
    [this.saved, this.loadedFrom, this.isKnown] = [new Map(rows.map((row) => [row.id, row])), store, true];
  }

  private async attempt(work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      // History reports store errors itself.
      if (!(error instanceof StoreError)) throw error;
      return this.noteOutage();
    }
  }

  private noteOutage(): boolean {
    this.loadedFrom = undefined;
    this.downSince ??= this.clock.now();
    return this.isOutage();
  }

  private isOutage(): boolean {
    return !this.isAnothers && this.downSince !== undefined && this.clock.now() - this.downSince >= OUTAGE_MS;
  }
}
