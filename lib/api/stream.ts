import type { Playback } from '@/lib/k8s/source-info';
import type { Delta } from '@/lib/views/delta';
import type { LogLine } from '@/lib/views/logs/lines';
import type { SourceStatus } from '@/lib/views/source-status';
import type { TimeStatus } from '@/lib/views/timeline/timeline';
import type { Screen } from './screen';

/**
 * The data of each server-sent event. `coverage` is also the heartbeat. It carries the source's current time, and a
 * `scope` that changes when the viewer's rights do.
 */
export type StreamEvents = {
  snapshot: Screen;
  delta: Delta;
  coverage: SourceStatus & TimeStatus & { now: number; scope: string; playback?: Playback };
};

type Nothing = Record<string, never>;

/** `open`, then `lines` and `heartbeat`, then `end`, or `broken` with the cause. */
export type LogEvents = {
  open: Nothing;
  lines: LogLine[];
  heartbeat: Nothing;
  end: Nothing;
  broken: { message: string };
};

export const HEARTBEAT_MS = 10_000;
