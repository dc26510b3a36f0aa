import { unescape } from 'node:querystring';
import { CLUSTERS, type ClusterList } from '@/lib/api/clusters';
import { HttpError } from '@/lib/api/http-error';
import { commonQuerySchema, parseQuery } from '@/lib/api/input';
import { routeOf } from '@/lib/api/operation';
import type { ContextAddress } from '@/lib/views/fleet/remote-members';
import type { Clusters, OperationCall } from '@/server/engine/clusters';
import { signedInUser, visitOf } from './auth/identity';
import { relayDiff } from './diff-relay';
import { errorResponse } from './error-response';
import { FanOut } from './fleet/fan-out';
import { FLEET_OPERATIONS, type FleetContext } from './fleet/operations';
import { TOOL_OPERATIONS } from './mcp/tool-table';
import { diffTool } from './mcp/tools/what-if';
import { ALL_OPERATIONS, type OperationTable } from './operation-table';
import { diffOperation } from './operations/diff';

export type Backend = {
  /** Answers with the operation that the request's method and path name. */
  handle(request: Request): Promise<Response>;
  respond(operation: string, request: Request): Promise<Response>;
};

/** With `perViewer`, each request sees what the cluster allows its identity. Otherwise it sees what the server sees. */
export type BackendOptions = {
  perViewer?: boolean;
  operations?: OperationTable;
  /** The API server of each context, from the current kubeconfig. */
  addresses?: () => Promise<ContextAddress[]>;
};

// Node never aborts the signal of a Request that was garbage collected, so the signal keeps its Request alive here.
const requestBehind = new WeakMap<AbortSignal, Request>();

/** Finds a request's operation, viewer and cluster, and passes it to that cluster. */
export function createBackend(clusters: Clusters, options: BackendOptions = {}): Backend {
  const { perViewer = false, operations = ALL_OPERATIONS, addresses = () => Promise.resolve([]) } = options;
  const fanOut = new FanOut(askCluster);

  function requireKnown(cluster: string): void {
    const { names, demo } = clusters;
    if (cluster !== demo?.name && !names.includes(cluster)) {
      throw new HttpError(404, 'unknown-cluster', `No cluster is called ${cluster}. Known: ${names.join(', ')}.`);
    }
  }

  async function askCluster(target: string, call: OperationCall, signal: AbortSignal): Promise<Response> {
    requireKnown(target);
    return (await clusters.open(target)).respond(call, signal);
  }

  async function forward(name: string, request: Request): Promise<Response> {
    const viewer = perViewer ? visitOf(request).identity : 'unlimited';
    const { names, defaultName, demo } = clusters;
    if (name === CLUSTERS.name) {
      return Response.json({
        clusters: [...names],
        default: defaultName,
        demo: await demo?.offer(),
      } satisfies ClusterList);
    }
    const { search: query, searchParams } = new URL(request.url);
    const { cluster = defaultName } = parseQuery(commonQuerySchema, searchParams);
    requireKnown(cluster);
    if (viewer === undefined) throw new HttpError(401, 'unauthenticated', 'It is not known who you are. Sign in.');
    const user = signedInUser(request);
    const body: unknown = request.body ? await request.json().catch(() => undefined) : undefined;
    const ask = (target: string, call: OperationCall): Promise<Response> => askCluster(target, call, request.signal);
    const ofFleet = FLEET_OPERATIONS.find((each) => each.name === name);
    if (ofFleet) {
      const context: FleetContext = {
        clusters,
        fanOut,
        cluster,
        viewer,
        user,
        addresses,
        ask: ask.bind(undefined, cluster),
      };
      const result = await ofFleet.answer(context, parseQuery(ofFleet.input, searchParams));
      return result instanceof Response ? result : Response.json(result);
    }
    const waitsForSync = TOOL_OPERATIONS.some((tool) => tool.name === name);
    const call: OperationCall = { name, query, body, viewer, user, waitsForSync };
    if (name === diffOperation.name || name === diffTool.operation.name) return relayDiff(call, cluster, ask);
    const response = await ask(cluster, call);
    if (response.ok && ALL_OPERATIONS.find((each) => each.name === name)?.restartsWorker?.(searchParams)) {
      await clusters.running(cluster)?.startOver?.();
    }
    return response;
  }

  async function respond(name: string, request: Request): Promise<Response> {
    const { signal } = request;
    requestBehind.set(signal, request);
    const response = await forward(name, request).catch((error: unknown) =>
      errorResponse(name, error, signal, perViewer),
    );
    response.headers.set('Cache-Control', 'no-store, no-transform');
    return response;
  }

  async function handle(request: Request): Promise<Response> {
    const { pathname } = new URL(request.url);
    const isHead = request.method === 'HEAD';
    const found = [CLUSTERS, ...FLEET_OPERATIONS, ...operations].find((each) => {
      const { method, path } = routeOf(each);
      return path === unescape(pathname) && method === (isHead ? 'get' : request.method.toLowerCase());
    });
    if (found === undefined) {
      return Response.json(new HttpError(404, 'unknown-route', `There is no route ${pathname}.`).body, { status: 404 });
    }
    const response = await respond(found.name, request);
    if (!isHead) return response;
    // Next neither reads nor cancels the body of an answer to HEAD, which would leave a stream open.
    await response.body?.cancel();
    return new Response(null, response);
  }

  return { handle, respond };
}
