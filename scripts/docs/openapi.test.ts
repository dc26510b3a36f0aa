import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020';
import { createParser } from 'eventsource-parser';
import { expect, it, onTestFinished } from 'vitest';
import { allFindings } from '@/lib/analysis/posture/all-findings';
import { APP, application, record, RELEASE, settings } from '@/lib/analysis/releases/testing/releases';
import { z } from 'zod';
import { isRecord } from '@/lib/k8s/json';
import { EVERYTHING } from '@/lib/k8s/scope';
import { formatTime } from '@/lib/k8s/text';
import { LENSES } from '@/lib/views/map/map-view';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { Engine } from '@/server/engine/engine';
import { manualSource } from '@/server/engine/testing/manual-source';
import { ask, textOf } from '@/server/engine/viewers/testing/ask';
import { History } from '@/server/history/history';
import { createBackend } from '@/server/http/backend';
import { FLEET_OPERATIONS } from '@/server/http/fleet/operations';
import { ALL_OPERATIONS } from '@/server/http/operation-table';
import { oneCluster } from '@/server/http/testing/in-thread';
import { packageRoot } from '@/server/platform/package-root';
import { DEMO_PAST_MS, openDemo } from '@/server/sources/recording/demo';
import { openApi, OPENAPI_PATH, openApiText, type OpenApi } from './openapi';

const text = readFileSync(OPENAPI_PATH, 'utf8').replaceAll('\r\n', '\n');
const document = JSON.parse(text) as OpenApi;
const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
);

it('is up to date', () => {
  expect(text === openApiText(openApi()), 'docs/openapi.json is out of date: run `npm run docs`').toBe(true);
});

it('is valid OpenAPI 3.1', async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
});

it('has each operation under the path and method that reach it, through the one route on disk', async () => {
  const routes = readdirSync(join(packageRoot, 'app'), { recursive: true, encoding: 'utf8' });
  expect(routes.filter((file) => basename(file).startsWith('route.'))).toEqual([join('api', '[...path]', 'route.ts')]);
  const echoes = ALL_OPERATIONS.map((each) => ({
    ...each,
    input: z.object({}),
    needsObjects: undefined,
    answer: () => [each.name],
  }));
  const clusters = oneCluster(new Engine(manualSource().source), undefined, echoes);
  onTestFinished(() => clusters.close());
  const backend = createBackend(clusters, { operations: echoes });
  for (const { path, method, operationId } of operations.filter((each) => each.path.startsWith('/api/'))) {
    const response = await backend.handle(new Request(`http://localhost${path}`, { method }));
    // The main thread answers the fleet's operations itself, so they cannot be echoed.
    if (FLEET_OPERATIONS.some(({ name }) => name === operationId)) expect(response.status, path).not.toBe(404);
    else {
      expect(await response.json()).toEqual(
        operationId === 'clusters' ? { clusters: ['manual'], default: 'manual' } : [operationId],
      );
    }
  }
});

it('has each of its paths in the manual', () => {
  const page = readFileSync(join(packageRoot, 'docs/http-api.md'), 'utf8');
  expect(Object.keys(document.paths).filter((path) => !page.includes(`${path}\``))).toEqual([]);
});

/** The file allows fields that later releases add. Today's answers must have none that it does not name. */
function closed<T>(schema: T): T {
  return JSON.parse(JSON.stringify(schema), (_, value: unknown) =>
    isRecord(value) && value.type === 'object' ? { additionalProperties: false, ...value } : value,
  ) as T;
}

function eventsIn(stream: string): Record<string, unknown> {
  const events: Record<string, unknown> = {};
  createParser({ onEvent: ({ event = '', data }) => (events[event] = JSON.parse(data) as unknown) }).feed(stream);
  return events;
}

function questions(ids: string[], earlier: string, finding: string): Record<string, string[]> {
  const web = 'apps/Deployment/shop/web';
  const each = ids.map((id) => `id=${id}`);
  const views = screenQuerySchema.shape.view.unwrap().options;
  return {
    'save-baseline': [''],
    baselines: [''],
    clusters: [''],
    fleet: ['wait=30000', 'by=releases&namespace=shop&wait=30000'],
    'fleet-search': ['q=web&wait=30000'],
    'remote-members': [`id=${APP}`],
    namespaces: [''],
    graph: ['', 'namespace=shop&namespace=monitoring'],
    findings: ['includeSystem=true', `baseline=end&at=${earlier}`],
    posture: ['includeSystem=true'],
    reach: ['from=shop/deploy/web&to=shop/svc/cart', 'from=shop/deploy/web&to=shop/sts/postgres&port=5432'],
    object: [...each, `id=${web}&baseline=end`, 'id=core/ConfigMap/shop/recommendations-config'],
    explain: each,
    impact: each,
    preview: [`delete=${web}&drain=core/Node/_/node-1&upgradeTo=1.40`],
    access: each,
    usage: [`id=${web}`],
    containers: [`id=${web}`],
    revisions: [`id=${RELEASE}`, `id=${APP}`],
    controllers: [''],
    search: ['q=web'],
    'who-can': ['verb=get&resource=secrets', 'verb=update&resource=leases', 'verb=get&resource=/metrics'],
    permissions: ['id=core/ServiceAccount/kube-system/deployment-controller'],
    timeline: [''],
    changes: ['limit=500', `reactions=folded&object=${web}&uses=true`],
    'post-mortem': ['incident=1'],
    compare: [`from=${earlier}&limit=500`],
    diff: [`left=at=${earlier}`, 'left=namespace=shop&right=namespace=monitoring,baseline=end'],
    stream: [
      ...views.flatMap((view) => [`view=${view}`, `view=${view}&namespace=shop&selected=${web}`]),
      ...LENSES.map((lens) => `focus=${web}&lens=${lens}`),
      'view=hierarchy&kind=all',
      `view=releases&release=${RELEASE}&selected=${RELEASE}`,
      'namespace=shop&group=release',
      `view=drift&baseline=end&at=${earlier}`,
    ],
    report: ['', 'format=markdown'],
    recording: [`from=${earlier}&to=${earlier}`],
    accept: [''],
    acceptances: [''],
    withdraw: [`finding=${encodeURIComponent(finding)}`],
    adopt: [`id=${web}`],
    'delete-baseline': ['name=end'],
  };
}

