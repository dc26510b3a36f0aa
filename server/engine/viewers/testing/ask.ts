import { gunzipSync } from 'node:zlib';
import type { Identity } from '@/lib/api/account';
import { issueTicket, LOCAL_VISIT } from '@/server/http/auth/identity';
import type { Backend } from '@/server/http/backend';
import { ALL_OPERATIONS } from '@/server/http/operation-table';

/** A request as the HTTP server would pass it on, once it knows who sent it. */
export async function ask(backend: Backend, identity: Identity | undefined, route: string, query = '', body?: object) {
  const { headers, release } = issueTicket({ ...LOCAL_VISIT, identity });
  const init = {
    headers,
    method: ALL_OPERATIONS.find(({ name }) => name === route)?.write?.method.toUpperCase(),
    body: body && JSON.stringify(body),
  };
  return backend.respond(route, new Request(`http://localhost/?${query}`, init)).finally(release);
}

/** Follows a stream in the background. */
export function follow(response: Response) {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  const listeners = new Set<() => void>();
  const stream = {
    text: '',
    hasEnded: false,
    stop: () => reader.cancel(),
    /** Resolves as well when the stream ends first. */
    until: (pattern: RegExp) =>
      new Promise<void>((resolve) => {
        const check = () => (stream.hasEnded || pattern.test(stream.text)) && resolve();
        listeners.add(check);
        check();
      }),
  };
  void (async () => {
    while (!stream.hasEnded) {
      const { done, value = '' } = await reader.read();
      stream.text += value;
      stream.hasEnded = done;
      for (const check of listeners) check();
    }
  })();
  return stream;
}

/** The whole response body, or for a stream, the events that it sends at once. */
export async function textOf(response: Response): Promise<string> {
  if (response.headers.get('Content-Type')?.startsWith('text/event-stream')) {
    const stream = follow(response);
    await stream.until(/event: (coverage|lines)\n/);
    await stream.stop();
    return stream.text;
  }
  const bytes = Buffer.from(await response.arrayBuffer());
  return (bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).toString();
}
