import { ApiError } from '@/components/live/api';
import { readEvents } from '@/components/live/event-stream';
import type { LogBuffer, LogLine } from '@/lib/views/logs/lines';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 15_000;
/** Retrying these errors would change nothing, and would fill the cluster's audit log with denials. */
const FINAL = new Set(['forbidden', 'no-logs', 'bad-query']);

export type LogLink =
  { status: 'connecting' | 'following' | 'ended' | 'lost' } | { status: 'refused'; code: string; message: string };

type Following = {
  url: string;
  buffer: LogBuffer;
  /** Whether the container is running, so that a stream which ended or failed is worth retrying. */
  isRunning: boolean;
  onLines(): void;
  onLink(link: LogLink): void;
};

/** Streams a log into the buffer, and resumes where it stopped after a lost connection. */
export async function followLog(following: Following, signal: AbortSignal): Promise<void> {
  const { url, buffer, isRunning } = following;
  let retryMs = FIRST_RETRY_MS;
  for (;;) {
    const since = buffer.resume();
    const outcome: { link: LogLink } = { link: { status: 'lost' } };
    const onEvent = (event: string, data: unknown): void => {
      if (event === 'open' && isRunning) following.onLink({ status: 'following' });
      if (event === 'end') outcome.link = { status: 'ended' };
      if (event === 'lines' && buffer.add(data as LogLine[])) {
        retryMs = FIRST_RETRY_MS;
        following.onLines();
      }
    };
    await readEvents(since === undefined ? url : `${url}&since=${since}`, signal, onEvent).catch((error: unknown) => {
      if (error instanceof ApiError) outcome.link = { status: 'refused', code: error.code, message: error.message };
    });
    if (signal.aborted) return;
    following.onLink(outcome.link);
    if (!isWorthRetrying(outcome.link, isRunning)) return;
    await new Promise((resolve) => setTimeout(resolve, retryMs));
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }
}

function isWorthRetrying(link: LogLink, isRunning: boolean): boolean {
  if (link.status !== 'refused') return isRunning || link.status === 'lost';
  return link.code === 'too-many-streams' || (isRunning && !FINAL.has(link.code));
}
