import type { Subscription, Subscriber } from '@/server/engine/live-views';
import { EVENT_STREAM_HEADERS, eventBytes } from './event-stream';

/** A viewer with this much unread data gets no more deltas, and a fresh snapshot once it has caught up. */
const MOST_UNREAD_BYTES = 256 * 1024;

/** Server-sent events for one screen: a snapshot, then deltas and coverage. */
export function screenStream(subscribe: (viewer: Subscriber) => Subscription, signal: AbortSignal): Response {
  let subscription: Subscription | undefined;
  const body = new ReadableStream<Uint8Array>(
    {
      start(controller) {
        subscription = subscribe({
          isBackedUp: () => (controller.desiredSize ?? 0) <= 0,
          send: (event, json) => controller.enqueue(eventBytes(event, json)),
          end: () => controller.close(),
        });
        if (signal.aborted) subscription.cancel();
        signal.addEventListener('abort', () => subscription?.cancel(), { once: true });
      },
      pull: () => subscription?.catchUp(),
      cancel: () => subscription?.cancel(),
    },
    new ByteLengthQueuingStrategy({ highWaterMark: MOST_UNREAD_BYTES }),
  );
  return new Response(body, { headers: EVENT_STREAM_HEADERS });
}
