import { performance } from 'node:perf_hooks';

/** A list that adds this many objects between two samples counts as large, and drift evaluation is deferred. */
const MANY_OBJECTS = 1000;
/** Below this event loop utilization the thread is waiting for the API server, and has time to evaluate drift. */
const BUSY = 0.5;
/** Drift is deferred for at most this many busy samples with few new objects, since a list may never end. */
const MOST_SLOW_LOOKS = 30;

/** Detects a large initial list in progress, by sampling the object count and event loop utilization. */
export class Filling {
  private objects = 0;
  private usage = performance.eventLoopUtilization();
  private looksLeft = 0;

  /** `objects` is the count so far. Few new objects on a busy thread do not mean that the list has ended. */
  look(objects: number, usage = performance.eventLoopUtilization()): boolean {
    const isBusy = performance.eventLoopUtilization(usage, this.usage).utilization > BUSY;
    if (objects - this.objects >= MANY_OBJECTS) this.looksLeft = MOST_SLOW_LOOKS;
    else this.looksLeft = isBusy ? this.looksLeft - 1 : 0;
    [this.objects, this.usage] = [objects, usage];
    return this.looksLeft > 0;
  }
}
