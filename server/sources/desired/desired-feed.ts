import { setTimeout } from 'node:timers/promises';
import type { DesiredObject } from '@/lib/k8s/declaration';
import type { ObjectId } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import type { Problem } from '@/lib/k8s/source-event';
import { errorMessage } from '@/lib/k8s/text';
import { displayPath, STDIN } from '@/server/sources/files/input-files';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { Emit } from '@/server/sources/source';
import { limitToNamespaces } from './limit-to-namespaces';
import { merged, readDesired, type Declared } from './read-desired';
import { fingerprint, survey } from './survey';

export type DesiredOptions = {
  /** Files, folders, kustomizations, or `-` for standard input. */
  paths: readonly string[];
  /** The home of manifests that name no namespace. */
  defaultNamespace: string;
  /** Limits namespaced objects, as it limits the source. */
  namespaces?: readonly string[];
  stdin?: NodeJS.ReadableStream;
  /** Where `git`, `kustomize` and `kubectl` are found. */
  env?: NodeJS.ProcessEnv;
  pollMs?: number;
};

/** Polling sees what file events miss: a swapped symlink, a network mount, a folder that is made later. */
const POLL_MS = 1000;
/** A large checkout is looked at less often, so that looking takes a small share of the time. */
const REST_FACTOR = 20;

/** Reads `--desired`, and again whenever it changes. What it emits is redacted. */
export class DesiredFeed {
  private readonly parts = new Map<string, Declared & { stamp: string; gitStamp: string }>();
  private emitted?: { objects: Map<ObjectId, DesiredObject>; problems: Problem[] };

  constructor(
    private readonly options: DesiredOptions,
    private readonly redactor: Redactor,
  ) {}

  async run(emit: Emit, signal: AbortSignal): Promise<void> {
    const { paths, pollMs = POLL_MS } = this.options;
    while (!signal.aborted) {
      const startedAt = performance.now();
      let hasChanged = false;
      for (const path of paths) hasChanged = (await this.refresh(path, signal)) || hasChanged;
      // A build that was cut short is no news.
      if (hasChanged && !(signal.aborted as boolean)) this.tell(emit);
      const rest = hasChanged ? 0 : Math.min(performance.now() - startedAt, pollMs / 2) * REST_FACTOR;
      await setTimeout(Math.max(pollMs, rest), undefined, { signal }).catch(() => undefined);
    }
  }

  private async refresh(path: string, signal: AbortSignal): Promise<boolean> {
    const earlier = this.parts.get(path);
    if (earlier && path === STDIN) return false;
    const { defaultNamespace, stdin, env = process.env } = this.options;
    let stamp = '';
    let declared: Declared;
    try {
      const found = await survey(path);
      // Taken before reading, so that a write during the read is seen next time.
      stamp = await fingerprint(found.watched);
      if (earlier?.stamp === stamp && earlier.gitStamp === (await fingerprint(earlier.watched))) return false;
      declared = await readDesired(path, found, { redactor: this.redactor, defaultNamespace, stdin, env, signal });
    } catch (error) {
      declared = {
        objects: [],
        watched: [],
        problems: [{ message: `Cannot read ${displayPath(path)}: ${errorMessage(error)}` }],
      };
    }
    this.parts.set(path, { ...declared, stamp, gitStamp: await fingerprint(declared.watched) });
    return true;
  }

  private tell(emit: Emit): void {
    const { emitted } = this;
    const { namespaces = [] } = this.options;
    const { objects, problems } = limitToNamespaces(merged([...this.parts.values()]), namespaces);
    const changed = [...objects].flatMap(([id, desired]) =>
      deepEqual(emitted?.objects.get(id), desired) ? [] : [desired],
    );
    const removed = [...(emitted?.objects.keys() ?? [])].filter((id) => !objects.has(id));
    this.emitted = { objects, problems };
    if (changed.length + removed.length > 0 || !deepEqual(emitted?.problems, problems))
      emit({ type: 'desired', changed, removed, problems });
  }
}
