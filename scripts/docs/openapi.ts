// docs/openapi.json. Queries and bodies come from the operations' zod schemas, and answers from their types.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Definition } from 'ts-json-schema-generator';
import { z } from 'zod';
import { CLUSTERS } from '@/lib/api/clusters';
import { commonQuerySchema } from '@/lib/api/input';
import { routeOf } from '@/lib/api/operation';
import { reachable } from '@/lib/k8s/collections';
import { compareText } from '@/lib/k8s/text';
import manifest from '@/package.json' with { type: 'json' };
import { FLEET_OPERATIONS } from '@/server/http/fleet/operations';
import { ALL_OPERATIONS, type OperationTable } from '@/server/http/operation-table';
import { packageRoot } from '@/server/platform/package-root';
import { answerFiles, answerSchemas, SCHEMAS } from './answer-schemas';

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

/** `files` export the types of the operations' answers. */
export function openApi(operations: OperationTable = ALL_OPERATIONS, files = answerFiles()): OpenApi {
  const { EventAnswers, ...schemas } = answerSchemas(files);
  const answers = Object.fromEntries(
    Object.entries(schemas).flatMap(([name, { properties = {} }]) =>
      name.endsWith('Answers') ? Object.entries(properties) : [],
    ),
  );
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
    [routeOf(CLUSTERS).path]: { get: operation(CLUSTERS.name, CLUSTERS.summary, contentOf(CLUSTERS.name)) },
  };
  for (const { name, summary, input, history, write, downloads } of [...operations, ...FLEET_OPERATIONS]) {
    const { method, path } = routeOf({ name, write });
    const common = history === 'none' ? commonQuerySchema.omit({ at: true }) : commonQuerySchema;
    (paths[path] ??= {})[method] = {
      ...operation(name, summary, contentOf(name, downloads), write?.status),
      parameters: [input, common].flatMap(parametersOf),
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
    paths: inPublishedOrder(paths),
    components: {
      schemas: usedBy(paths, schemas),
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'With `--auth token`.' } },
    },
  };
}

export function openApiText(document: OpenApi): string {
  return `${JSON.stringify(document, null, 2)}\n`;
}

/** A path keeps its place in the file wherever its operation is listed, and new paths go last. */
function inPublishedOrder(paths: OpenApi['paths']): OpenApi['paths'] {
  const published = Object.entries((JSON.parse(readFileSync(OPENAPI_PATH, 'utf8')) as OpenApi).paths);
  return { ...Object.fromEntries(published.filter(([path]) => path in paths)), ...paths };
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
