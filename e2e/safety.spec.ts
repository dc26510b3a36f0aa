import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Finding, Node } from '@/lib/k8s/wire';
import { runCli } from '@/server/cli/testing/run-cli';
import { card, expect, inspector, test } from './fixtures';

const MARKER = 'marker-7f3a9c-never-shown';
const SECRET = 'core/Secret/vault/credentials';
const { paths: documented } = JSON.parse(readFileSync('docs/openapi.json', 'utf8')) as { paths: object };
const ROUTES = Object.keys(documented).flatMap((path) => /^\/api\/v1\/(.*)/.exec(path)?.[1] ?? []);

/** The marker, and its base64 at each of the three offsets that it can have inside longer text. */
const FORMS = [
  MARKER,
  ...[0, 1, 2].map((skip) => Buffer.from(MARKER.slice(skip, skip + 21)).toString('base64')),
  'driftmap-digest',
];

function manifests(value: string) {
  return `
apiVersion: v1
kind: Namespace
metadata: { name: vault }
---
apiVersion: v1
kind: Secret
metadata: { name: credentials, namespace: vault }
stringData: { password: ${value} }
data: { token: ${Buffer.from(value).toString('base64')} }
`;
}

function filesUnder(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile());
}

test("a Secret's value is in no response, log or file", async ({ page, lab, dashboard }) => {
  const streamed: string[] = [];
  const stopping = new AbortController();
  const { body } = await fetch(`${dashboard.url}/api/v1/stream?namespace=vault&lens=configuration&selected=${SECRET}`, {
    signal: stopping.signal,
  });
  const sink = new WritableStream<string>({ write: (chunk) => void streamed.push(chunk) });
  const streaming = body!
    .pipeThrough(new TextDecoderStream())
    .pipeTo(sink)
    .catch(() => undefined);

  await lab.apply(manifests(MARKER));
  await page.goto(`/map?namespace=vault&lens=configuration`);
  await card(page, SECRET).click();
  await inspector(page).getByRole('tab', { name: 'YAML' }).click();
  await expect(inspector(page)).toContainText('password: "(redacted)"');

  await lab.apply(manifests(`${MARKER}-rotated`));
  await lab.kubectl(['patch', 'secret', '-n', 'vault', 'credentials', '-p', `{"stringData":{"extra":"${MARKER}"}}`]);
  await expect(inspector(page)).toContainText('extra: "(redacted)"');
  await expect.poll(() => streamed.join('')).toContain('extra');
  stopping.abort();
  await streaming;

  const raw = await lab.kubectl(['get', 'secret', '-n', 'vault', 'credentials', '-o', 'yaml']);
  expect(raw, 'the search must be able to find it').toContain(MARKER);
  const routes = ROUTES.filter((route) => route !== 'stream');
  const source = ['--kubeconfig', lab.kubeconfigFor('driftmap'), '-n', 'vault'];
  const places: Record<string, string> = {
    stream: streamed.join(''),
    page: await page.content(),
    log: dashboard.output(),
    graph: JSON.stringify(await runCli(['graph', ...source])),
    check: JSON.stringify(await runCli(['check', '-o', 'json', '--fail-on', 'info', ...source])),
  };
  for (const route of routes) {
    places[route] = await (await fetch(`${dashboard.url}/api/v1/${route}?id=${SECRET}&q=credentials`)).text();
  }
  for (const file of filesUnder(dashboard.dataDir)) places[file] = readFileSync(file, 'latin1');
  expect(places.object).toContain('password');
  expect(places.graph).toContain(SECRET);
  for (const [place, text] of Object.entries(places)) {
    expect(
      FORMS.filter((form) => text.includes(form)),
      place,
    ).toEqual([]);
  }
  await lab.kubectl(['delete', 'namespace', 'vault', '--wait=false']);
});

const TOKEN = `ghp_${MARKER.replaceAll('-', '0')}`;

const CARELESS = `
apiVersion: v1
kind: Namespace
metadata: { name: careless }
---
apiVersion: v1
kind: Service
metadata: { name: db, namespace: careless }
spec: { ports: [{ port: 5432 }] }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: settings, namespace: careless, annotations: { example.com/api-token: ${MARKER} } }
data: { app.ini: "[db]\\nhost = db\\npassword = ${MARKER}" }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: app, namespace: careless }
spec:
  selector: { matchLabels: { app: app } }
  template:
    metadata: { labels: { app: app } }
    spec:
      containers:
        - name: app
          # The lab's containers log the name of their image.
          image: registry.example.com/app:${TOKEN}
          args: [--token, ${MARKER}]
          env:
            - { name: DB_PASSWORD, value: ${MARKER} }
            - { name: DB_URL, value: "postgres://app:${MARKER}@db:5432/shop" }
---
apiVersion: v1
kind: Event
metadata: { name: refused, namespace: careless }
involvedObject: { apiVersion: apps/v1, kind: Deployment, namespace: careless, name: app }
type: Warning
message: cannot reach amqp://app:${MARKER}@queue
`;

