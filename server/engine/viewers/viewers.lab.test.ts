import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Lab } from '@/lab/lab';
import { sharedLab } from '@/lab/testing/shared-lab';
import { waitUntil } from '@/lab/wait';
import type { Identity } from '@/lib/api/account';
import type { Operation } from '@/lib/api/operation';
import type { Tenant } from '@/lib/api/tenant-check';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { Node } from '@/lib/k8s/wire';
import type { ChangePage } from '@/lib/views/timeline/timeline';
import { createEngine } from '@/server/cli/source-options';
import type { Clusters } from '@/server/engine/clusters';
import type { Engine } from '@/server/engine/engine';
import { historyFor } from '@/server/history/for-source';
import { fromFlags } from '@/server/http/auth/testing/guarded';
import { createBackend, type Backend } from '@/server/http/backend';
import { FLEET_OPERATIONS } from '@/server/http/fleet/operations';
import { overHttp, serveMcp } from '@/server/http/mcp/testing/client';
import { TOOLS } from '@/server/http/mcp/tool-table';
import { ALL_OPERATIONS } from '@/server/http/operation-table';
import { oneCluster } from '@/server/http/testing/in-thread';
import { definition } from '@/server/sources/cluster/testing/lab-viewer';
import { ask, follow, textOf } from './testing/ask';
import {
  ALICE,
  binding,
  BOB,
  clusterRole,
  configMap,
  documents,
  helmRecord,
  RIGHTS,
  ROOT,
  tenant,
} from './testing/tenants';

const CHECKED: Pick<Operation, 'name' | 'tenantCheck' | 'history'>[] = [
  ...ALL_OPERATIONS,
  ...FLEET_OPERATIONS.filter(({ write }) => write === undefined),
  { name: 'clusters', tenantCheck: { queries: () => [''], nameless: 'It lists contexts.' } },
];
const NAMES = ['maple', 'birch'];
/** A tenant that does not exist. What is hidden must be answered just as this is. */
const GHOST = { name: 'ghost', pod: 'ghost-web-0' };

let lab: Lab;
let engine: Engine;
let backend: Backend;
/** A moment at which the tenants were whole, before their last changes. */
let since: string;
let watching: Record<string, ReturnType<typeof follow>>;
let mcpUrl: string;
const opened: Pick<Clusters, 'close'>[] = [];

const kubectl = (command: string) => lab.kubectl(command.split(' '));
const read = async (who: Identity, route: string, query = '') => textOf(await ask(backend, who, route, query));
const json = async <T>(who: Identity, route: string, query = '') => JSON.parse(await read(who, route, query)) as T;
const topology = () => engine.read(EVERYTHING).topology;

function tenantOf(name: string): Tenant {
  const pod = topology()
    .list('core/Pod', name)
    .find((each) => each.name.includes('-web-'))!;
  return { name, pod: pod.name, ip: pod.facts.ips![0]!, neighbour: NAMES.find((other) => other !== name)! };
}

/** One object is declared twice, which is a problem that names it. */
function writeDesired(): string {
  const folder = join(lab.folder, 'desired');
  mkdirSync(folder);
  for (const name of NAMES) {
    const declared = ['settings', 'only-desired', 'twice'].map((own) => configMap(name, `${name}-${own}`));
    writeFileSync(join(folder, `${name}.yaml`), documents(...declared, configMap(name, `${name}-twice`, 'other')));
  }
  return folder;
}

