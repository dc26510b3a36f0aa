import { performance } from 'node:perf_hooks';

/** A first list that brings this many objects between two looks leaves no time for drift. */
const MANY_OBJECTS = 1000;
/** A thread that is less busy than this is waiting for the server, and has time for drift. */
const BUSY = 0.5;

/** Tells whether a large first list is pouring in. */
export class Filling {
  private objects = 0;
  private usage = performance.eventLoopUtilization();
  private wasFilling = false;

  /** `objects` is the count so far. Other work on the thread slows a list down, which is no sign that it has ended. */
  look(objects: number, usage = performance.eventLoopUtilization()): boolean {
    const isBusy = performance.eventLoopUtilization(usage, this.usage).utilization > BUSY;
    this.wasFilling = objects - this.objects >= MANY_OBJECTS || (this.wasFilling && isBusy);
    [this.objects, this.usage] = [objects, usage];
    return this.wasFilling;
  }
}
