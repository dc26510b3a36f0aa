import * as z from 'zod';
import { against } from '@/lib/analysis/drift/baselines/against';
import type { JsonAnswers } from '@/lib/api/answers';
import { HttpError } from '@/lib/api/http-error';
import { runOperation, type Operation } from '@/lib/api/operation';
import type { Tenant } from '@/lib/api/tenant-check';
import { unique } from '@/lib/k8s/collections';
import { isObjectId } from '@/lib/k8s/identity';
import { ALL_OPERATIONS } from '@/server/http/operation-table';
import type { RouteContext } from '@/server/http/route';
import { isPlain, replyText, type Reply } from './reply';
import { blindSpots, sourceSentence } from './sight';

const LONGEST_LINK = 400;

type Definition<Shape extends z.ZodRawShape> = {
  name: string;
  title: string;
  /** This is all that an assistant has to decide when to call the tool. */
  description: string;
  /** The arguments, besides `offset` and `cluster`. `at` and `baseline` mean what they do for any operation. */
  input: Shape;
  /** The calls with which a test looks for this tenant's names in another's answers. */
  tenantCalls(tenant: Tenant, since: string): z.input<z.ZodObject<Shape>>[];
  /** Blind spots that can only be found by reading history. Not called for a past time. */
  unseen?(context: RouteContext, input: z.output<z.ZodObject<Shape>>): Promise<string[]>;
  answer(context: RouteContext, input: z.output<z.ZodObject<Shape>> & { offset?: number }): Reply | Promise<Reply>;
};

/** `page` is a path on the dashboard. */
export type ToolAnswer = { text: string; page?: string };

export type Tool = Pick<Definition<z.ZodRawShape>, 'name' | 'title' | 'description'> & {
  input: z.ZodObject;
  tenantCalls(tenant: Tenant, since: string): Record<string, unknown>[];
  /** Runs in the cluster's worker, with the arguments as its body. It has no route. */
  operation: Operation<RouteContext>;
};

const offset = z.int().min(0).max(1e6).optional().describe('Where the page begins, as the last answer gave it.');

/** Defines an MCP tool as an operation that answers in text, so that RBAC scope, `at` and `baseline` apply as usual. */
export function tool<Shape extends z.ZodRawShape>(definition: Definition<Shape>): Tool {
  const { name, title, description } = definition;
  // Strict, since a misspelt filter that is ignored gives a wrong answer.
  const input = z.strictObject({ ...definition.input, offset });
  type Given = Parameters<typeof definition.answer>[1];
  const answer = (context: RouteContext): ToolAnswer | Promise<ToolAnswer> => {
    const given = input.parse(context.body) as Given;
    if (definition.unseen === undefined || context.past) return answerWith(context, given, []);
    return definition.unseen(context, given).then((unseen) => {
      const db = against(context.cluster.engine.read(context.scope), context.baseline);
      return answerWith({ ...context, db }, given, unseen);
    });
  };
  const answerWith = (context: RouteContext, given: Given, unseen: string[]): ToolAnswer | Promise<ToolAnswer> => {
    const [source, hidden] = [sourceSentence(context), [...blindSpots(context), ...unseen]];
    const finish = (reply: Reply): ToolAnswer => ({
      text: replyText({ ...reply, unseen: unique([...(reply.unseen ?? []), ...hidden]) }, source, given.offset),
      page: linkOf(reply, context),
    });
    // Items are rendered lazily from `db`, which is invalid after an await, so a synchronous reply is not awaited.
    const reply = definition.answer(context, given);
    return reply instanceof Promise ? reply.then(finish) : finish(reply);
  };
  return {
    ...{ name, title, description, input },
    tenantCalls: (tenant, since) => definition.tenantCalls(tenant, since),
    operation: {
      name: `tool:${name}`,
      summary: description,
      input: z.object({}),
      needsObjects: true,
      tenantCheck: { queries: () => [], nameless: 'It is checked through `tenantCalls`.' },
      answer,
    },
  };
}

type Query = NonNullable<Reply['page']>['params'];

/** Answers an operation of the HTTP API within the tool's own scope. `context.db` is stale afterwards. */
export async function ask<Name extends keyof JsonAnswers>(
  context: RouteContext,
  name: Name,
  query: Query,
  body?: object,
): Promise<JsonAnswers[Name]> {
  const operation = ALL_OPERATIONS.find((each) => each.name === name);
  if (operation === undefined) throw new HttpError(500, 'internal', `No operation is called ${name}.`);
  const params = paramsOf(query);
  return (await runOperation(operation, { ...context, params, body }, params)) as JsonAnswers[Name];
}

function paramsOf(query: Query = {}): URLSearchParams {
  const pairs = Object.entries(query).flatMap(([name, value = []]) => [value].flat().map((each) => [name, each]));
  return new URLSearchParams(pairs);
}

function linkOf({ page }: Reply, { source, params }: RouteContext): string | undefined {
  if (page === undefined) return undefined;
  const ids = Object.values(page.params ?? {}).flatMap((values = []) => [values].flat().filter(isObjectId));
  if (!ids.every(isPlain)) return undefined;
  const cluster = source.type === 'cluster' ? source.name : (params.get('cluster') ?? undefined);
  const query = paramsOf({ ...page.params, at: params.get('at') ?? undefined, cluster }).toString();
  const link = query === '' ? page.path : `${page.path}?${query.replaceAll('%2F', '/')}`;
  return link.length <= LONGEST_LINK ? link : undefined;
}