beforeAll(async () => {
  lab = await sharedLab('cluster');
  const applied = lab.apply(
    documents(...NAMES.map(tenant), helmRecord('maple', NAMES), helmRecord('birch', ['birch']), RIGHTS),
  );
  await Promise.all([applied, lab.setMetrics(true)]);
  engine = (await createEngine({ kubeconfig: lab.kubeconfigFor('driftmap'), desired: [writeDesired()] }))!;
  const history = historyFor(engine, join(lab.folder, 'data'), { maxAgeMs: 1e9, maxBytes: 1e9 })!;
  const clusters = oneCluster(engine, history);
  opened.push(clusters);
  backend = createBackend(clusters, { perViewer: true });
  const mcp = await serveMcp(clusters, await fromFlags(['--auth', 'proxy', '--trusted-proxy', '127.0.0.1']));
  opened.push(mcp);
  mcpUrl = mcp.url;
  await engine.firstSync();
  const stateOf = (name: string, own: string) =>
    engine.read(EVERYTHING).node(`apps/Deployment/${name}/${name}-${own}`).state;
  const isSettled = (name: string) => stateOf(name, 'web') === 'converged' && stateOf(name, 'sick') === 'degraded';
  await waitUntil('the tenants', () => NAMES.every(isSettled) && history.status.from !== undefined);
  expect((await ask(backend, ROOT, 'save-baseline', '', { name: 'start' })).status).toBe(201);
  for (const name of NAMES) {
    const acceptance = {
      finding: `drift core/ConfigMap/${name}/${name}-only-desired absent`,
      reason: `${name}-reason`,
    };
    expect((await ask(backend, ROOT, 'accept', '', acceptance)).status).toBe(201);
  }
  since = new Date().toISOString();

  const watch = async (who: Identity) => follow(await ask(backend, who, 'stream', 'view=overview'));
  watching = { maple: await watch(ALICE), birch: await watch(BOB) };
  const changes = NAMES.map(async (name) => {
    await kubectl(`-n ${name} delete configmap ${name}-doomed`);
    await kubectl(
      `-n ${name} patch configmap ${name}-settings --field-manager=${name}-tool -p {"data":{"key":"edited"}}`,
    );
  });
  await Promise.all(changes);
  await waitUntil('the edits', () =>
    NAMES.every((name) =>
      JSON.stringify(topology().body(`core/ConfigMap/${name}/${name}-settings`)).includes('edited'),
    ),
  );
});
afterAll(() => Promise.all(opened.map((clusters) => clusters.close())));

describe.each([
  { name: 'maple', owner: ALICE, stranger: BOB },
  // Bob's own role is too small to be a control for every route.
  { name: 'birch', owner: ROOT, stranger: ALICE },
])('the names of $name', ({ name, owner, stranger }) => {
  const mentions = (text: string, word: string) => text.split(word).length - 1;

  it.each(CHECKED)('are kept from a stranger by $name, live and past', async (operation) => {
    const { name: route, tenantCheck: check, history } = operation;
    const ghostly = check.queries({ ...tenantOf(name), ...GHOST }, since);
    for (const when of check.liveOnly || history === 'none' ? [''] : ['', `&at=${since}`]) {
      let isSeenByOwner = false;
      for (const [index, query] of check.queries(tenantOf(name), since).entries()) {
        const answer = await ask(backend, stranger, route, query + when);
        const text = await textOf(answer);
        expect(answer.status, `${query}: ${text}`).toBeOneOf([200, 403, 404]);
        // An answer may repeat what was asked, but no more often than it does for what does not exist.
        let echoes = 0;
        if (query !== ghostly[index]) {
          const ghost = await ask(backend, stranger, route, ghostly[index]! + when);
          expect(answer.status, query).toBe(ghost.status);
          echoes = mentions(await textOf(ghost), GHOST.name);
        }
        const count = mentions(text, name);
        // Finding the excerpts takes longer than the answer did, so it is left for a failure.
        const around = count === echoes ? [] : text.match(new RegExp(`.{0,100}${name}.{0,60}`, 'g'));
        expect(count, `${query}${when} tells:\n${around?.join('\n') ?? ''}`).toBe(echoes);
        if (check.nameless || isSeenByOwner) continue;
        const control = await ask(backend, owner, route, query + when);
        expect(control.status, `the owner's ${query}`).toBeLessThan(500);
        isSeenByOwner = mentions(await textOf(control), name) > (answer.ok ? echoes : 0) && control.ok;
      }
      expect(isSeenByOwner, `the control${when}`).toBe(!check.nameless);
    }
  });

  it.each(TOOLS)('are kept from a stranger by the MCP tool $name', async (tool) => {
    const as = ({ user, groups }: Identity) =>
      overHttp(mcpUrl, { 'X-Forwarded-User': user, 'X-Forwarded-Groups': groups.join() });
    const [own, other] = await Promise.all([as(owner), as(stranger)]);
    const ghostly = tool.tenantCalls({ ...tenantOf(name), ...GHOST }, since);
    let isSeenByOwner = false;
    for (const [index, given] of tool.tenantCalls(tenantOf(name), since).entries()) {
      const isNamed = JSON.stringify(given) !== JSON.stringify(ghostly[index]);
      const answer = await other.call(tool.name, given);
      const ghost = isNamed ? await other.call(tool.name, ghostly[index]) : answer;
      const told = `${JSON.stringify(given)} tells:\n${answer.text}`;
      expect(answer.text, told).not.toMatch(/^No answer: internal|^MCP error/);
      expect(answer.isError, told).toBe(ghost.isError);
      expect(mentions(answer.text, name), told).toBe(mentions(ghost.text, GHOST.name));
      if (isSeenByOwner) continue;
      const control = await own.call(tool.name, given);
      isSeenByOwner = !control.isError && mentions(control.text, name) > mentions(answer.text, name);
    }
    expect(isSeenByOwner, 'the control').toBe(true);
  });

  it('reach only their own open stream as they change', async () => {
    await expect.poll(() => watching[name]!.text).toContain(`${name}-doomed`);
    for (const other of NAMES) if (other !== name) expect(watching[other]!.text).not.toContain(name);
  });
});

