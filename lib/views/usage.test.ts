import { expect, it } from 'vitest';
import { Field } from '@/lib/k8s/field';
import { clusterOf } from '@/lib/testing/cluster';
import { NO_SAMPLE, podUsage } from './usage';

const pod = (name: string, resources: string, status = '{}') => `---
{apiVersion: v1, kind: Pod, metadata: {name: ${name}, namespace: a}, spec: {containers: [{name: c, resources: ${resources}}]}, status: ${status}}
`;
const sample = (name: string) =>
  new Field({ metadata: { name }, containers: [{ name: 'c', usage: { cpu: '250000000n', memory: '1Ki' } }] });

function usageOf(yaml: string, ...sampled: string[]) {
  const db = clusterOf(yaml).read();
  return podUsage(db, db.topology.list('core/Pod', null), sampled.map(sample));
}

it('sums over the measured pods alone, and has no limit if one of them has none', () => {
  const limited = '{requests: {cpu: 1}, limits: {cpu: 2, memory: 4Ki}}';
  const yaml = pod('one', limited) + pod('two', '{requests: {cpu: 500m}, limits: {memory: 4Ki}}') + pod('new', limited);
  expect(usageOf(yaml, 'one', 'two', 'stranger')).toEqual({
    status: 'measured',
    pods: { measured: 2, running: 3 },
    rows: [{ name: 'c', cpu: { used: 0.5, request: 1.5 }, memory: { used: 2048, limit: 8192 } }],
  });
});

it('takes the limit in force during a resize', () => {
  const resizing = pod('one', '{limits: {cpu: 4}}', '{containerStatuses: [{name: c, resources: {limits: {cpu: 1}}}]}');
  expect(usageOf(resizing, 'one')).toMatchObject({ rows: [{ cpu: { limit: 1 } }] });
});

it('does not take no sample for no use', () => {
  expect(usageOf(pod('one', '{}'))).toBe(NO_SAMPLE);
});
