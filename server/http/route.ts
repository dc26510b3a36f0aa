import type { z } from 'zod';
import type { Baseline } from '@/lib/analysis/drift/baselines/baseline';
import type { AnswerOf, Operation, OperationContext } from '@/lib/api/operation';
import type { Scope } from '@/lib/k8s/scope';
import type { OperationCall } from '@/server/engine/clusters';
import type { OpenCluster } from '@/server/engine/open-cluster';

/** The context of an operation that does I/O. */
export type RouteContext = OperationContext &
  Pick<OperationCall, 'viewer' | 'user'> & {
    cluster: OpenCluster;
    scope: Scope;
    /** Set when `db` measures drift from a baseline. */
    baseline?: Baseline;
    params: URLSearchParams;
    /** The request's JSON, if it has any. */
    body?: unknown;
    /** Another cluster's part of the answer, as JSON. */
    relayed?: string;
    /** Aborts when the client disconnects. */
    signal: AbortSignal;
  };

/** Like `operation`, for an operation that does I/O. */
export function serverOperation<Name extends string, Input extends z.ZodObject>(
  definition: Operation<RouteContext, Input, AnswerOf<Name> | Response> & { name: Name },
): Operation<RouteContext> {
  return definition;
}
