import type { z } from 'zod';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, isObjectId, parseId } from '@/lib/k8s/identity';
import type { SourceInfo } from '@/lib/k8s/source-info';
import { isListing, whyIncomplete, whyNothingRead } from '@/lib/views/completeness';
import type { PastStatus } from '@/lib/views/timeline/timeline';
import type { EventAnswers, JsonAnswers } from './answers';
import { HttpError } from './http-error';
import { parseQuery } from './input';
import type { TenantCheck } from './tenant-check';

export type OperationContext = {
  /** The cluster within the viewer's scope. It is valid only until the operation first awaits. */
  db: ClusterView;
  source: SourceInfo;
  /** Set when `db` shows a past time. */
  past?: PastStatus;
  /** Runs costly steps without blocking the thread, and then answers from a fresh `db`. */
  inSlices<T>(steps: Iterable<(db: ClusterView) => void>, answer: (db: ClusterView) => T): T | Promise<T>;
};

/** One API operation. It is served at `GET /api/v1/NAME`, unless `write` gives another method and path. */
export type Operation<Context = OperationContext, Input extends z.ZodObject = z.ZodObject, Answer = object> = {
  name: string;
  summary: string;
  /** The parameters, besides `cluster` and `at`. */
  input: Input;
  /**
   * Which namespaces to load from history for `at=`; undefined means all. The default is `namespacesNamed`. 'none'
   * means that the operation takes no `at`, because it has its own time parameters or needs none.
   */
  history?: 'none' | ((params: URLSearchParams) => string[] | undefined);
  /**
   * An empty answer would look like an empty cluster. So the operation is refused until some objects are listed, and
   * marked `incomplete` until all are.
   */
  needsObjects?: true;
  /**
   * Pages poll this operation. Until the first sync is done it gets only states and counts, so that it does not slow
   * the sync.
   */
  isPolled?: true;
  tenantCheck: TenantCheck;
  write?: { method: 'post' | 'delete'; path: string; status: number; body?: z.ZodType };
  /** Whether the cluster's worker is replaced by a fresh one after this request has succeeded. */
  restartsWorker?(params: URLSearchParams): boolean;
  /** The media types of an answer that is a file. */
  downloads?: string[];
  /** JSON, or a Response for a stream or a download. */
  answer(context: Context, input: z.output<Input>): Answer | Promise<Answer>;
};

export type AnswerOf<Name> = Name extends keyof JsonAnswers
  ? JsonAnswers[Name]
  : Name extends keyof EventAnswers
    ? Response
    : object;

/** Infers the input's type, and checks the answer against its published type. */
export function operation<Name extends string, Input extends z.ZodObject, Answer extends AnswerOf<Name>>(
  definition: Operation<OperationContext, Input, Answer> & { name: Name },
): Operation<OperationContext, Input, Answer> {
  return definition;
}

export function routeOf({ name, write }: Pick<Operation, 'name' | 'write'>): { method: string; path: string } {
  return { method: write?.method ?? 'get', path: `/api/v1/${write?.path ?? name}` };
}

/**
 * Validates the input and answers. It never awaits for a past time, since the next request may rewind the same graph.
 */
export function runOperation<Context extends OperationContext>(
  definition: Operation<Context>,
  context: Context,
  params: URLSearchParams,
): object | Promise<object> {
  const answer = (): object | Promise<object> => definition.answer(context, parseQuery(definition.input, params));
  return definition.needsObjects && !context.past ? withCompleteness(context.db, answer) : answer();
}

async function withCompleteness(db: ClusterView, answer: () => object | Promise<object>): Promise<object> {
  const problem = whyNothingRead(db);
  if (problem) {
    throw new HttpError(503, problem.isPending ? 'not-ready' : 'cluster-unavailable', problem.message, problem.fix);
  }
  const [incomplete, isPending] = [whyIncomplete(db), isListing(db)];
  try {
    const body = await answer();
    return incomplete === undefined || body instanceof Response ? body : { ...body, incomplete };
  } catch (error) {
    if (!isPending || !(error instanceof HttpError) || error.code !== 'unknown-object') throw error;
    throw new HttpError(503, 'not-ready', 'The cluster is still being listed, and that object has not been seen yet.');
  }
}

/**
 * The namespaces in a request's parameters and object ids. If there are none, the request is about all of them, unless
 * `mayBeNone`.
 */
export function namespacesNamed(params: URLSearchParams, mayBeNone = false): string[] | undefined {
  const namespacesOf = (name: string): string[] =>
    params.getAll(name).flatMap((id) => (isObjectId(id) ? (parseId(id).namespace ?? CLUSTER_SCOPE) : []));
  const named = [...params.getAll('namespace').filter(Boolean), ...namespacesOf('id'), ...namespacesOf('focus')];
  return named.length === 0 && !mayBeNone ? undefined : [...named, ...namespacesOf('selected')];
}
