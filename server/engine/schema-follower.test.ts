import { expect, test } from 'vitest';
import { createGraph } from '@/lib/analysis';
import { SchemaFollower } from './schema-follower';

test('schemas are fetched again after a reconnection, and after nothing else', () => {
  const graph = createGraph();
  let rounds = 0;
  new SchemaFollower(graph, { want: () => undefined, forget: () => rounds++, idle: () => Promise.resolve() });
  const become = (status: 'connected' | 'connecting') => graph.apply({ type: 'connection', connection: { status } }, 0);
  become('connected');
  graph.announce({ type: 'source' });
  graph.apply({ type: 'unreadable', problem: { message: 'A file is cut short.' } }, 0);
  expect(rounds).toBe(1);
  become('connecting');
  become('connected');
  expect(rounds).toBe(2);
});
