// docs/openapi.json. Queries and bodies come from the routes' zod schemas, and answers from their types.
import { join } from 'node:path';
import type { Definition } from 'ts-json-schema-generator';
import { z } from 'zod';
import type { RouteName } from '@/lib/api/backend';
import { reachable } from '@/lib/k8s/collections';
import { compareText } from '@/lib/k8s/text';
import manifest from '@/package.json' with { type: 'json' };
import { TIMELESS_ROUTES } from '@/server/http/past';
import { commonQuerySchema } from '@/server/http/query';
import type { RouteDescription } from '@/server/http/route';
import { ROUTES } from '@/server/http/routes';
import { packageRoot } from '@/server/platform/package-root';
import { answerSchemas, SCHEMAS } from './answer-schemas';

export const OPENAPI_PATH = join(packageRoot, 'docs/openapi.json');

/** `x-events` leads to the data of each server-sent event, for which OpenAPI 3.1 has no word. */
type Content = Record<string, { schema?: unknown; 'x-events'?: unknown }>;
export type Operation = {
  operationId: string;
  summary: string;
  parameters?: { name: string; in: 'query'; description?: string; required: boolean; schema: unknown }[];
  requestBody?: { required: true; content: Content };
  responses: Record<string, { description: string; content: Content }>;
  security?: [];
};
export type OpenApi = Record<string, unknown> & {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Definition>; securitySchemes: object };
};

const json = (schema: unknown): Content => ({ 'application/json': { schema } });
const REFUSAL = { description: 'A refusal', content: json({ $ref: `${SCHEMAS}ErrorBody` }) };

export function openApi(): OpenApi {
  const { JsonAnswers, EventAnswers, ...schemas } = answerSchemas();
  const answers = JsonAnswers?.properties ?? {};
  const probe = { $ref: `${SCHEMAS}ProbeAnswer` };
  const contentOf = (name: string, downloads: readonly string[] = []): Content => {
    if (name in answers) return json(answers[name]);
    const events = EventAnswers?.properties?.[name];
    if (events) return { 'text/event-stream': { schema: { type: 'string' }, 'x-events': events } };
    return Object.fromEntries(downloads.map((mediaType) => [mediaType, {}]));
  };

  const paths: OpenApi['paths'] = {
    '/healthz': { get: { ...operation('healthz', 'Whether the process is alive', json(probe)), security: [] } },
    '/readyz': { get: { ...operation('readyz', 'Whether the first sync is done', json(probe)), security: [] } },
    '/metrics': { get: operation('metrics', 'Totals for Prometheus', { 'text/plain': {} }) },
    '/api/v1/clusters': { get: operation('clusters', 'The contexts on offer', contentOf('clusters')) },
  };
  for (const [name, { summary, query, write, downloads }] of Object.entries<RouteDescription>(ROUTES)) {
    const common = TIMELESS_ROUTES.has(name as RouteName) ? commonQuerySchema.omit({ at: true }) : commonQuerySchema;
    (paths[`/api/v1/${write?.path ?? name}`] ??= {})[write?.method ?? 'get'] = {
      ...operation(name, summary, contentOf(name, downloads), write?.status),
      parameters: [query, common].flatMap(parametersOf),
      ...(write?.body && { requestBody: { required: true, content: json(jsonSchemaOf(write.body, 'input')) } }),
    };
  }

  return {
    openapi: '3.1.0',
    info: {
      title: 'Driftmap',
      version: manifest.version,
      description: 'Made by `npm run docs`. docs/http-api.md explains ids, times, errors and the stream.',
      license: { name: manifest.license, identifier: manifest.license },
    },
    servers: [{ url: 'http://127.0.0.1:4380' }],
    security: [{}, { token: [] }],
    paths,
    components: {
      schemas: usedBy(paths, schemas),
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'With `--auth token`.' } },
    },
  };
}

export function openApiText(document: OpenApi): string {
  return `${JSON.stringify(document, null, 2)}\n`;
}

/** The generator also names the types that it has merged into others. */
function usedBy(paths: OpenApi['paths'], schemas: Record<string, Definition>): Record<string, Definition> {
  const namesIn = (part: unknown): string[] => JSON.stringify(part).match(new RegExp(`(?<=${SCHEMAS})\\w+`, 'g')) ?? [];
  const used = reachable(namesIn(paths), (name) => namesIn(schemas[name]));
  return Object.fromEntries(
    Object.entries(schemas)
      .filter(([name]) => used.has(name))
      .sort(([a], [b]) => compareText(a, b)),
  );
}

function operation(operationId: string, summary: string, content: Content, status = 200): Operation {
  return { operationId, summary, responses: { [status]: { description: 'The answer', content }, default: REFUSAL } };
}

/** A URL holds only text, so a parameter is described by what it is read as. */
function parametersOf(query: z.ZodObject): NonNullable<Operation['parameters']> {
  return Object.entries<z.ZodType>(query.shape).map(([name, field]) => {
    const { description, ...schema } = jsonSchemaOf(field, 'output');
    return { name, in: 'query', description, required: !field.safeParse(undefined).success, schema };
  });
}

function jsonSchemaOf(type: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.JSONSchema {
  const { $schema, ...schema } = z.toJSONSchema(type, { io, unrepresentable: 'any' });
  return schema;
}
