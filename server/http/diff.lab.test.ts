import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Lab } from '@/lab/lab';
import { sharedLab } from '@/lab/testing/shared-lab';
import { waitUntil } from '@/lab/wait';
import { PROD, STAGING } from '@/lib/analysis/diff/testing/environment';
import type { DiffReport } from '@/lib/analysis/diff/types';
import type { Identity } from '@/lib/api/account';
import { EVERYTHING } from '@/lib/k8s/scope';
import { createEngine } from '@/server/cli/source-options';
import { runCli } from '@/server/cli/testing/run-cli';
import { Clusters } from '@/server/engine/clusters';
import { ask } from '@/server/engine/viewers/testing/ask';
import { ALICE, binding, documents, ROOT } from '@/server/engine/viewers/testing/tenants';
import { historyFor } from '@/server/history/for-source';
import { createBackend, type Backend } from './backend';
import { inThread } from './testing/in-thread';

const BOTH = 'left=namespace=staging&right=namespace=prod';

let lab: Lab;
let clusters: Clusters;
let backend: Backend;
let source: string[];

const answer = async (query: string, who: Identity = ROOT) =>
  (await (await ask(backend, who, 'diff', query)).json()) as DiffReport;
const found = ({ onlyLeft, onlyRight, different, unchecked }: DiffReport) => [
  ...[...onlyLeft, ...onlyRight, ...unchecked],
  ...different.flatMap(({ fields }) => fields.map(({ field }) => field)),
];

beforeAll(async () => {
  lab = await sharedLab('cluster');
  // A Pod is refused until its namespace has the default ServiceAccount.
  const apply = () => lab.apply(documents(STAGING, PROD)).then(Boolean, () => false);
  await waitUntil('the manifests', apply);
  await lab.apply(
    documents(binding('root', null, 'cluster-admin', 'User root'), binding('alice', 'default', 'view', 'User alice')),
  );
  const [kubeconfig, dataDir] = [lab.kubeconfigFor('driftmap'), join(lab.folder, 'diff-data')];
  source = ['--kubeconfig', kubeconfig, '--data-dir', dataDir];
  const [engine, second] = [(await createEngine({ kubeconfig }))!, (await createEngine({ kubeconfig }))!];
  const history = historyFor(engine, dataDir, { maxAgeMs: 1e9, maxBytes: 1e9 })!;
  const other = inThread(second);
  clusters = new Clusters(inThread(engine, history), ['other'], () => Promise.resolve(other));
  await clusters.open('other');
  backend = createBackend(clusters, { perViewer: true });
  await Promise.all([engine.firstSync(), second.firstSync()]);
  const isUp = (namespace: string) =>
    ['apps/Deployment/*/web', 'apps/StatefulSet/*/db', 'core/PersistentVolumeClaim/*/data-db-0'].every((id) =>
      [engine, second].every((each) => each.read(EVERYTHING).node(id.replace('*', namespace)).state === 'converged'),
    );
  await waitUntil('the workloads', () => isUp('staging') && isUp('prod') && history.status.from !== undefined);
});
afterAll(() => clusters.close());

it('finds nothing between two namespaces of the same manifests, also across clusters', async () => {
  for (const query of [BOTH, `${BOTH},context=other`]) {
    const report = await answer(query);
    expect([found(report), report.workloads.length]).toEqual([[], 4]);
  }
});

it('needs rights on both sides, and reads no file', async () => {
  const refusals = {
    'left=namespace=default&right=namespace=prod': 'outside-view',
    'left=namespace=default&right=namespace=prod,context=other': 'outside-view',
    'left=namespace=prod,context=other&right=namespace=default': 'outside-view',
    'left=context=nowhere': 'unknown-cluster',
    'left=from=dump.yaml': 'bad-query',
    'left=at=now': 'bad-query',
  };
  for (const [query, code] of Object.entries(refusals)) {
    expect(await answer(query, ALICE), query).toMatchObject({ error: { code } });
  }
  expect((await backend.handle(new Request('http://localhost/api/v1/diff-left-side'))).status).toBe(404);
});

it('finds each edit once, against a namespace, a baseline and a moment', async () => {
  await ask(backend, ROOT, 'save-baseline', '', { name: 'before' });
  const before = new Date().toISOString();
  const edits = [
    'set image deployment/web web=example.com/web:2',
    'scale statefulset/db --replicas=2',
    'annotate ingress/web example.com/timeout=5',
    'patch secret/db -p {"stringData":{"user":"me"}}',
    'patch serviceaccount/default -p {"imagePullSecrets":[{"name":"db"}]}',
    'delete rolebinding/web',
  ];
  await Promise.all(edits.map((edit) => lab.kubectl(['-n', 'prod', ...edit.split(' ')])));
  const expected = (home: string) => [
    `rbac.authorization.k8s.io/RoleBinding/${home}/web`,
    'spec.template.spec.containers[name=web].image',
    'spec.replicas',
    'data.user',
    'imagePullSecrets[0]',
    'metadata.annotations["example.com/timeout"]',
  ];
  await expect.poll(async () => found(await answer(BOTH))).toEqual(expected('staging'));
  for (const left of ['baseline=before', `at=${before}`]) {
    expect(found(await answer(`namespace=prod&left=${left}`))).toEqual(expected('prod'));
  }
  const { code, stdout } = await runCli(['diff', `at=${before}`, 'namespace=prod', '-o', 'json', ...source]);
  expect([code, found(JSON.parse(stdout) as DiffReport)]).toEqual([1, expected('prod')]);
});