test('a credential outside a Secret is in no output, and its change still shows', async ({ lab, dashboard }) => {
  const [app, password] = [
    'apps/Deployment/careless/app',
    'spec.template.spec.containers[name=app].env[name=DB_PASSWORD].value',
  ];
  const textOf = async (path: string) => (await fetch(`${dashboard.url}/api/v1/${path}`)).text();
  const findings = async () =>
    (await dashboard.json<{ findings: Finding[] }>('/api/v1/findings?namespace=careless')).findings;
  await lab.apply(CARELESS);
  await lab.kubectl(['rollout', 'status', '-n', 'careless', 'deployment/app']);
  await expect
    .poll(findings)
    .toContainEqual(expect.objectContaining({ rule: 'plain-text-credential', object: app, field: password }));
  expect((await findings()).filter(({ rule }) => rule === 'drift')).toEqual([]);
  const pod = await lab.kubectl(['get', 'pods', '-n', 'careless', '-o', 'jsonpath={.items[0].metadata.name}']);
  const following = new AbortController();
  const log = await fetch(`${dashboard.url}/api/v1/logs?id=core/Pod/careless/${pod}`, { signal: following.signal });
  let logged = '';
  for await (const chunk of log.body!.pipeThrough(new TextDecoderStream()) as unknown as AsyncIterable<string>) {
    if ((logged += chunk).includes('configuration loaded')) break;
  }
  following.abort();

  const edits = [`DB_PASSWORD=${MARKER}-rotated`, `DB_URL=postgres://app:${MARKER}@db:5432/other`];
  await lab.kubectl(['set', 'env', '-n', 'careless', 'deployment/app', ...edits]);
  await expect.poll(findings).toContainEqual(expect.objectContaining({ rule: 'drift', object: app, field: password }));
  expect(await findings()).toContainEqual(
    expect.objectContaining({
      declared: 'postgres://app:(redacted)@db:5432/shop',
      live: 'postgres://app:(redacted)@db:5432/other',
    }),
  );
  await expect.poll(() => textOf(`changes?object=${app}`)).toContain(JSON.stringify(password));

  const source = ['--kubeconfig', lab.kubeconfigFor('driftmap'), '-n', 'careless'];
  const places: Record<string, string> = { logs: logged, stderr: dashboard.output() };
  for (const command of ['check', 'check -o sarif', 'check -o json', 'report', 'graph']) {
    places[command] = JSON.stringify(await runCli([...command.split(' '), ...source]));
  }
  for (const id of [app, `core/Pod/careless/${pod}`, 'core/ConfigMap/careless/settings']) {
    for (const route of ROUTES.filter((each) => !['stream', 'logs', 'recording'].includes(each))) {
      places[`${route} ${id}`] = await textOf(`${route}?id=${id}&namespace=careless&q=app`);
    }
  }
  const recording = await (await fetch(`${dashboard.url}/api/v1/recording`)).arrayBuffer();
  places.recording = gunzipSync(recording).toString().replaceAll('driftmap-digest', '');
  expect(logged).toContain('image=registry.example.com/app:(redacted)');
  expect(places[`object ${app}`]).toContain('cannot reach amqp://app:(redacted)@queue');
  expect(places[`object ${app}`], 'the call is still inferred').toContain('core/Service/careless/db');
  expect(places.recording).toContain('host = db');
  for (const [place, text] of Object.entries(places)) {
    expect(
      [...FORMS, TOKEN].filter((form) => text.includes(form)),
      place,
    ).toEqual([]);
  }
  await lab.kubectl(['delete', 'namespace', 'careless', '--wait=false']);
});

test('the graph route and the graph command give the same', async ({ lab, dashboard }) => {
  const source = ['--kubeconfig', lab.kubeconfigFor('driftmap'), '-n', 'ingress-nginx'];
  const own = (nodes: Node[]) => nodes.filter(({ namespace }) => namespace === 'ingress-nginx');
  await expect(async () => {
    const printed = JSON.parse((await runCli(['graph', ...source])).stdout) as { nodes: Node[] };
    const served = await dashboard.json<{ nodes: Node[] }>('/api/v1/graph?namespace=ingress-nginx');
    expect(own(served.nodes).length).toBeGreaterThan(5);
    expect(own(printed.nodes)).toEqual(own(served.nodes));
  }).toPass();
});

// Specs run in the order of their names, so by now the log covers most of what the dashboard can do.
test("the lab's audit log shows no write by Driftmap", async ({ page, lab }) => {
  await page.goto('/map?focus=apps/Deployment/shop/web&selected=apps/Deployment/shop/web');
  await expect(inspector(page)).toContainText('3/3 ready');
  type Entry = { verb: string; user: { username: string }; objectRef?: { resource: string } };
  const lines = readFileSync(lab.auditLog, 'utf8').split('\n').slice(0, -1);
  const entries = lines.map((line) => JSON.parse(line) as Entry);
  const verbsOf = (name: string) =>
    new Set(
      entries
        .filter(({ user, objectRef }) => user.username === name && !objectRef?.resource.endsWith('reviews'))
        .map(({ verb }) => verb),
    );
  expect(verbsOf('admin'), 'the log must be able to show a write').toContain('create');
  expect([...verbsOf('driftmap')].sort()).toEqual(['get', 'list', 'watch']);
});
