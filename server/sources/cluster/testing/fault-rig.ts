import { getEventListeners } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import type { ApiClient } from '@/lab/api/client';
import type { LabUser } from '@/lab/control-plane/credentials';
import { type Call, isCatchUp } from '@/lab/fault-proxy/call';
import { FaultProxy } from '@/lab/fault-proxy/fault-proxy';
import { apply, RandomWrites, type WrittenKind } from '@/lab/fault-proxy/random-writes';
import type { Lab } from '@/lab/lab';
import { connect } from '@/lab/writers/writers';
import { screen } from '@/lib/api/screen';
import { type KubeObject, splitKindKey } from '@/lib/k8s/identity';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { LiveViews } from '@/server/engine/live-views';
import { configMap, Viewer } from './lab-viewer';
import { ManualClock } from './manual-clock';
import { kubeconfigOf, trusting } from './servers';
import { Tab } from './tab';

const STEP_MS = 100;
const PATIENCE_MS = 150_000;
/** Allowance for the heartbeat, discovery and access loops, each of which may have a request in flight. */
const SPARE = 12;
const MOST_IDLE_SOCKETS = 8;

/** `expect.poll` cannot be used before the first test. */
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: PATIENCE_MS / 2, interval: 100 });

/** Not through the test runner's own stack traces, which look each frame up in a source map. */
function callingFiles() {
  const format: unknown = Reflect.get(Error, 'prepareStackTrace');
  Error.prepareStackTrace = (_, sites) => sites.map((site) => site.getFileName()).join();
  const files = new Error().stack ?? '';
  Reflect.set(Error, 'prepareStackTrace', format);
  return files;
}

/** Every signal that the source listens to. The test runner and `fetch` have their own. */
function noteSignals() {
  const seen = new Set<AbortSignal>();
  const spy = vi.spyOn(AbortSignal.prototype, 'addEventListener').mockImplementation(function (
    this: AbortSignal,
    ...args
  ) {
    if (!seen.has(this) && /server\/(platform\/(tasks|timing)|sources\/cluster\/(connect|watch))/.test(callingFiles()))
      seen.add(this);
    EventTarget.prototype.addEventListener.apply(this, args);
  });
  return { seen, stop: () => spy.mockRestore() };
}

/**
 * Driftmap behind the fault proxy, with a tab open on it. Its time passes only while a test waits and no answer is on
 * its way, so minutes take seconds and a slow machine causes no timeout.
 */
export class FaultRig {
  readonly clock = new ManualClock();
  proxy!: FaultProxy;
  viewer!: Viewer;
  views!: LiveViews;
  tab!: Tab;
  client: ApiClient;
  readonly kubeconfig: string;
  private readonly credential: string;
  private readonly pluginLog: string;
  private readonly signals = noteSignals();
  private readonly mends: (() => void)[] = [];
  private writes?: RandomWrites;
  private witnesses = 0;
  private callsBefore = 0;
  private listenersPerWatch = Infinity;

  constructor(
    public lab: Lab,
    folder: string,
  ) {
    this.client = connect(lab);
    this.kubeconfig = join(folder, 'config');
    this.credential = join(folder, 'credential');
    this.pluginLog = join(folder, 'runs');
  }

  async start(user: LabUser, query: object) {
    this.proxy = await FaultProxy.start(this.lab, (milliseconds, callback) => this.clock.after(milliseconds, callback));
    this.writeKubeconfig();
    this.signIn(user);
    this.viewer = await Viewer.start(this.kubeconfig, [], this.clock);
    this.views = new LiveViews(this.viewer.engine);
    this.tab = new Tab(this.views, screenQuerySchema.parse(query)).read();
    await this.expectMended();
    this.listenersPerWatch = this.listeners / this.viewer.topology.coverage().length;
    expect(this.listenersPerWatch).toBeGreaterThan(1);
  }

  async stop() {
    await this.writes?.stop();
    this.signals.stop();
    this.views.close();
    await Viewer.stopAll();
    await this.proxy.stop();
    this.client.close();
    await this.lab.stop();
  }

  /** Starts the writes of one test, and forgets what the tab was told and the proxy was asked before. */
  async begin(kinds: WrittenKind[], seed: number) {
    await this.writes?.stop();
    this.writes = new RandomWrites(this.client, kinds, seed);
    this.tab.statuses.splice(0, this.tab.statuses.length - 1);
    this.callsBefore = this.proxy.calls.length;
    await this.moreWrites();
  }

  /** Until `mend`. */
  inject(...rule: Parameters<FaultProxy['inject']>) {
    this.mends.push(this.proxy.inject(...rule));
  }

  mend() {
    for (const mend of this.mends.splice(0)) mend();
  }

  /** Driftmap's time stands still meanwhile. */
  async moreWrites(count = 5) {
    const wanted = this.writes!.accepted + count;
    await vi.waitUntil(() => this.writes!.accepted >= wanted, { timeout: PATIENCE_MS, interval: 10 });
  }