const ajv = new Ajv2020({ strict: false, validateFormats: false, inlineRefs: false });
ajv.addSchema({ components: closed(document.components) }, 'file');

function expectFit(schema: unknown, value: unknown, label: string) {
  const validate = ajv.compile(JSON.parse(JSON.stringify(closed(schema)).replaceAll('"#/', '"file#/')) as object);
  expect(validate(value) ? [] : validate.errors, label).toEqual([]);
}

it('describes what the demo answers', async () => {
  const engine = new Engine(await openDemo({ past: Infinity }));
  const history = new History(engine);
  const clusters = oneCluster(engine, history);
  onTestFinished(() => clusters.close());
  await engine.start().firstSync();
  await history.open();
  const backend = createBackend(clusters);
  // The releases that the questions name.
  const chart = [record(1, 'superseded', [settings()]), record(2, 'deployed', [settings({}, { mode: 'b' })])];
  const { graph } = engine.read(EVERYTHING).topology;
  for (const object of [...chart, application()]) graph.apply({ type: 'upsert', object }, engine.source.now());

  await expect.poll(() => ask(backend, undefined, 'post-mortem', 'incident=1').then(({ ok }) => ok)).toBe(true);

  const { topology, now } = engine.read(EVERYTHING);
  const inShop = topology.everythingIn('shop');
  const oneOfEachKind = new Map([...topology.everythingIn(null), ...inShop].map(({ kindKey, id }) => [kindKey, id]));
  const ids = [...oneOfEachKind.values(), 'apps/Deployment/shop/cart', 'core/ConfigMap/shop/feature-flags'];
  const finding = allFindings(engine.read(EVERYTHING), [], { posture: true }).at(-1)!.id;
  const asked = questions(ids, formatTime(now - DEMO_PAST_MS)!, finding);
  const routes = operations.filter(({ path }) => path.startsWith('/api/'));
  // A recording has no logs, the first cluster is always watched, and this story is over, so these can only refuse.
  const refusing = ['logs', 'unwatch', 'playback'];
  // An operation without questions is asked with no parameters.
  for (const { operationId } of routes) if (!refusing.includes(operationId)) asked[operationId] ??= [''];
  expect([...Object.keys(asked), ...refusing].sort()).toEqual(routes.map(({ operationId }) => operationId).sort());

  for (const [name, queries] of Object.entries(asked)) {
    const { responses, parameters = [], requestBody } = routes.find(({ operationId }) => operationId === name)!;
    for (const query of queries) {
      const label = `${name}?${query}`;
      expect(
        parameters.map((each) => each.name),
        label,
      ).toEqual(expect.arrayContaining([...new URLSearchParams(query).keys()]));
      const body =
        requestBody &&
        (name === 'preview'
          ? { manifests: JSON.stringify(settings({}, { a: 'b' })) }
          : name === 'accept'
            ? { finding, reason: 'Known' }
            : { name: 'end' });
      if (requestBody) expectFit(requestBody.content['application/json']?.schema, body, label);
      const response = await ask(backend, undefined, name, query, body);
      const [mediaType = ''] = response.headers.get('Content-Type')!.split(';');
      const content = responses[response.status]?.content[mediaType];
      const answer = await textOf(response);
      expect(content, `${label} gave ${response.status} ${answer.slice(0, 200)}`).toBeDefined();
      if (mediaType === 'application/json') expectFit(content?.schema, JSON.parse(answer), label);
      // A stream that is left at once has had no delta.
      if (content?.['x-events']) expectFit(content['x-events'], { delta: [], ...eventsIn(answer) }, label);
    }
  }

  const refusal = await ask(backend, undefined, 'logs', `id=${oneOfEachKind.get('core/Pod')}`);
  const { responses } = routes.find(({ operationId }) => operationId === 'logs')!;
  expect(refusal.status).toBe(404);
  expectFit(responses.default?.content['application/json']?.schema, await refusal.json(), 'logs');
});
