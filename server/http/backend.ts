import { against } from '@/lib/analysis/drift/baselines/against';
import type { JsonAnswers } from '@/lib/api/answers';
import type { Backend, RouteName } from '@/lib/api/backend';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { Clusters } from '@/server/engine/clusters';
import { UnknownBaseline } from '@/server/history/baselines';
import { HistoryError } from '@/server/history/history-error';
import { StoreError } from '@/server/history/protocol';
import { visitOf } from '@/server/http/auth/identity';
import { log, stackOf } from '@/server/platform/log';
import { TaskGroup } from '@/server/platform/tasks';
import { SourceError } from '@/server/sources/source-error';
import { admit, admitToDemo } from './admission';
import { baselineFor } from './baseline-routes';
import { HttpError, unforeseen } from './http-error';
import { readPast, TIMELESS_ROUTES } from './past';
import { commonQuerySchema, parseQuery } from './query';
import { ROUTES } from './routes';
import { whileAdmitted } from './while-admitted';

/** With `perViewer`, each request sees what the cluster allows its identity. Otherwise it sees what the server sees. */
export type BackendOptions = { perViewer?: boolean };

// Node never aborts the signal of a Request that was garbage collected, so work that holds the signal holds both.
const requestBehind = new WeakMap<AbortSignal, Request>();

/** The one place where a request gets its cluster, its scope and its time. */
export function createBackend(clusters: Clusters, { perViewer = false }: BackendOptions = {}): Backend {
  async function answer(route: RouteName, request: Request): Promise<Response> {
    const identity = perViewer ? visitOf(request).identity : undefined;
    // It reads no cluster, so that a viewer can leave one that is dead or allows them nothing.
    if (route === 'clusters') {
      return Response.json({
        clusters: [...clusters.names],
        default: clusters.defaultName,
        demo: await clusters.demo?.offer(),
      } satisfies JsonAnswers['clusters']);
    }
    const params = new URL(request.url).searchParams;
    const { cluster: name = clusters.defaultName, at } = parseQuery(commonQuerySchema, params);
    const isDemo = name === clusters.demo?.name;
    if (!isDemo && !clusters.names.includes(name)) {
      throw new HttpError(404, 'unknown-cluster', `No cluster is called ${name}. Known: ${clusters.names.join(', ')}.`);
    }
    const cluster = await clusters.open(name);
    const answerWithin = async (scope: Scope): Promise<Response> => {
      const baseline = await baselineFor(cluster, scope, params);
      const isPresent = at === undefined || TIMELESS_ROUTES.has(route);
      if (isPresent) await cluster.engine.settle(scope);
      const moment = isPresent
        ? { db: cluster.engine.read(scope) }
        : await readPast(cluster, scope, at, route, request);
      const db = against(moment.db, baseline);
      const context = { cluster, scope, ...moment, db, baseline, request, params, signal: request.signal };
      const { answer: answerTo, write } = ROUTES[route];
      const respond = (body: unknown): Response =>
        body instanceof Response ? body : Response.json(body, { status: write?.status });
      const body = answerTo(context);
      // An answer about the past is written out before anything can move its graph on.
      return body instanceof Promise ? body.then(respond) : respond(body);
    };
    if (!perViewer) return answerWithin(EVERYTHING);
    if (isDemo) return answerWithin(admitToDemo(identity, route));

    const stay = new TaskGroup(request.signal);
    try {
      const { scope, outdated } = await admit(cluster, identity, stay.signal);
      return whileAdmitted(await answerWithin(scope), outdated, stay.cancel);
    } catch (error) {
      stay.cancel();
      throw error;
    }
  }

  return {
    async respond(route, request) {
      requestBehind.set(request.signal, request);
      const response = await answer(route, request).catch((error: unknown) => {
        const refusal = refusalFor(error, request);
        if (refusal) return Response.json(refusal.body, { status: refusal.status });
        log(`error: ${route} failed: ${stackOf(error)}`);
        return Response.json(unforeseen(error, perViewer).body, { status: 500 });
      });
      response.headers.set('Cache-Control', 'no-store, no-transform');
      return response;
    },
  };
}

/** Undefined for what is a fault in Driftmap. */
function refusalFor(error: unknown, { signal }: Request): HttpError | undefined {
  if (error instanceof HttpError) return error;
  if (signal.aborted && error === signal.reason) return new HttpError(499, 'abandoned', 'The client has gone.');
  if (error instanceof SourceError) {
    return new HttpError(503, 'cluster-unavailable', [error.message, error.problem.fix].filter(Boolean).join(' '));
  }
  if (error instanceof UnknownBaseline) return new HttpError(404, 'unknown-baseline', error.message);
  if (error instanceof HistoryError) {
    return new HttpError(error.code === 'outside-history' ? 404 : 400, error.code, error.message);
  }
  if (!(error instanceof StoreError)) return undefined;
  const [status, code] = error.code === 'pruned' ? [404, 'outside-history'] : [503, 'history-unavailable'];
  return new HttpError(status, code, `History cannot be used: ${error.message}.`);
}
