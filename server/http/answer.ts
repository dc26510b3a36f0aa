import { against } from '@/lib/analysis/drift/baselines/against';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { commonQuerySchema, parseQuery } from '@/lib/api/input';
import { namespacesNamed, runOperation, type Operation } from '@/lib/api/operation';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { OperationCall } from '@/server/engine/clusters';
import type { OpenCluster } from '@/server/engine/open-cluster';
import { TaskGroup } from '@/server/platform/tasks';
import { sleep, SYSTEM_CLOCK } from '@/server/platform/timing';
import { admit, admitToDemo } from './admission';
import { afterSlices } from './after-slices';
import { errorResponse } from './error-response';
import { TOOL_OPERATIONS } from './mcp/tool-table';
import { ALL_OPERATIONS, INTERNAL_OPERATIONS } from './operation-table';
import { baselineFor } from './operations/baselines';
import { readPast } from './past';
import type { RouteContext } from './route';
import { whileAdmitted } from './while-admitted';

/** MCP clients give up after a minute, and a comparison may wait for two clusters. */
const SYNC_WAIT_MS = 25_000;

/** Answers a call on the cluster's own thread. Errors become responses too. */
export async function answer(
  cluster: OpenCluster,
  call: OperationCall,
  signal: AbortSignal,
  operations = ALL_OPERATIONS,
): Promise<Response> {
  try {
    const operation = [...operations, ...INTERNAL_OPERATIONS, ...TOOL_OPERATIONS].find(
      ({ name }) => name === call.name,
    );
    if (operation === undefined) throw new Error(`No operation is called ${call.name}.`);
    if (call.waitsForSync) await untilSynced(cluster, signal);
    return await run(cluster, operation, call, signal);
  } catch (error) {
    return errorResponse(call.name, error, signal, call.viewer !== 'unlimited');
  }
}

async function untilSynced(cluster: OpenCluster, signal: AbortSignal): Promise<void> {
  const wait = new TaskGroup(signal);
  await Promise.race([cluster.synced(), sleep(SYSTEM_CLOCK, SYNC_WAIT_MS, wait.signal)]).finally(wait.cancel);
}

/** The one place where an operation gets its scope, its time and its baseline. */
async function run(
  cluster: OpenCluster,
  operation: Operation<RouteContext>,
  { query, body, viewer, user, relayed }: OperationCall,
  signal: AbortSignal,
): Promise<Response> {
  const { engine } = cluster;
  const { history = namespacesNamed } = operation;
  const params = new URLSearchParams(query);
  const { at } = parseQuery(commonQuerySchema, params);
  const answerWithin = async (scope: Scope): Promise<Response> => {
    const baseline = await baselineFor(cluster, scope, params);
    const isPresent = at === undefined || history === 'none';
    const isCursory = (): boolean => operation.isPolled === true && !engine.isReady;
    if (isPresent) await engine.settle(scope, isCursory() ? 'catchUpOnStates' : 'catchUp');
    const read = (): ClusterView => (isCursory() ? engine.readStates(scope) : engine.read(scope));
    const moment = isPresent ? { db: read() } : await readPast(cluster, scope, at, history(params), signal);
    const context: RouteContext = {
      ...{ cluster, source: engine.source.info, scope, ...moment, baseline, params, body, relayed, signal },
      viewer,
      user,
      db: against(moment.db, baseline),
      inSlices: (steps, finish) => afterSlices(context, steps, finish),
    };
    const respond = (result: unknown): Response =>
      result instanceof Response ? result : Response.json(result, { status: operation.write?.status });
    const result = runOperation(operation, context, params);
    // An answer about the past is serialized at once, before another request can rewind the same graph.
    return result instanceof Promise ? result.then(respond) : respond(result);
  };
  if (viewer === 'unlimited') return answerWithin(EVERYTHING);
  if (engine.source.info.isDemo) return answerWithin(admitToDemo(operation.name));

  const stay = new TaskGroup(signal);
  try {
    const { scope, outdated } = await admit(cluster, viewer, stay.signal);
    return whileAdmitted(await answerWithin(scope), outdated, stay.cancel);
  } catch (error) {
    stay.cancel();
    throw error;
  }
}
