import { createParser } from 'eventsource-parser';
import { request } from './api';
import { Watchdog } from './watchdog';

/** Reads server-sent events until the stream ends. Unlike EventSource, it can tell why a request was refused. */
export async function readEvents(
  url: string,
  signal: AbortSignal,
  onEvent: (event: string, data: unknown) => void,
): Promise<void> {
  const silence = new AbortController();
  const watchdog = new Watchdog(() => silence.abort());
  try {
    const response = await request(url, { signal: AbortSignal.any([signal, silence.signal]) });
    const parser = createParser({ onEvent: ({ event = 'message', data }) => onEvent(event, JSON.parse(data)) });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader?.read(); chunk && !chunk.done && !signal.aborted; chunk = await reader?.read()) {
      watchdog.feed();
      // Data that was buffered while the computer slept is stale, so do not use it.
      silence.signal.throwIfAborted();
      parser.feed(chunk.value);
    }
  } finally {
    watchdog.stop();
    silence.abort();
  }
}
