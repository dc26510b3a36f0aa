import { LRUCache } from 'lru-cache';
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import { Baseline, type BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import { isEventId } from '@/lib/k8s/events';
import { idOf } from '@/lib/k8s/identity';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { errorMessage } from '@/lib/k8s/text';
import { Slice } from '@/server/platform/slices';
import { SourceError } from '@/server/sources/source-error';
import type { EngineFeed } from './engine-feed';
import type { HistoryStore } from './history-store';
import { locationOfFiles, locator } from './location';
import { SUFFIXES } from './owners';
import { storeAt, type Storage } from './storage';

const PART_CHARACTERS = 1 << 20;
const MOST_KEPT_OPEN = 3;

let drafts = 0;

export class UnknownBaseline extends Error {}

/** Named states of one cluster. They outlive retention. Every method rejects with a StoreError if the file fails. */
export class Baselines {
  private readonly opened = new LRUCache<string, Baseline>({ max: MOST_KEPT_OPEN });
  /** Serializes loading, so that concurrent requests for one baseline load it only once. */
  private readonly oneAtATime = pLimit(1);

  constructor(readonly store: HistoryStore) {}

  /**
   * Saves all that a synced engine holds, Kubernetes Events aside. Its Secrets can be compared later only if it has the
   * data folder's digest key. Undefined if the name is taken and may not be replaced.
   */
  async save(name: string, engine: EngineFeed, { replace = false } = {}): Promise<BaselineInfo | undefined> {
    const draft = ++drafts;
    const info = { name, at: Math.floor(engine.source.now()), objects: 0 };
    const part: string[] = [];
    let characters = 0;
    const send = (): Promise<void> => {
      characters = 0;
      return this.store.addBaselinePart(draft, `[${part.splice(0).join()}]`);
    };
    for (const event of engine.feed.events()) {
      if (event.type === 'upsert' && isEventId(idOf(event.object))) continue;
      if (event.type === 'upsert') info.objects++;
      const json = JSON.stringify(event);
      part.push(json);
      characters += json.length;
      if (characters >= PART_CHARACTERS) await send();
    }
    await send();
    this.opened.delete(name);
    return (await this.store.saveBaseline(draft, info, replace)) ? info : undefined;
  }

  /** Newest first. */
  list(): Promise<BaselineInfo[]> {
    return this.store.listBaselines();
  }

  /** Loads a baseline for comparison. The store is checked on each call, since another process may have replaced it. */
  open(name: string, engine: EngineFeed): Promise<Baseline> {
    return this.oneAtATime(async () => {
      const current = (await this.list()).find((info) => info.name === name);
      const kept = this.opened.get(name);
      this.opened.delete(name);
      const baseline = kept && kept.info.at === current?.at ? kept : await this.load(name, engine);
      this.opened.set(name, baseline);
      return baseline;
    });
  }

  async unknown(name: string): Promise<UnknownBaseline> {
    const names = (await this.list()).map((info) => info.name);
    const known = names.length > 0 ? `Known: ${names.join(', ')}.` : 'None has been saved for this source and user.';
    return new UnknownBaseline(`No baseline is called ${name}. ${known}`);
  }

  /** False if there is none of that name. */
  delete(name: string): Promise<boolean> {
    return this.store.deleteBaseline(name);
  }

  /** Loads in parts, and starts over if the baseline is replaced meanwhile. */
  private async load(name: string, engine: EngineFeed): Promise<Baseline> {
    const slice = new Slice('query');
    let baseline: Baseline | undefined;
    for (let position = 0; ; position++) {
      const part = await this.store.baselinePart(name, position);
      if (part === undefined) throw await this.unknown(name);
      baseline ??= new Baseline(part.info, engine.emptyGraph());
      if (part.info.at !== baseline.info.at) return this.load(name, engine);
      if (part.events === undefined) return baseline;
      for (const event of JSON.parse(part.events) as SourceEvent[]) {
        baseline.add(event);
        if (slice.isOver) await slice.next();
      }
    }
  }
}

/** For CLI commands, also while a dashboard runs. Rejects if the cluster cannot be reached to identify the user. */
export async function withBaselines<T>(
  engine: Pick<EngineFeed, 'source' | 'redactor'>,
  storage: Storage,
  work: (baselines: Baselines) => Promise<T>,
): Promise<T> {
  const store = await storeFor(engine, storage);
  try {
    return await work(new Baselines(store));
  } finally {
    await store.close();
  }
}

/** Opens a store for the source, separate from any history writer's. The caller closes it. */
export async function storeFor(
  { source, redactor }: Pick<EngineFeed, 'source' | 'redactor'>,
  storage: Storage,
): Promise<HistoryStore> {
  return storeAt(await locationOf(source, storage), redactor, storage.historyUrl);
}

/** Whether any source has baselines or acceptances there. It creates nothing, and asks no cluster. */
export function hasBaselineFiles(dataDir: string): boolean {
  try {
    return readdirSync(resolve(dataDir, 'history')).some((name) => name.endsWith(SUFFIXES.baselines));
  } catch {
    return false;
  }
}

/** Rejects with a SourceError if the cluster cannot be reached. */
export async function locationOf(source: EngineFeed['source'], storage: Storage): Promise<string> {
  if (source.api === undefined) return locationOfFiles(storage);
  try {
    return await locator(source.api, storage)();
  } catch (error) {
    throw new SourceError({
      message: `${source.info.name} cannot be reached, so it is not known which baselines are its own: ${errorMessage(error)}`,
    });
  }
}
