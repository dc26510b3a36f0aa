import { setTimeout as sleep } from 'node:timers/promises';
import type { StoredAcceptance } from '@/lib/analysis/acceptances/acceptances';
import { HttpError } from '@/lib/api/http-error';
import type { Engine } from '@/server/engine/engine';
import { hasBaselineFiles, storeFor } from '@/server/history/baselines';
import type { History } from '@/server/history/history';
import type { HistoryStore } from '@/server/history/history-store';
import { StoreError } from '@/server/history/protocol';
import { sqliteStore } from '@/server/history/sqlite-store';
import { log } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';

/** Polled, because another process may write to the store and an acceptance may expire. */
const POLL_MS = 1000;

/** Keeps an engine's acceptances in step with the store and the clock. */
export class AcceptanceKeeper {
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;
  /** The store for a source without history. Opened lazily, when there is something to read or write. */
  private own?: Promise<HistoryStore>;

  /** Without `dataDir` or history, acceptances last as long as the process. */
  constructor(
    private readonly engine: Engine,
    private readonly history?: History,
    private readonly dataDir?: string,
  ) {
    this.running = this.run();
  }

  async save(acceptance: StoredAcceptance): Promise<void> {
    const store = await this.store();
    await store.saveAcceptance(acceptance, Date.now());
    await this.load(store);
  }

  async withdraw(finding: string): Promise<void> {
    const store = await this.store();
    await store.deleteAcceptance(finding);
    await this.load(store);
  }

  async catchUp(): Promise<void> {
    if (this.mayHoldAny()) await this.load(await this.store());
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.running;
    await (await this.own?.catch(() => undefined))?.close();
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    let told: string | undefined;
    while (!signal.aborted) {
      this.engine.settings.accept();
      try {
        await this.catchUp();
        told = undefined;
      } catch (error) {
        if (!(error instanceof StoreError || error instanceof SourceError)) throw error;
        // The acceptances that were read last stay in force. If a damaged file was moved aside, the message says where.
        const cause = error instanceof StoreError && error.code === 'failed' ? error.code : error.message;
        if (cause !== told && !this.stopping.signal.aborted)
          log(`warning: The baselines and acceptances cannot be read: ${error.message}`);
        told = cause;
      }
      await sleep(POLL_MS, undefined, { signal, ref: false }).catch(() => undefined);
    }
  }

  private mayHoldAny(): boolean {
    if (this.history) return this.history.position.store !== undefined;
    return (
      this.own !== undefined || (this.engine.isReady && this.folder !== undefined && hasBaselineFiles(this.folder))
    );
  }

  /** Acceptances on a recording are not saved to disk. */
  private get folder(): string | undefined {
    return this.engine.source.info.type === 'recording' ? undefined : this.dataDir;
  }

  private async load(store: HistoryStore): Promise<void> {
    this.engine.settings.accept(await store.listAcceptances());
  }

  private async store(): Promise<HistoryStore> {
    const { engine, history, folder } = this;
    const kept = history?.position.store;
    if (kept) return kept;
    if (history) throw new HttpError(503, 'not-ready', 'Findings can be accepted once the cluster has been reached.');
    this.own ??=
      folder === undefined ? Promise.resolve(sqliteStore(engine.redactor)) : storeFor(engine, { dataDir: folder });
    return this.own.catch((error: unknown) => {
      this.own = undefined;
      throw error;
    });
  }
}
