import * as z from 'zod';
import { objectIdSchema } from '@/lib/views/screen-query';
import { timeSchema } from '@/lib/views/timeline/query';
import { HttpError } from './http-error';

/** Validates a URL's query. An empty parameter is an absent one, and only one that is a list may repeat. */
export function parseQuery<Query extends z.ZodObject>(schema: Query, params: URLSearchParams): z.output<Query> {
  const values = Object.entries<unknown>(schema.shape).flatMap(([key, field]): [string, string | string[]][] => {
    const given = params.getAll(key).filter((value) => value !== '');
    if (field instanceof z.ZodDefault && field.unwrap() instanceof z.ZodArray) return [[key, given]];
    if (given.length > 1) throw new HttpError(400, 'bad-query', `The parameter "${key}" may be given only once.`);
    return given.map((value) => [key, value]);
  });
  const result = schema.safeParse(Object.fromEntries(values), { error: faultOf });
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `The parameter "${path.join('.')}" ${message}.`);
  throw new HttpError(400, 'bad-query', faults.join(' '));
}

/** Plain wording for zod's issues, since pages show these to people. A schema's own message takes precedence. */
function faultOf(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'is required';
  switch (issue.code) {
    case 'invalid_value':
      return `must be one of ${issue.values.map(String).join(', ')}`;
    case 'too_small':
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}${issue.origin === 'string' ? ' characters long' : ''}`;
    default:
      return issue.expected === 'number' || issue.expected === 'int' ? 'must be a whole number' : 'is not valid';
  }
}

export function inOrder<Query extends { from?: number; to?: number }>(query: Query): Query {
  if ((query.from ?? 0) <= (query.to ?? Infinity)) return query;
  throw new HttpError(400, 'bad-query', 'The parameter "from" must not be later than "to".');
}

export const commonQuerySchema = z.object({
  cluster: z.string().optional().describe('A kubeconfig context. The default is the one that Driftmap started on.'),
  at: timeSchema.optional().describe('Answers as of this moment in history.'),
});

export const baselineQuerySchema = z.object({
  baseline: z.string().optional().describe('Measures drift from this baseline, in place of all declarations.'),
});

export const namespacesQuerySchema = z.object({
  namespace: z.array(z.string()).default([]).describe('Only these namespaces.'),
});

export const objectQuerySchema = z.object({
  id: objectIdSchema.describe('group/Kind/namespace/name, such as apps/Deployment/shop/web or core/Node/_/node-1.'),
});
