import type { ClusterHandle } from '@/server/engine/clusters';
import { isWhole } from '@/server/http/while-admitted';
import type { ResponseCalls } from './protocol';

type Pending = { abort: AbortController; reader?: ReadableStreamDefaultReader<Uint8Array> };

/** The worker's side of the calls that carry responses. */
export function responseCalls(respond: ClusterHandle['respond']): ResponseCalls {
  const requests = new Map<number, Pending>();
  return {
    async respond(id, call) {
      const request: Pending = { abort: new AbortController() };
      requests.set(id, request);
      const response = await respond(call, request.abort.signal);
      const head = { status: response.status, headers: [...response.headers] };
      if (isWhole(response)) {
        requests.delete(id);
        return { ...head, body: new Uint8Array(await response.arrayBuffer()) };
      }
      if (request.abort.signal.aborted) await response.body?.cancel();
      else request.reader = response.body?.getReader();
      return head;
    },
    async read(id) {
      const chunk = await requests.get(id)?.reader?.read();
      return chunk?.value;
    },
    async cancel(id) {
      const request = requests.get(id);
      requests.delete(id);
      const cancelled = request?.reader?.cancel();
      request?.abort.abort();
      await cancelled;
    },
  };
}
