import { setTimeout } from 'node:timers/promises';
import { deepEqual } from '@/lib/k8s/json';
import { errorMessage } from '@/lib/k8s/text';
import type { Graph } from '@/lib/store/graph';
import { TaskGroup, untilAborted } from '@/server/platform/tasks';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { displayPath, STDIN } from '@/server/sources/files/input-files';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { Emit } from '@/server/sources/source';
import { DesiredPath, type Declared } from './desired-path';
import { limitToNamespaces } from './limit-to-namespaces';
import { GraphCluster } from './live/graph-cluster';
import type { SideReader } from './live/side-reader';
import { merged, type Desired } from './merged';
import type { ChartFlags } from './repository/read-chart';

export type DesiredOptions = ChartFlags & {
  /** Checkouts, folders, files, kustomizations, charts, or `-` for standard input. */
  paths: readonly string[];
  /** The namespace for manifests that name none. */
  defaultNamespace: string;
  /** The namespaces of `-n`. Namespaced objects elsewhere are left out. */
  namespaces?: readonly string[];
  stdin?: NodeJS.ReadableStream;
  /** Where `git`, `kustomize`, `kubectl` and `helm` are found. */
  env?: NodeJS.ProcessEnv;
  pollMs?: number;
  /** The timeout for each run of those programs. */
  timeoutMs?: number;
};

/** The live cluster. `listed` resolves once the source has listed every kind, so that its releases are known. */
export type LiveSide = { graph: Graph; api?: ClusterClient; reader: SideReader; listed: Promise<void> };

/** Polling sees what file events miss: a swapped symlink, a network mount, a folder that is made later. */
const POLL_MS = 1000;
/** A large checkout is polled less often, so that polling takes a small share of the CPU time. */
const REST_FACTOR = 10;

/** Reads `--desired`, and reads it again when its files or their releases change. It emits only redacted objects. */
export class DesiredFeed {
  private readonly declared = new Map<string, Declared>();
  private readonly live: GraphCluster;
  private emitted?: Desired;

  constructor(
    private readonly options: DesiredOptions,
    private readonly redactor: Redactor,
    private readonly side: LiveSide,
  ) {
    this.live = new GraphCluster(side.graph, side.api, side.reader.objects, side.reader.outside);
  }

  async run(emit: Emit, stopping: AbortSignal): Promise<void> {
    const { pollMs = POLL_MS, env = process.env, timeoutMs, namespaces = [] } = this.options;
    const { signal } = new TaskGroup(stopping);
    const shared = {
      ...this.options,
      namespaces,
      live: this.live.cluster,
      redactor: this.redactor,
      program: { env, signal, timeoutMs },
    };
    const paths = this.options.paths.map((path) => new DesiredPath(path, shared));
    await untilAborted(this.side.listed, signal).catch(() => undefined);
    await this.live.fetchVersion(signal);
    while (!signal.aborted) {
      const startedAt = performance.now();
      const hasRead = await this.refresh(paths);
      this.side.reader.forgetUnasked();
      // The result of an aborted build is not emitted.
      const hasNews = hasRead && !(signal.aborted as boolean) && this.tell(emit);
      const rest = hasNews ? 0 : Math.min(performance.now() - startedAt, pollMs / 2) * REST_FACTOR;
      await setTimeout(Math.max(pollMs, rest), undefined, { signal }).catch(() => undefined);
    }
  }

  private async refresh(paths: readonly DesiredPath[]): Promise<boolean> {
    const changed = paths.filter((each) => !this.declared.has(each.path) || each.haveFilesChanged());
    if (changed.length === 0 && !this.live.hasChanged) return false;
    this.live.beginPass();
    for (const each of paths) {
      const { path } = each;
      if (path === STDIN && this.declared.has(path)) continue;
      const declared = await each.read(changed.includes(each)).catch((error: unknown) => ({
        objects: [],
        problems: [{ message: `Cannot read ${displayPath(path)}: ${errorMessage(error)}` }],
      }));
      this.declared.set(path, declared);
    }
    this.live.endPass();
    return true;
  }

  private tell(emit: Emit): boolean {
    const { emitted } = this;
    const { namespaces = [] } = this.options;
    const { objects, problems } = limitToNamespaces(
      merged(
        [...this.declared.values(), { objects: [], problems: this.side.reader.outside.problems }],
        this.live.cluster,
      ),
      namespaces,
    );
    const changed = [...objects].flatMap(([id, desired]) =>
      deepEqual(emitted?.objects.get(id), desired) ? [] : [desired],
    );
    const removed = [...(emitted?.objects.keys() ?? [])].filter((id) => !objects.has(id));
    this.emitted = { objects, problems };
    const hasNews = changed.length + removed.length > 0 || !deepEqual(emitted?.problems, problems);
    if (hasNews) emit({ type: 'desired', changed, removed, problems });
    return hasNews;
  }
}
