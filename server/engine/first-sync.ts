// What keeps the pages usable while the first lists come in.
import { setTimeout as sleep } from 'node:timers/promises';
import { EVERYTHING } from '@/lib/k8s/scope';
import { aheadOfLists } from '@/server/platform/slices';
import type { Engine } from './engine';
import type { LiveViews } from './live-views';

const JUDGE_EVERY_MS = 500;
/** Enough for a first screen. A cluster with fewer is not held up at all. */
const FIRST_OBJECTS = 1000;
const FIRST_PAGE_MS = { longest: 2500, toDraw: 300, poll: 25 };

/** Judges what the lists bring as they go, so that a viewer who comes meanwhile does not wait for all of it. */
export async function judgeWhileListing(engine: Engine): Promise<void> {
  while (!engine.isReady && !engine.isStopped) {
    await engine.settle(EVERYTHING);
    await sleep(JUDGE_EVERY_MS, undefined, { ref: false });
  }
}

/** Leaves the cores to the browser while it loads the first page. Call it when that is asked for. */
export async function makeRoomForFirstPage({ engine, views }: { engine: Engine; views: LiveViews }): Promise<void> {
  const end = performance.now() + FIRST_PAGE_MS.longest;
  const isLoading = (): boolean => !engine.isReady && !views.isWatched && performance.now() < end;
  const pause = (milliseconds: number): Promise<void> => sleep(milliseconds, undefined, { ref: false });
  while (isLoading() && engine.applied.upsert < FIRST_OBJECTS) await pause(FIRST_PAGE_MS.poll);
  if (!isLoading()) return;
  await aheadOfLists(async () => {
    while (isLoading()) await pause(FIRST_PAGE_MS.poll);
    await pause(FIRST_PAGE_MS.toDraw);
  });
}
