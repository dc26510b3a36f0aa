import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { namespacesQuerySchema } from '@/lib/api/input';
import { byNamespace } from '@/lib/api/tenant-check';
import { whyIncomplete } from '@/lib/views/completeness';
import { unfolding } from '@/lib/views/unfolded-graph';
import { SlicedRequest } from '@/server/http/after-slices';
import { serverOperation, type RouteContext } from '@/server/http/route';

export const graphOperation = serverOperation({
  name: 'graph',
  summary: 'Every object and edge, unfolded, with direct neighbours outside the namespaces',
  input: namespacesQuerySchema,
  needsObjects: true,
  tenantCheck: { queries: byNamespace },
  answer: (context, { namespace }) => graphResponse(context, namespace),
});

/** A large cluster's graph is hundreds of megabytes, so it is streamed in time slices, with backpressure. */
function graphResponse(context: RouteContext, namespaces: readonly string[]): Response {
  const request = new SlicedRequest(context);
  let current = context.db;
  const pieces = jsonPieces(() => current, namespaces);
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      let text = '';
      while (text === '') {
        await request.next();
        current = request.view();
        do {
          const { done, value } = pieces.next();
          if (done) {
            controller.enqueue(Buffer.from(text + value));
            controller.close();
            return;
          }
          text += value;
        } while (!request.slice.isOver);
      }
      controller.enqueue(Buffer.from(text));
    },
  });
  return new Response(body, { headers: { 'Content-Type': 'application/json', 'X-Accel-Buffering': 'no' } });
}

function* jsonPieces(read: () => ClusterView, namespaces: readonly string[]): Generator<string, string> {
  const BETWEEN = '],"nodes":[';
  let [hasEdges, hasNodes] = [false, false];
  const incomplete = whyIncomplete(read());
  yield `{${incomplete === undefined ? '' : `"incomplete":${JSON.stringify(incomplete)},`}"edges":[`;
  for (const { edges = [], node } of unfolding(read, namespaces)) {
    if (node) yield (hasNodes ? ',' : BETWEEN) + JSON.stringify(node);
    else yield edges.length === 0 ? '' : (hasEdges ? ',' : '') + JSON.stringify(edges).slice(1, -1);
    hasEdges ||= edges.length > 0;
    hasNodes ||= node !== undefined;
  }
  return `${hasNodes ? '' : BETWEEN}]}`;
}