  /** Creates a ConfigMap and returns its id. The tab must then show it, or report that it is stale. */
  async witness() {
    const name = `witness-${++this.witnesses}`;
    await apply(this.client, `/api/v1/namespaces/many/configmaps/${name}`, configMap('many', name));
    return `core/ConfigMap/many/${name}`;
  }

  calls(matches: (call: Call) => boolean = Boolean) {
    return this.proxy.calls.slice(this.callsBefore).filter(matches);
  }

  /** The requests that arrive while this much of Driftmap's time passes. */
  async callsIn(milliseconds: number, matches: (call: Call) => boolean = Boolean) {
    const [from, end] = [this.proxy.calls.length, this.clock.now() + milliseconds];
    await this.until(() => this.clock.now() >= end);
    return this.proxy.calls.slice(from).filter(matches);
  }

  /** A request that was sent just before Driftmap learned something may reach the proxy just after. */
  async landStragglers() {
    await this.callsIn(1000);
  }

  async until(condition: () => unknown) {
    const deadline = Date.now() + PATIENCE_MS;
    while (!condition()) {
      if (Date.now() > deadline) {
        throw new Error(`Never came true: ${condition.toString()}. The tab says ${JSON.stringify(this.tab.status)}`);
      }
      await sleep(1);
      if (!this.proxy.isBusy) this.clock.advance(STEP_MS);
    }
  }

  /** What the exec plugin prints from now on. Without a user, it fails. */
  signIn(user?: LabUser) {
    if (user === undefined) {
      rmSync(this.credential);
      return;
    }
    const status = { token: this.tokenOf(user) };
    const credential = { apiVersion: 'client.authentication.k8s.io/v1', kind: 'ExecCredential', status };
    writeFileSync(this.credential, JSON.stringify(credential));
  }

  tokenOf(user: LabUser) {
    return /token: "?(\w+)/.exec(readFileSync(this.lab.kubeconfigFor(user), 'utf8'))![1];
  }

  get pluginRuns() {
    return readFileSync(this.pluginLog).length;
  }

  writeKubeconfig() {
    const args = ['-c', 'echo >> "$0"; cat "$1" 2>/dev/null', this.pluginLog, this.credential];
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: '/bin/sh', args, interactiveMode: 'Never' };
    const cluster = { server: this.proxy.url, ...trusting({ cert: String(this.lab.servingPair().cert) }) };
    writeFileSync(this.kubeconfig, kubeconfigOf({ cluster, user: { exec } }));
  }

  async replaceCluster(lab: Lab) {
    await this.writes?.stop();
    this.client.close();
    await this.lab.stop();
    [this.lab, this.client] = [lab, connect(lab)];
    this.proxy.pointAt(lab);
  }

  /** Each kind has one accepted watch, and none is the short one that catches up. */
  get isWatchingAll() {
    const watches = this.proxy.open.filter((call) => call.verb === 'watch' && call.status === 200 && !isCatchUp(call));
    const kinds = this.viewer.topology.coverage().length;
    return (
      this.viewer.light === 'live' &&
      watches.length === kinds &&
      new Set(watches.map(({ resource }) => resource)).size === kinds
    );
  }

  /** The tab is live again, the graph and the tab equal a fresh list, and nothing was left behind. */
  async expectMended() {
    const { viewer, tab, proxy } = this;
    await this.writes?.stop();
    await this.until(() => tab.light === 'live' && this.isWatchingAll);
    await eventually(async () => expect(viewer.differencesFrom(await this.freshList())).toEqual([]));
    await eventually(() => expect(tab.screen).toEqual(screen(viewer.reading, tab.query)));

    const kinds = viewer.topology.coverage().length;
    await eventually(() => expect(proxy.socketCount).toBeLessThanOrEqual(MOST_IDLE_SOCKETS + 4));
    // For each watch: its deadline, the end of its backoff, and the proxy's timeout.
    expect(this.clock.pending.length).toBeLessThanOrEqual(3 * kinds + SPARE);
    expect(this.listeners).toBeLessThanOrEqual(this.listenersPerWatch * kinds + SPARE);
  }

  /** The number of listeners on the source's signals that are still alive. */
  private get listeners() {
    const alive = [...this.signals.seen].filter(({ aborted }) => !aborted);
    return alive.reduce((sum, signal) => sum + getEventListeners(signal, 'abort').length, 0);
  }

  /** Straight from the API server. Events live beside the graph. */
  private async freshList() {
    const kinds = this.viewer.topology.coverage().filter(({ kind }) => kind !== 'core/Event');
    const lists = kinds.map(async ({ kind: key, resource }) => {
      const { group, kind } = splitKindKey(key);
      const apiVersion = group === 'core' ? resource!.version : `${group}/${resource!.version}`;
      const path = `/${group === 'core' ? 'api' : 'apis'}/${apiVersion}/${resource!.plural}`;
      const { items } = await this.client.get<{ items: KubeObject[] }>(path);
      return items.map((item) => ({ ...item, apiVersion, kind }));
    });
    return (await Promise.all(lists)).flat();
  }
}
