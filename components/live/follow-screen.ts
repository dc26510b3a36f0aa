import type { QueryClient } from '@tanstack/react-query';
import type { Screen } from '@/lib/api/screen';
import type { StreamEvents } from '@/lib/api/stream';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Playback } from '@/lib/k8s/source-info';
import { applyDelta } from '@/lib/views/delta';
import type { SourceStatus } from '@/lib/views/source-status';
import type { TimeStatus } from '@/lib/views/timeline/timeline';
import { ApiError } from './api';
import { readEvents } from './event-stream';
import { SILENCE_MS } from './watchdog';

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
/** A tab that is shown again gets this long to replace its old data before the light says that it is stale. */
const RESUME_GRACE_MS = 1000;

/** When the server last sent data. It is kept outside the stream, which closes on navigation and in a hidden tab. */
const heardAt = new WeakMap<QueryClient, number>();

/** A cached screen, with the `selected=` and `at=` that it was requested with. */
export type HeldScreen = Screen & { selected?: ObjectId; askedAt?: string };
/** `clockOffset` added to the browser's time gives the source's present, also while `now` is a past moment. */
export type HeldStatus = SourceStatus & TimeStatus & { now: number; clockOffset: number; playback?: Playback };
/** The state of this tab's connection to the server. `since` is when the server last sent data. */
export type Link =
  { status: 'open' } | { status: 'lost'; since: number } | { status: 'refused'; code: string; message: string };

export const KEYS = {
  screens: ['screen'],
  screen: (view: string): string[] => ['screen', view],
  status: (cluster: string | undefined): string[] => ['status', cluster ?? ''],
  link: ['link'],
};

/** The current time of the data source. The demo's clock stops while it is paused. */
export function presentOf({ clockOffset, playback }: HeldStatus): number {
  if (playback === undefined) return Date.now() + clockOffset;
  return playback.state === 'playing' ? Math.min(Date.now() + clockOffset, playback.to) : playback.at;
}

export type Following = { url: string; view: string; cluster?: string; selected?: ObjectId; at?: string };

/** Mirrors the server's view into the query cache. It reconnects until the signal aborts or a retry cannot help. */
export async function followScreen(
  client: QueryClient,
  { url, view, cluster, selected, at }: Following,
  signal: AbortSignal,
): Promise<void> {
  let retryMs = FIRST_RETRY_MS;
  let snapshots = 0;
  const lost = (link: Link | undefined): Link =>
    link?.status === 'lost' ? link : { status: 'lost', since: heardAt.get(client) ?? Date.now() };
  const overdue = setTimeout(
    () => client.setQueryData<Link>(KEYS.link, (link) => (link?.status === 'open' ? lost(link) : link)),
    Math.max(RESUME_GRACE_MS, (heardAt.get(client) ?? Date.now()) + SILENCE_MS - Date.now()),
  );
  signal.addEventListener('abort', () => clearTimeout(overdue));
  const onEvent = (event: string, data: unknown): void => {
    clearTimeout(overdue);
    heardAt.set(client, Date.now());
    if (event === 'snapshot') {
      retryMs = FIRST_RETRY_MS;
      snapshots++;
      client.setQueryData<HeldScreen>(KEYS.screen(view), {
        ...(data as StreamEvents['snapshot']),
        selected,
        askedAt: at,
      });
    } else if (event === 'delta') {
      client.setQueryData<HeldScreen>(
        KEYS.screen(view),
        (held) => held && applyDelta(held, data as StreamEvents['delta']),
      );
    } else if (event === 'coverage') {
      const status = data as StreamEvents['coverage'];
      const clockOffset = (status.history?.to ?? status.now) - Date.now();
      client.setQueryData<HeldStatus>(KEYS.status(cluster), { ...status, clockOffset });
      // Set here and not on the preceding snapshot, when the light would still show the status from before the outage.
      client.setQueryData<Link>(KEYS.link, { status: 'open' });
    }
  };
  for (;;) {
    const before = snapshots;
    const error = await readEvents(url, signal, onEvent).catch((reason: unknown) => reason);
    if (signal.aborted) return;
    client.setQueryData<Link>(KEYS.link, (link) => {
      if (error instanceof ApiError) return { status: 'refused', code: error.code, message: error.message };
      // The server closes a stream cleanly to make the client reconnect, as when the viewer's rights change.
      if (error === undefined && snapshots > before) return link;
      return lost(link);
    });
    if (error instanceof ApiError && error.code === 'bad-query') return;
    await new Promise((resolve) => setTimeout(resolve, retryMs));
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }
}
