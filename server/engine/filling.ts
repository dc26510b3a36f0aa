import { performance } from 'node:perf_hooks';

/** A first list that brings this many objects between two looks leaves no time for drift. */
const MANY_OBJECTS = 1000;
/** A thread that is less busy than this is waiting for the server, and has time for drift. */
const BUSY = 0.5;
/** A list may never end, and a thread may be busy for other reasons, so drift waits for only so many slow looks. */
const MOST_SLOW_LOOKS = 30;

/** Tells whether a large first list is pouring in. */
export class Filling {
  private objects = 0;
  private usage = performance.eventLoopUtilization();
  private looksLeft = 0;

  /** `objects` is the count so far. Other work on the thread slows a list down, which is no sign that it has ended. */
  look(objects: number, usage = performance.eventLoopUtilization()): boolean {
    const isBusy = performance.eventLoopUtilization(usage, this.usage).utilization > BUSY;
    if (objects - this.objects >= MANY_OBJECTS) this.looksLeft = MOST_SLOW_LOOKS;
    else this.looksLeft = isBusy ? this.looksLeft - 1 : 0;
    [this.objects, this.usage] = [objects, usage];
    return this.looksLeft > 0;
  }
}
