import type { z } from 'zod';
import type { Baseline } from '@/lib/analysis/drift/baselines/baseline';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { JsonAnswers } from '@/lib/api/answers';
import type { RouteName } from '@/lib/api/backend';
import type { Scope } from '@/lib/k8s/scope';
import type { PastStatus } from '@/lib/views/timeline/timeline';
import type { OpenCluster } from '@/server/engine/clusters';
import { parseQuery } from './query';

export type RouteContext = {
  cluster: OpenCluster;
  scope: Scope;
  db: ClusterView;
  /** Set when `reading` is of a past time. It then holds only until the route first waits for something. */
  past?: PastStatus;
  /** Set when `reading` has drift from a baseline. */
  baseline?: Baseline;
  request: Request;
  params: URLSearchParams;
  signal: AbortSignal;
};

/** What the OpenAPI file says of a route, apart from the shape of its answer. */
export type RouteDescription = {
  summary: string;
  /** Its own parameters, beside `cluster` and `at`. */
  query: z.ZodObject;
  /** For a route that is no GET of its own name. */
  write?: { method: 'post' | 'delete'; path: RouteName; status: number; body?: z.ZodType };
  /** The media types of an answer that is a file. */
  downloads?: string[];
};

export type Route<Answer> = RouteDescription & { answer: (context: RouteContext) => Answer | Promise<Answer> };

/** A stream or a download makes its own Response. */
export type AnswerOf<Name extends RouteName> =
  Name extends Exclude<keyof JsonAnswers, 'graph'> ? JsonAnswers[Name] : Response;

/** The schema that describes the query is the one that checks it. */
export function route<Query extends z.ZodObject, Answer>(
  definition: RouteDescription & {
    query: Query;
    answer(context: RouteContext, query: z.output<Query>): Answer | Promise<Answer>;
  },
): Route<Answer> {
  return {
    ...definition,
    answer: (context) => definition.answer(context, parseQuery(definition.query, context.params)),
  };
}
