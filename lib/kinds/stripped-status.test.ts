import { expect, it } from 'vitest';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { clusterOf } from '@/lib/testing/cluster';

const stored = { uid: 'uid', creationTimestamp: '2020-01-01T00:00:00Z' };
const certificate: KubeObject = {
  apiVersion: 'cert-manager.io/v1',
  kind: 'Certificate',
  metadata: { ...stored, name: 'web', namespace: 'shop' },
  spec: {},
};

it.each([
  ['has lost its status', {}, 'unknown'],
  ['has a status', { status: { phase: 'Active' } }, 'progressing'],
])('judges a custom resource without a status, in a Namespace that %s', (_, rest, state) => {
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { ...stored, name: 'shop' }, ...rest };
  expect(clusterOf([namespace, certificate]).read().health(idOf(certificate)).state).toBe(state);
});
