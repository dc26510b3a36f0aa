import { expect, it } from 'vitest';
import { fixture } from '@/lib/kinds/testing/fixture';
import { clusterOf } from '@/lib/testing/cluster';
import { findObject } from '@/lib/views/find-object';
import { tree as treeOf } from '@/lib/views/tree';
import { treeText } from './tree-text';

const db = clusterOf(
  fixture(`
Pod p:
  spec:
    initContainers: [{name: setup, image: a}, {name: proxy, image: b, restartPolicy: Always}]
    containers: [{name: app, image: c}]
    ephemeralContainers: [{name: debug, image: d}]
  status:
    initContainerStatuses:
      - {name: setup, state: {terminated: {exitCode: 0, reason: Completed}}}
      - {name: proxy, ready: true, state: {running: {}}}
    containerStatuses: [{name: app, state: {waiting: {reason: ImagePullBackOff}}}]`),
).read();

function tree(name: string) {
  const subject = findObject(db, name);
  return typeof subject === 'string' ? treeText(treeOf(db, subject)) : subject.message;
}

it("lists a pod's containers with their roles and states", () => {
  expect(tree('po/p')).toContain(`└─ Containers
   ├─ setup (init)  [converged]  a · Completed
   ├─ proxy (sidecar)  [converged]  b · running
   ├─ app  [degraded]  c · ImagePullBackOff
   └─ debug (ephemeral)  [unknown]  d`);
});

it('knows a kind of which the source has no object', () => {
  expect(tree('deploy/web')).toBe('No Deployment called "web" can be seen.');
});
