import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { sharedLab } from './shared-lab';

const LEFTOVERS = `
{apiVersion: v1, kind: Namespace, metadata: {name: left}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: left, finalizers: [example.com/never]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: left}}`;

it('hands the same lab on, without the objects, files and audit events of its last user', async () => {
  const lab = await sharedLab('cluster');
  await lab.apply(LEFTOVERS);
  await lab.kubectl(['create', 'deployment', 'left', '--image=nginx', '--replicas=3']);
  await lab.kubectl(['rollout', 'status', 'deployment/left']);
  writeFileSync(join(lab.folder, 'left'), '');

  expect(await sharedLab('cluster')).toBe(lab);
  expect(readFileSync(lab.auditLog, 'utf8')).not.toContain('"verb":"create"');
  expect(existsSync(join(lab.folder, 'left'))).toBe(false);
  const names = await lab.kubectl(['get', 'namespaces,configmaps,clusterroles,all', '-A', '-o', 'name']);
  expect(names).not.toContain('/left');
  expect(names).toContain('configmap/kube-root-ca.crt');
});
