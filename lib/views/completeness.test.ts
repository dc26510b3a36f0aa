import { expect, it } from 'vitest';
import { app } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { clusterOf } from '@/lib/testing/cluster';
import { whyIncomplete } from './completeness';
import { sourceStatus } from './source-status';

it('does not call a cluster live or an answer complete while states are provisional', () => {
  const { graph, read } = clusterOf(app('one/web'));
  const said = () => [sourceStatus(read(), { type: 'cluster', name: 'c' }).light, whyIncomplete(read())];
  // Every list has ended, and the schemas are still being fetched.
  graph.isFilling = true;
  expect(said()).toEqual(['syncing', expect.stringContaining('still being listed')]);
  graph.isFilling = false;
  expect(said()).toEqual(['live', undefined]);
});
