import { against } from '@/lib/analysis/drift/baselines/against';
import { commonQuerySchema, parseQuery } from '@/lib/api/input';
import { namespacesNamed, runOperation, type Operation } from '@/lib/api/operation';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { OperationCall } from '@/server/engine/clusters';
import type { OpenCluster } from '@/server/engine/open-cluster';
import { TaskGroup } from '@/server/platform/tasks';
import { admit, admitToDemo } from './admission';
import { afterSlices } from './after-slices';
import { errorResponse } from './error-response';
import { ALL_OPERATIONS, INTERNAL_OPERATIONS } from './operation-table';
import { baselineFor } from './operations/baselines';
import { readPast } from './past';
import type { RouteContext } from './route';
import { whileAdmitted } from './while-admitted';

/** Answers a call on the cluster's own thread. Errors become responses too. */
export async function answer(
  cluster: OpenCluster,
  call: OperationCall,
  signal: AbortSignal,
  operations = ALL_OPERATIONS,
): Promise<Response> {
  try {
    const operation = [...operations, ...INTERNAL_OPERATIONS].find(({ name }) => name === call.name);
    if (operation === undefined) throw new Error(`No operation is called ${call.name}.`);
    return await run(cluster, operation, call, signal);
  } catch (error) {
    return errorResponse(call.name, error, signal, call.viewer !== 'unlimited');
  }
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
    if (isPresent) await engine.settle(scope);
    const moment = isPresent ? { db: engine.read(scope) } : await readPast(cluster, scope, at, history(params), signal);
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
    // An answer about the past is serialized at once, before another request can move its graph to another time.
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