it('lets only those who may patch an object accept its findings, or withdraw that', async () => {
  const status = async (who: Identity, name: string) => {
    const finding = `drift core/ConfigMap/${name}/${name}-only-desired absent`;
    const withdrawn = await ask(backend, who, 'withdraw', `finding=${finding}`);
    return [withdrawn.status, (await ask(backend, who, 'accept', '', { finding, reason: `${name}-again` })).status];
  };
  expect(await status(BOB, 'birch')).toEqual([403, 403]);
  expect(await status(ALICE, 'birch')).toEqual([404, 404]);
  expect(await status(ALICE, 'maple')).toEqual([200, 201]);
  expect(await json(ALICE, 'acceptances')).toMatchObject({ acceptances: [{ by: 'alice', reason: 'maple-again' }] });
});

it('counts only what a viewer may see', async () => {
  const graph = await json<{ nodes: Node[] }>(BOB, 'graph');
  const present = graph.nodes.filter(({ presence }) => presence === 'present');
  const { overview } = JSON.parse(/data: (.*)/.exec(await read(BOB, 'stream', 'view=overview'))![1]!) as {
    overview: { counts: Record<string, number>; namespaces: { name: string }[] };
  };
  expect(Object.values(overview.counts).reduce((sum, count) => sum + count)).toBe(present.length);
  expect(overview.namespaces.map(({ name }) => name)).toEqual(['birch']);
  expect(new Set(present.map(({ namespace, kind }) => namespace ?? kind))).toEqual(new Set(['birch', 'Node']));
  expect(present.map(({ kind }) => kind)).not.toContain('RoleBinding');
});

it('says that a namespace is outside the view, and does not show it as empty', async () => {
  expect(await json(BOB, 'stream', 'namespace=maple')).toMatchObject({ error: { code: 'outside-view' } });
  for (const place of ['birch', '_']) expect(await read(BOB, 'stream', `namespace=${place}`)).toContain('snapshot');
});

it('shows as unseen what a visible object names but the viewer may not read', async () => {
  const id = 'rbac.authorization.k8s.io/ClusterRole/_/admin';
  const presence = async (who: Identity) => (await json<{ node: Node }>(who, 'object', `id=${id}`)).node.presence;
  expect([await presence(ALICE), await presence(ROOT)]).toEqual(['unseen', 'present']);
});

it('compares a Helm release with only the objects that the viewer may read', async () => {
  const absent = async (who: Identity) => (await read(who, 'findings')).match(/\w+-only-in-helm/g) ?? [];
  expect(new Set(await absent(ROOT))).toEqual(new Set(['maple-only-in-helm', 'birch-only-in-helm']));
  expect(new Set(await absent(ALICE))).toEqual(new Set(['maple-only-in-helm']));
  expect(await absent(BOB)).toEqual([]);
});

it('leaves baselines, and their counts, to a viewer who may read everything', async () => {
  expect((await ask(backend, ALICE, 'save-baseline', '', { name: 'start', replace: true })).status).toBe(403);
  expect((await ask(backend, ALICE, 'delete-baseline', 'name=start')).status).toBe(403);
  expect(await json(ALICE, 'baselines')).toEqual({ baselines: [{ name: 'start', at: expect.any(Number) }] });
  expect(await json(ROOT, 'baselines')).toMatchObject({ baselines: [{ objects: expect.any(Number) }] });
});

it('asks apart about logs, Events and usage', async () => {
  const carol = { user: 'carol', groups: [] };
  await lab.apply(
    documents(clusterRole('pod-lister', 'list', '', 'pods'), binding('carol', 'birch', 'pod-lister', 'User carol')),
  );
  const id = `id=core/Pod/birch/${tenantOf('birch').pod}`;
  await expect.poll(() => json(carol, 'object', id)).toMatchObject({ events: [], eventsSeen: false });
  expect(await json(carol, 'logs', id)).toMatchObject({ error: { code: 'forbidden' } });
  expect(await json(carol, 'usage', id)).toMatchObject({ status: 'unmeasured' });
  expect(await read(carol, 'changes', 'limit=500')).not.toContain('"type":"event"');
  expect(await read(BOB, 'object', id)).toContain('Scheduled');
  expect(await read(BOB, 'logs', id)).toContain('starting birch-app');
});

