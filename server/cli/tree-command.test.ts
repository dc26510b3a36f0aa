import { expect, it } from 'vitest';
import type { Impact } from '@/lib/views/impact/impact';
import type { Tree } from '@/lib/views/tree';
import { runCli } from './testing/run-cli';

const SPEC =
  'containers: [{name: c, envFrom: [{secretRef: {name: gone}}]}], volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]';
const input = `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: a}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: b}}
---
{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web-1, namespace: a, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web-1-x, namespace: a, labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1}]}, spec: {${SPEC}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: a}, spec: {volumeName: disk}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: a}, spec: {selector: {app: web}}}
---
{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web, namespace: a}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: loop, namespace: a, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: loop}, {apiVersion: v1, kind: Secret, name: "\\e[2J\\nx"}]}}
`;
const tree = (...args: string[]) => runCli(['tree', ...args, '--from', '-'], { input });

it.concurrent('prints owners, dependents, uses and users with their states', async () => {
  const { code, stdout } = await tree('rs/web-1');
  expect(code).toBe(0);
  expect(stdout).toContain('Secret gone  [unseen]');
  expect(stdout.replace(/(?<=\w) {2}.*/g, '')).toBe(`ReplicaSet a/web-1
├─ Owners
│  └─ Deployment web
├─ Dependents
│  └─ Pod web-1-x
├─ Uses
│  ├─ mounts PersistentVolumeClaim data
│  │  └─ binds PersistentVolume disk
│  └─ reads env from Secret gone
└─ Used by
   └─ selected by Service web
`);
});

it.concurrent.each(['deploy/web', 'Deployment/web', 'deployments.apps/web'])('knows %s', async (name) => {
  expect((await tree(name, '-n', 'b')).stdout).toMatch(/^Deployment b\/web/);
});

it.concurrent.each([
  ['deploy/web', /names 2 objects[^]*deployment\/web -n a\n.*deployment\/web -n b/],
  ['service/web', /service\.core\/web -n a\n.*service\.serving\.knative\.dev\/web -n a/],
  ['po/web', /No Pod called "web"[^]*pod\/web-1-x -n a/],
  ['dply/web', /no kind called "dply"[^]*deployment\/web/],
  ['data', /not KIND\/NAME[^]*persistentvolumeclaim\/data -n a/],
])('refuses %s, with candidates', async (name, message) => {
  expect(await tree(name)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

it.concurrent('ends on circular owners, and keeps control characters from the terminal', async () => {
  const { stdout } = await tree('cm/loop');
  expect(stdout).toContain('Secret \\u001b[2J\\u000ax');
  expect(stdout).not.toContain('\u001b');
});

it.concurrent('prints the same as JSON', async () => {
  const { node, owners, uses, usedBy } = JSON.parse((await tree('rs/web-1', '-o', 'json')).stdout) as Tree;
  expect([node.id, owners[0]?.node.id]).toEqual(['apps/ReplicaSet/a/web-1', 'apps/Deployment/a/web']);
  expect(uses[0]).toMatchObject({ type: 'mounts', node: { name: 'data' }, children: [{ node: { name: 'disk' } }] });
  expect(usedBy).toMatchObject([{ relation: 'selected by', node: { kind: 'Service' } }]);
});

it.concurrent('lets -A win over -n, as kubectl does', async () => {
  expect((await tree('deploy/web', '-n', 'b', '-A')).stderr).toContain('names 2 objects');
});

it.concurrent('has a sibling, impact, that tells what a deletion would take with it', async () => {
  const impact = (...args: string[]) => runCli(['impact', 'deploy/web', '-n', 'a', ...args, '--from', '-'], { input });
  const [text, json] = await Promise.all([impact(), impact('-o', 'json')]);
  expect(text).toMatchObject({ code: 0, stderr: expect.stringContaining('Files prove nothing absent') });
  expect(text.stdout).toMatch(/is deleted:\n {2}Deleted with it: 1 Pod and 1 ReplicaSet\.[^]*Service a\/web/);
  expect((JSON.parse(json.stdout) as Impact).deletion.deleted).toContainEqual({ kind: 'ReplicaSet', count: 1 });
});
