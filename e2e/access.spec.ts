import type { WhoCanReport } from '@/lib/analysis/rbac/ask';
import type { IdentityReport } from '@/lib/analysis/rbac/identity-report';
import { expect, inspector, test } from './fixtures';

const ACCOUNT = 'core/ServiceAccount/access/deployer';
const OBJECTS = `
{apiVersion: v1, kind: Namespace, metadata: {name: access}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer, namespace: access}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: app, namespace: access}, spec: {replicas: 0, selector: {matchLabels: {app: a}},
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}}}`;

test('the Access tab follows a new binding, and leads to the identity and the binding', async ({
  page,
  lab,
  dashboard,
}) => {
  await lab.apply(OBJECTS);
  await page.goto('/?selected=apps/Deployment/access/app&tab=access');
  const change = inspector(page).getByRole('region', { name: 'Who can change this' });
  const status = inspector(page).getByRole('region', { name: 'Who can write its status' });
  await expect(change).toContainText('allows this, except to Kubernetes itself');
  await expect(status).not.toContainText('deployment-controller');
  await status.getByRole('button', { name: /Kubernetes’ own/ }).click();
  await page.reload();
  await expect(status).toContainText('deployment-controller');

  await lab.kubectl(
    'create rolebinding deploys -n access --clusterrole=edit --serviceaccount=access:deployer'.split(' '),
  );
  await expect(change.getByRole('listitem')).toContainText('update, patch, delete, scale');
  await expect(status).not.toContainText('deployer');
  await change.getByRole('link', { name: 'ServiceAccount deployer' }).click();
  const rights = inspector(page).getByRole('region', { name: 'What this identity can do' });
  await expect(rights).toContainText(/In access.*deployments\/scale/);
  await rights.getByRole('link', { name: 'RoleBinding deploys' }).click();
  await expect(inspector(page).getByRole('heading', { name: 'deploys' })).toBeVisible();

  const who = await dashboard.json<WhoCanReport>('/api/v1/who-can?verb=delete&resource=deploy&namespace=access');
  expect(who.subjects.map(({ id }) => id)).toContain(ACCOUNT);
  const held = await dashboard.json<IdentityReport>(`/api/v1/permissions?id=${ACCOUNT}`);
  expect(held.roles[0]?.role).toBe('rbac.authorization.k8s.io/ClusterRole/_/edit');
  for (const query of ['who-can?verb=get&resource=pdos', 'who-can?verb=get', 'permissions?id=core/Pod/a/b'])
    expect((await page.request.get(`/api/v1/${query}`)).status()).toBe(400);
});
