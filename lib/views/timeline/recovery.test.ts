import { expect, it } from 'vitest';
import { app, CRASHING, make, waiting } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { clusterOf } from '@/lib/testing/cluster';
import { RecoveringIncidents, RECOVERY_MS } from './recovery';

const container = { env: [{ name: 'V', valueFrom: { configMapKeyRef: { name: 'config', key: 'url' } } }] };
const WAITING = waiting('CreateContainerConfigError', "couldn't find key url in ConfigMap shop/config");
const cluster = (data: Record<string, string>, status: typeof WAITING) =>
  clusterOf([...app('shop/web', { container, status }), make('v1', 'ConfigMap', 'shop/config', { data })]).read();

function broken() {
  const incidents = new RecoveringIncidents();
  const first = incidents.recordsOf(cluster({}, WAITING), 0);
  expect(first).toMatchObject([{ sentence: expect.stringContaining('which has no such key') }]);
  return { incidents, first };
}

it('keeps an incident open while its pods have not been tried again, but not for ever', () => {
  const { incidents, first } = broken();
  const mended = cluster({ url: 'x' }, WAITING);
  expect(incidents.recordsOf(mended, 1000)).toEqual(first);
  expect(incidents.recordsOf(mended, RECOVERY_MS - 1)).toEqual(first);
  expect(incidents.recordsOf(mended, RECOVERY_MS)).toMatchObject([
    { sentence: expect.stringContaining("couldn't find key url") },
  ]);
});

it('opens another when the same pods fail in another way', () => {
  const { incidents } = broken();
  expect(incidents.recordsOf(cluster({ url: 'x' }, CRASHING), 1000)).toMatchObject([
    { sentence: expect.stringMatching(/crash/) },
  ]);
});
