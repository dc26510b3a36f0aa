import { setTimeout as sleep } from 'node:timers/promises';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, parseId, type KindKey } from '@/lib/k8s/identity';
import { DEPLOYMENT, POD } from '@/lib/k8s/kind-keys';
import type { Scope } from '@/lib/k8s/scope';
import type { Coverage } from '@/lib/k8s/source-event';
import type { ScreenQuery } from '@/lib/views/screen-query';
import type { History } from '@/server/history/history';
import type { Engine } from './engine';

const LOOK_EVERY_MS = 50;

/** `db` is valid until the caller's next `await`. `caughtUp` resolves once live data can replace it. */
export type StandIn = { db: ClusterView; at: number; caughtUp: Promise<void> };

/** After a restart, serves a namespace's last state from history until the initial lists are complete. */
export class LastKnown {
  private readonly stopping = new AbortController();
  /** When the cluster was last watched before this process began. */
  private readonly time: Promise<number | undefined>;

  constructor(
    private readonly engine: Engine,
    private readonly history: History,
  ) {
    // History reports store errors itself.
    this.time = this.findTime(engine.source.now()).catch(() => undefined);
  }

  /** Undefined when history has nothing better than what has been listed so far. */
  async standIn(scope: Scope, { view, namespace: chosen, focus, group }: ScreenQuery): Promise<StandIn | undefined> {
    const namespace = chosen ?? (focus === undefined ? null : parseId(focus).namespace);
    // These views may need objects from any namespace.
    const isWide = view === 'learn' || view === 'releases' || group !== undefined;
    if (this.engine.isReady || isWide || namespace === null || namespace === CLUSTER_SCOPE) return undefined;
    const at = await this.time;
    if (at === undefined || !this.isListing(namespace)) return undefined;
    const db = await this.history.read({ at, scope, namespaces: [namespace] }).catch(() => undefined);
    const stored = db?.countsIn(namespace);
    const kinds = [POD, DEPLOYMENT, ...(stored?.keys() ?? [])];
    if (db === undefined || stored === undefined || !this.isListing(namespace, kinds)) return undefined;
    // States are provisional while a large list is under way.
    const hasCaughtUp = (): boolean => !this.isListing(namespace, kinds) && !this.engine.isFilling;
    return { db, at, caughtUp: this.until(hasCaughtUp) };
  }

  close(): void {
    this.stopping.abort();
  }

  private async findTime(startedAt: number): Promise<number | undefined> {
    const { engine, history } = this;
    await this.until(() => engine.isReady || history.position.store !== undefined);
    if (engine.isReady || this.stopping.signal.aborted) return undefined;
    // Open history early: `open` first flushes everything listed so far, which takes longer as the lists grow.
    const { store, window } = await history.open();
    const gaps = await store.gaps(startedAt - 1, startedAt);
    const at = Math.min(startedAt - 1, ...gaps.flatMap(({ kind, from }) => (kind === undefined ? from : [])));
    return at >= window.from ? at : undefined;
  }

  /** False for a namespace that this process does not watch, and once the cluster cannot be reached. */
  private isListing(namespace: string, kinds?: readonly KindKey[]): boolean {
    const bearsOn = (list: Coverage): boolean =>
      list.resource?.namespaced === true &&
      (list.namespace ?? namespace) === namespace &&
      (kinds?.includes(list.kind) ?? true);
    const { feed } = this.engine;
    return feed.isConnected && feed.coverage.some((list) => list.status === 'syncing' && bearsOn(list));
  }

  private async until(isSo: () => boolean): Promise<void> {
    while (!isSo() && !this.stopping.signal.aborted) await sleep(LOOK_EVERY_MS, undefined, { ref: false });
  }
}
