import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { GET } from '@/app/api/[...path]/route';
import { BACKEND, type BackendHost } from '@/lib/api/backend';
import { Engine } from '@/server/engine/engine';
import { manualSource } from '@/server/engine/testing/manual-source';
import { configMap } from '@/server/history/testing/watched';
import { createBackend } from '@/server/http/backend';
import { listen } from '@/server/http/http-server';
import { ALL_OPERATIONS } from '@/server/http/operation-table';
import { oneCluster } from '@/server/http/testing/in-thread';
import { answerFiles } from './answer-schemas';
import { openApi } from './openapi';
import { countOperation } from './testing/toy-operation';

const operations = [...ALL_OPERATIONS, countOperation];

it('serves an operation that was only added to the table', async () => {
  const { source, emit } = manualSource();
  const clusters = oneCluster(new Engine(source), undefined, operations);
  onTestFinished(() => clusters.close());
  (globalThis as BackendHost)[BACKEND] = createBackend(clusters, { operations });
  onTestFinished(() => void Reflect.deleteProperty(globalThis, BACKEND));
  const server = await listen({
    ...{ host: '127.0.0.1', port: 0, dev: false, isReady: () => true },
    async handle({ url = '' }, response) {
      const answer = await GET(new Request(`http://localhost${url}`));
      response.writeHead(answer.status).end(await answer.text());
    },
  });
  onTestFinished(() => server.close());
  const get = async (path: string): Promise<unknown> => (await fetch(`${server.url}/api/v1/${path}`)).json();

  expect(await get('count?namespace=shop')).toHaveProperty('error.code', 'not-ready');
  for (const name of ['a', 'b']) emit({ type: 'upsert', object: configMap(name, {}) });
  emit({ type: 'connection', connection: { status: 'connected' } });
  expect(await get('count?namespace=shop')).toEqual({ objects: 2 });
  expect(await get('count')).toHaveProperty('error.message', 'The parameter "namespace" is required.');
  expect(await get('counts')).toHaveProperty('error.code', 'unknown-route');
});

it('describes it in the OpenAPI document', () => {
  const { paths } = openApi(operations, [...answerFiles(), join(import.meta.dirname, 'testing/toy-operation.ts')]);
  expect(paths['/api/v1/count']?.get).toMatchObject({
    operationId: 'count',
    summary: 'How many objects a namespace holds',
    parameters: [{ name: 'namespace', required: true }, { name: 'cluster' }, { name: 'at' }],
    responses: {
      200: { content: { 'application/json': { schema: { properties: { objects: { type: 'number' } } } } } },
    },
  });
});
