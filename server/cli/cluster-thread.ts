// The entry point of a cluster's worker thread. The build bundles it as dist/cluster-worker.js.
import { parentPort } from 'node:worker_threads';
import type { Engine } from '@/server/engine/engine';
import { endOfTurn } from '@/server/engine/first-list-turn';
import { guestDemoEngine } from '@/server/engine/guest-demo';
import { OpenCluster } from '@/server/engine/open-cluster';
import { historyFor, historyToRead } from '@/server/history/for-source';
import type { Retention } from '@/server/history/protocol';
import { answer } from '@/server/http/answer';
import { totalsOf } from '@/server/http/metrics/cluster-totals';
import { connect, type WorkerCalls } from '@/server/http/worker/protocol';
import { responseCalls } from '@/server/http/worker/response-calls';
import { collectWhenIdle, setHeapGrowth, shrinkHeap } from '@/server/platform/heap';
import { log, logProblem } from '@/server/platform/log';
import { DigestKey } from '@/server/sources/redaction/digest-key';
import { WalkthroughFeed } from '@/server/sources/walkthroughs/walkthrough-feed';
import { watchConfig } from './config/watch-config';
import { showProgress } from './progress';
import { openEngine } from './read-once';
import { closeWithin, DEADLINE_MS } from './shutdown';
import { createEngine, type SourceOptions } from './source-options';

export type ClusterSettings = SourceOptions & {
  dataDir: string;
  historyUrl?: string;
  /** The digest key, in hex. */
  secret: string;
  /** Without it, no history is kept. */
  retention?: Retention;
  tours?: string;
  /** Only one worker, at its first start, reports the faults of `tours`. */
  isFirst?: boolean;
  /** Runs the walkthroughs' demo under this name, in place of the source. */
  guestDemo?: string;
  /** Set when the first sync's progress can be shown. */
  terminalWidth?: number;
  /** For `driftmap mcp`: history is only read, and the demo never stands in for a missing kubeconfig. */
  isCommand?: true;
};

// The main thread calls `open`, then `start`, and only then the rest.
let opened: { settings: ClusterSettings; engine: Engine; team?: WalkthroughFeed };
let cluster: OpenCluster;
const closers: (() => Promise<void>)[] = [];

async function engineFor(settings: ClusterSettings): Promise<Engine> {
  if (settings.guestDemo !== undefined) return guestDemoEngine(settings.guestDemo);
  const digestKey = new DigestKey(Buffer.from(settings.secret, 'hex'));
  const engine = await (settings.isCommand ? openEngine : createEngine)(settings, { digestKey });
  if (engine) return engine;
  log('There is no kubeconfig, so this is the demo: a recording of a small shop.');
  return engineFor({ ...settings, demo: true });
}

/** The heap is compacted once the list's last garbage has been made, which is when history has written it. */
function relaxHeapWhileFilling({ engine, history }: OpenCluster): void {
  const compact = async (): Promise<void> => {
    await engine.firstSync();
    setHeapGrowth('usual');
    await Promise.allSettled([history?.open()]);
    await shrinkHeap();
  };
  const unsubscribe = engine.onChange(({ type }) => {
    if (type !== 'source' || !engine.isFilling) return;
    unsubscribe();
    setHeapGrowth('listing');
    void compact();
  });
}

const calls: WorkerCalls = {
  ...responseCalls((call, signal) => answer(cluster, call, signal)),
  async open(settings: ClusterSettings) {
    const { tours, isFirst } = settings;
    const team = tours === undefined ? undefined : await WalkthroughFeed.open(tours, { isQuiet: !isFirst });
    opened = { settings, team, engine: await engineFor(settings) };
    const { info, api } = opened.engine.source;
    // The kubeconfig's current context may change before a restart.
    const context = api?.target.isInCluster ? settings.context : api?.target.context;
    return { info, pinned: { context, demo: info.isDemo, isFirst: false } };
  },
  async start() {
    const { settings, engine, team } = opened;
    const { retention, dataDir, historyUrl, guestDemo, isCommand } = settings;
    const history = isCommand
      ? historyToRead(engine, dataDir, historyUrl)
      : retention && historyFor(engine, dataDir, retention, historyUrl);
    cluster = new OpenCluster(engine, history, team, dataDir);
    closers.push(() => cluster.close());
    relaxHeapWhileFilling(cluster);
    collectWhenIdle(() => engine.isReady && !cluster.views.isWatched);
    if (guestDemo === undefined) {
      const watching = new AbortController();
      const watched = watchConfig(settings.config, engine, watching.signal);
      closers.push(() => {
        watching.abort();
        return watched;
      });
    }
    // The first request may be for a moment in the demo's past.
    if (guestDemo !== undefined) await engine.source.opened;
  },
  async logFirstSync() {
    const { engine } = cluster;
    const problem = await engine.firstSync().finally(showProgress(engine, opened.settings.terminalWidth));
    if (problem) logProblem('error', problem);
    if (problem && engine.source.info.type === 'cluster') log('Driftmap keeps trying.');
    for (const unreadable of await engine.unreadable()) logProblem('warning', unreadable);
  },
  endOfTurn: () => endOfTurn(cluster.engine),
  startAlerts: (baseUrl) => cluster.notifier.start(baseUrl),
  isReady: () => cluster.engine.isReady,
  totals: () => totalsOf(cluster),
  // In a worker, `process.exit` ends only the thread. It flushes the log, and runs the hook that unlocks a kubeconfig.
  close: () => closeWithin(DEADLINE_MS, closers).finally(() => setImmediate(() => process.exit())),
};

if (parentPort) connect(parentPort, calls);
