import { setTimeout as sleep } from 'node:timers/promises';
import type { History } from '@/server/history/history';
import type { WalkthroughFeed } from '@/server/sources/walkthroughs/walkthrough-feed';
import { AcceptanceKeeper } from './decisions/acceptance-keeper';
import type { Engine } from './engine';
import { IncidentKeeper } from './incident-keeper';
import { LiveViews } from './live-views';
import { Notifier } from './notify/notifier';
import { ServerVersion } from './server-version';
import { reviewsBy } from './viewers/reviews';
import { Viewers } from './viewers/viewers';

/** How long a request waits for the history store to open after the first sync. */
const HISTORY_WAIT = { tries: 100, eachMs: 50 };

/** Starts an engine, and holds all that the dashboard runs beside it. */
export class OpenCluster {
  readonly viewers?: Viewers;
  readonly views: LiveViews;
  readonly acceptances: AcceptanceKeeper;
  readonly notifier: Notifier;
  readonly version: ServerVersion;
  private readonly incidents: IncidentKeeper;
  private syncing?: Promise<void>;

  constructor(
    readonly engine: Engine,
    readonly history?: History,
    team?: WalkthroughFeed,
    dataDir?: string,
  ) {
    const { api } = engine.source;
    this.version = new ServerVersion(api);
    this.viewers = api && new Viewers(engine, reviewsBy(api), history);
    this.notifier = new Notifier(engine, history, () => this.catchUp());
    this.views = new LiveViews(engine.start(), history, team, this.notifier);
    this.acceptances = new AcceptanceKeeper(engine, history, dataDir);
    this.incidents = new IncidentKeeper(engine, history);
  }

  /** Resolves when the first sync has ended or failed, and stored changes and acceptances have been loaded. */
  synced(): Promise<void> {
    return (this.syncing ??= this.sync());
  }

  private async sync(): Promise<void> {
    const { engine, history } = this;
    if (!engine.isReady && (await engine.firstSync())) return;
    for (let tries = HISTORY_WAIT.tries; history && !history.position.store && tries > 0; tries--) {
      await sleep(HISTORY_WAIT.eachMs);
    }
    await this.catchUp();
  }

  /** Errors are ignored here, since history, `incidents` and `acceptances` report their own. */
  private async catchUp(): Promise<void> {
    await Promise.allSettled([this.history?.open()]);
    await Promise.allSettled([this.incidents.catchUp(), this.acceptances.catchUp()]);
  }

  async close(): Promise<void> {
    this.views.close();
    this.viewers?.close();
    await Promise.all([this.notifier.close(), this.incidents.close(), this.acceptances.close(), this.engine.stop()]);
    await this.history?.close();
  }
}
