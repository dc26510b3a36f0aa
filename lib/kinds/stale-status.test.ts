import { expect, it } from 'vitest';
import { conditions, healthOfObject } from '@/lib/analysis/health/testing/objects';
import { KNOWN_KINDS } from './catalog';

const GOOD = 'Ready Available Established Accepted Programmed Reconciled Complete Healthy Installed AbleToScale'.split(
  ' ',
);
const status = (generation: number) => `
metadata: {generation: 2}
spec: {replicas: 1, nodeName: n1}
status: {observedGeneration: ${generation}, phase: Running, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1,
  ${conditions(GOOD.map((type) => `${type}=True@${generation}`).join(' '))}}`;

it('shows no kind as converged on a status that trails its spec', () => {
  const convergedAt = (generation: number) =>
    KNOWN_KINDS.map(({ key }) => key).filter((key) => {
      const [group = '', kind = ''] = key.split('/');
      return healthOfObject(group === 'core' ? 'v1' : `${group}/v1`, kind, status(generation)).state === 'converged';
    });
  expect(convergedAt(2).length).toBeGreaterThan(30);
  expect(convergedAt(1)).toEqual([]);
});