it('picks up a new namespace and a new kind', async () => {
  const namespace = '{apiVersion: v1, kind: Namespace, metadata: {name: rowan}}';
  const rights = [clusterRole('seeds', 'list', 'trees.test', 'seeds'), binding('seeds', 'rowan', 'seeds', 'User bob')];
  await lab.apply(documents(namespace, ...rights, JSON.stringify(definition('Seed', 'trees.test'))));
  await kubectl('wait --for=condition=established crd/seeds.trees.test');
  await lab.apply('{apiVersion: trees.test/v1, kind: Seed, metadata: {namespace: rowan, name: acorn}}');
  await expect.poll(() => read(BOB, 'graph', 'namespace=rowan')).toContain('trees.test/Seed/rowan/acorn');
  expect(await read(ALICE, 'graph')).not.toContain('acorn');
});

it('ends open screens and logs when a right is withdrawn, and then says why nothing is shown', async () => {
  const id = `id=core/Pod/birch/${tenantOf('birch').pod}`;
  const open = async (who: Identity, route: string, query: string) => follow(await ask(backend, who, route, query));
  const streams = [await open(BOB, 'logs', id), await open(BOB, 'stream', 'namespace=birch')];
  const bystander = await open(ALICE, 'stream', 'namespace=maple');
  await expect
    .poll(() => streams.map(({ text, hasEnded }) => !hasEnded && text.includes('birch')))
    .toEqual([true, true]);

  await kubectl('-n birch delete rolebinding owner');
  await expect.poll(() => streams.map(({ hasEnded }) => hasEnded)).toEqual([true, true]);
  expect(bystander.hasEnded).toBe(false);
  expect((await ask(backend, BOB, 'logs', id)).status).toBe(404);
  for (const query of ['', `at=${since}`]) expect(await read(BOB, 'graph', query)).not.toContain('birch');

  await kubectl('delete clusterrolebinding nodes');
  await expect
    .poll(() => json({ user: 'dave', groups: ['guests'] }, 'graph'))
    .toMatchObject({
      error: { code: 'nothing-allowed', message: expect.stringContaining('dave (in 1 group: guests)') },
    });
});

it('shows nothing when Driftmap itself may not ask, or the request has no identity', async () => {
  await lab.apply(binding('weak', 'maple', 'view', 'User bob'));
  const weak = oneCluster((await createEngine({ kubeconfig: lab.kubeconfigFor('bob'), namespace: ['maple'] }))!);
  opened.push(weak);
  const answer = await ask(createBackend(weak, { perViewer: true }), ROOT, 'graph');
  expect([answer.status, await answer.text()]).toEqual([
    503,
    expect.stringContaining('create on subjectaccessreviews'),
  ]);
  expect((await ask(backend, undefined, 'graph')).status).toBe(401);
  expect((await backend.respond('graph', new Request('http://localhost/'))).status).toBe(403);
});

