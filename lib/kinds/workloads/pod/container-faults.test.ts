import { expect, it } from 'vitest';
import { idOf } from '@/lib/k8s/identity';
import { clusterOf, NOW } from '@/lib/testing/cluster';

const ago = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString();

it.each([
  ['with the pod, if its restarts fill its life', 16, 60],
  ['at the last change of readiness, if the pod ran well at first', 3, 1],
])('dates a crash loop %s', (_, restartCount, minutes) => {
  const status = {
    name: 'app',
    restartCount,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 1, startedAt: ago(1.1), finishedAt: ago(1) } },
  };
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'web', namespace: 'shop', uid: 'u', creationTimestamp: ago(60) },
    spec: { nodeName: 'n', containers: [{ name: 'app' }] },
    status: {
      phase: 'Running',
      startTime: ago(60),
      conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: ago(1) }],
      containerStatuses: [status],
    },
  };
  const finding = clusterOf([pod])
    .read()
    .findingsOf(idOf(pod))
    .find(({ rule }) => rule === 'degraded');
  expect(Date.parse(finding?.since ?? '')).toBe(NOW - minutes * 60_000);
});
