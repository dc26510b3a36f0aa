import { expect, it } from 'vitest';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { toMarkdown } from './markdown';
import { report } from './report';
import type { ReportRequest } from './request';

const RBAC = 'apiVersion: rbac.authorization.k8s.io/v1';

const deployment = (namespace: string, name: string, manager: string, metadata = '') => `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  namespace: ${namespace}
  managedFields: [{ manager: ${manager}, operation: Update, fieldsV1: { 'f:spec': { 'f:replicas': {} } } }]
  ${metadata}
spec: { replicas: 3 }`;

const applied = (name: string, replicas: number) => {
  const manifest = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec: { replicas } };
  return `annotations: { kubectl.kubernetes.io/last-applied-configuration: '${JSON.stringify(manifest)}' }`;
};

const binding = (namespace: string | null, role: string, user: string) => `
${RBAC}
kind: ${namespace === null ? 'ClusterRoleBinding' : 'RoleBinding'}
metadata: { name: ${user}-${role}${namespace === null ? '' : `, namespace: ${namespace}`} }
roleRef: { kind: ClusterRole, name: ${role} }
subjects: [{ kind: User, name: ${user} }]`;

const role = (name: string, rule: string) =>
  `${RBAC}\nkind: ClusterRole\nmetadata: { name: ${name} }\nrules: [${rule}]`;

const CLUSTER = [
  deployment('shop', 'web', 'kubectl-edit', applied('web', 2)),
  deployment('shop', 'adhoc', 'kubectl-create'),
  deployment(
    'bank',
    'ledger',
    'helm',
    'labels: { app.kubernetes.io/managed-by: Helm }\n  annotations: { meta.helm.sh/release-name: books, meta.helm.sh/release-namespace: bank }',
  ),
  role('all', "{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }"),
  role('one-secret', "{ apiGroups: [''], resources: [secrets], resourceNames: [tls], verbs: [get] }"),
  role('look', '{ apiGroups: [apps], resources: [deployments], verbs: [get, list] }'),
  binding(null, 'all', 'root'),
  binding(null, 'look', 'visitor'),
  binding('shop', 'all', 'alice'),
  binding('bank', 'all', 'alice'),
  binding('bank', 'one-secret', 'teller'),
].join('\n---\n');

function markdownOf(db: ClusterView, request: Partial<ReportRequest> = {}): string {
  const source = { type: 'cluster', name: 'prod' } as const;
  return toMarkdown(report(db, { source, namespaces: [], hasAuditLog: false, hasWatched: true, ...request }));
}

/** The cells of the first table row that begins with the name, after that one. */
function rowOf(markdown: string, name: string): string[] | undefined {
  const row = markdown.split('\n').find((line) => line.startsWith(`| **${name}**`));
  return row?.slice(2, -2).split(' | ').slice(1);
}

it('tells sources, access and drift', () => {
  const markdown = markdownOf(clusterOf(CLUSTER).read());
  expect(markdown).toContain('**2 of 3** workloads come from a known declaration');
  expect(rowOf(markdown, 'Helm release books')).toEqual(['bank', '1 Deployment', '–']);
  expect(rowOf(markdown, 'kubectl apply')).toEqual(['shop', '1 Deployment', '**1**']);
  expect(rowOf(markdown, 'shop/adhoc')).toEqual(['kubectl-create']);
  expect(rowOf(markdown, 'shop/web')).toEqual(['`spec.replicas`', '`2`', '`3`', 'kubectl-edit']);

  expect(rowOf(markdown, 'root')).toEqual(Array(10).fill('**yes**'));
  expect(rowOf(markdown, 'alice')).toEqual(['bank and shop', ...Array<string>(9).fill('**yes**')]);
  expect(rowOf(markdown, 'teller')).toEqual(['bank', '–', '–', '–', 'named', '–', '–', '–', '–', '–']);
  expect(rowOf(markdown, 'visitor')).toBeUndefined();
  expect(rowOf(markdown, 'Drift from a declaration')?.slice(0, 2)).toEqual([
    '1 finding',
    expect.stringContaining('CM-2'),
  ]);
});

it('counts an undeclared object as drifted, in its source as in the total', () => {
  const { graph, read } = clusterOf(deployment('shop', 'web', 'kubectl-edit', applied('web', 3)));
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'shop' } };
  graph.apply({ type: 'upsert', object }, NOW);
  graph.apply({ type: 'desired', changed: [{ object, file: 'a.yaml', lines: 1 }], removed: [], problems: [] }, NOW);
  const markdown = markdownOf(read());
  expect(markdown).toContain('**1** object has drifted');
  expect(rowOf(markdown, 'kubectl apply')).toEqual(['shop', '1 Deployment', '**1**']);
});

it('keeps to the namespaces that were asked for, and to what its reader may see', () => {
  const { read, reader } = clusterOf(CLUSTER);
  const asked = markdownOf(read(), { namespaces: ['shop'] });
  expect(asked).toContain('**root**');
  const scoped = markdownOf(reader.read({ key: 'shop', allows: (_, namespace) => namespace === 'shop' }, NOW));
  expect(scoped).toContain('only what its reader may see');
  expect(scoped).not.toContain('**root**');
  for (const markdown of [asked, scoped]) {
    expect(markdown).toContain('shop/adhoc');
    expect(markdown).not.toMatch(/bank|books|teller/);
  }
});

it('does not count what it could not see as none', () => {
  const { graph, read } = clusterOf(deployment('shop', 'web', 'helm'), { complete: false });
  graph.apply({ type: 'coverage', coverage: { kind: 'core/Secret', namespace: null, status: 'forbidden' } }, NOW);
  const markdown = markdownOf(read(), { hasWatched: false });
  expect(markdown).toContain('**?** identities have');
  expect(markdown).toContain('1 kind may not be listed: Secret.');
  expect(markdown).toContain('Helm drift is unavailable');
  expect(markdown).not.toContain('under way');
  expect(rowOf(markdown, 'Pods that no NetworkPolicy covers')?.[0]).toBe('0 findings — not fully checked');
});

it('folds a large cluster, with exact counts', () => {
  const many = Array.from({ length: 120 }, (_, index) => [
    deployment(`team-${index}`, 'web', 'kubectl-edit', applied('web', 2)),
    binding(`team-${index}`, 'all', `lead-${index}`),
  ]);
  const markdown = markdownOf(clusterOf([CLUSTER, ...many.flat()].join('\n---\n')).read());
  expect(markdown).toContain('And 71 more differences, on 71 objects.');
  expect(markdown).toContain('And 72 more rows, for 72 identities.');
  expect(markdown.match(/spec\.replicas/g)).toHaveLength(50);
});