describe('a namespace that is deleted and made again', () => {
  const OLD = { user: 'former', groups: [] };
  const NEW = { user: 'newcomer', groups: [] };
  const AUDITOR = { user: 'auditor', groups: [] };
  const SETUPS = ['watching', 'off', 'unable to list Namespaces'] as const;
  const backends = new Map<string, Backend>();
  let [during, afterwards] = ['', ''];

  async function dashboard(setup: (typeof SETUPS)[number]) {
    const kubeconfig = join(lab.folder, `${setup}.kubeconfig`);
    const as = setup === 'unable to list Namespaces' ? '\n$1as: narrow' : '';
    writeFileSync(kubeconfig, readFileSync(lab.kubeconfig, 'utf8').replace(/( *)token: .*/, `$&${as}`));
    const own = (await createEngine({ kubeconfig, auditLog: lab.auditLog }))!;
    const history = historyFor(own, join(lab.folder, setup), { maxAgeMs: 1e9, maxBytes: 1e9 })!;
    const clusters = oneCluster(own, history);
    opened.push(clusters);
    backends.set(setup, createBackend(clusters, { perViewer: true }));
    await own.firstSync();
    await waitUntil('history', () => history.status.from !== undefined);
    return clusters;
  }
  const readIn = async (setup: string, who: Identity, route: string, query = '') =>
    textOf(await ask(backends.get(setup)!, who, route, query));
  const untilAllShow = (who: Identity, route: string, text: string) =>
    Promise.all(
      SETUPS.map((setup) =>
        waitUntil(`${text} with Driftmap ${setup}`, async () =>
          (await readIn(setup, who, route, 'namespace=flat')).includes(text),
        ),
      ),
    );
  const moveIn = (user: string, ...objects: string[]) =>
    lab.apply(
      documents(
        '{apiVersion: v1, kind: Namespace, metadata: {name: flat}}',
        binding('tenant', 'flat', 'admin', `User ${user}`),
        ...objects,
      ),
    );

  beforeAll(async () => {
    await lab.apply(
      documents(
        clusterRole('narrow', 'list, watch', '', 'configmaps, events, serviceaccounts'),
        binding('narrow', null, 'narrow', 'User narrow'),
        binding('narrow-reviews', null, 'system:auth-delegator', 'User narrow'),
        binding('auditor', null, 'narrow', 'User auditor'),
      ),
    );
    await moveIn(OLD.user, configMap('flat', 'former-notes'), configMap('flat', 'settings', 'former-value'));
    const [, off] = await Promise.all(SETUPS.map(dashboard));
    for (const each of backends.values()) await ask(each, ROOT, 'save-baseline', '', { name: 'then' });
    const subject = '{apiVersion: v1, kind: ConfigMap, namespace: flat, name: settings}';
    await lab.apply(
      `{apiVersion: v1, kind: Event, metadata: {namespace: flat, name: e}, involvedObject: ${subject}, message: former-event}`,
    );
    await kubectl('-n flat label configmap settings by=former --field-manager=former-tool --as=former');
    await Promise.all(['former-tool', 'former-event'].map((text) => untilAllShow(OLD, 'changes', text)));
    during = new Date().toISOString();

    await off!.close();
    await kubectl('delete namespace flat');
    await moveIn(NEW.user, configMap('flat', 'settings', 'own-value'), configMap('flat', 'own-notes'));
    await dashboard('off');
    await untilAllShow(NEW, 'changes', 'own-notes');
    afterwards = new Date().toISOString();
    await kubectl('-n flat delete configmap own-notes');
    await untilAllShow(NEW, 'changes', '"deleted"');
  });

  describe.each(SETUPS)('with Driftmap %s', (setup) => {
    const questions = () => [
      ...['graph', 'findings', 'report'].map((route) => [route, `at=${during}`]),
      ['object', `id=core/ConfigMap/flat/settings&at=${during}`],
      ['search', `q=notes&at=${during}`],
      ['stream', `namespace=flat&view=map&at=${during}`],
      ['stream', `view=overview&at=${afterwards}`],
      ['stream', 'view=overview'],
      ['recording', ''],
      ['timeline', 'namespace=flat'],
      ['changes', 'namespace=flat&limit=500'],
      ['changes', 'object=core/ConfigMap/flat/settings'],
      ['compare', `namespace=flat&from=${during}`],
      ['findings', 'namespace=flat&baseline=then'],
      ['object', 'id=core/ConfigMap/flat/settings&baseline=then'],
    ];

    it('shows the new tenant nothing of the old one', async () => {
      for (const [route, query] of questions()) {
        const text = await readIn(setup, NEW, route!, query);
        expect.soft(text.match(/.{0,60}former.{0,30}/)?.[0], `${route!} ${query!}`).toBeUndefined();
      }
    });

    it('shows the new tenant their own past', async () => {
      const compared = await readIn(setup, NEW, 'compare', `namespace=flat&from=${during}&to=${afterwards}`);
      expect(JSON.parse(compared)).toMatchObject({ counts: { removed: 0, changed: 0, recreated: 0 } });
      expect(compared).toContain('flat/settings');
      const { entries } = JSON.parse(
        await readIn(setup, NEW, 'changes', 'object=core/ConfigMap/flat/settings'),
      ) as ChangePage;
      expect(entries).toMatchObject([{ type: 'created', fields: [] }]);
      expect(await readIn(setup, NEW, 'graph', `at=${afterwards}`)).toContain('own-notes');
      expect(await readIn(setup, NEW, 'recording')).toMatch(/own-value/);
    });

    it('keeps the whole past for a viewer with cluster-wide rights', async () => {
      for (const [route, query] of questions().filter(([, text]) => /^$|from=|baseline|limit/.test(text!))) {
        expect(await readIn(setup, AUDITOR, route!, query), `${route!} ${query!}`).toContain('former');
      }
      expect(await readIn(setup, AUDITOR, 'graph', `at=${during}`)).toContain('former-notes');
    });
  });
});
