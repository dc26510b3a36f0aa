import { expect, it, vi } from 'vitest';
import { incidents } from '@/lib/analysis/incidents/findings';
import { clusterOf } from '@/lib/testing/cluster';

const node = (cpu: number) => `{ apiVersion: v1, kind: Node, metadata: { name: n1 },
  status: { allocatable: { cpu: "${cpu}" }, conditions: [{ type: Ready, status: "True" }] } }`;
const WAITING = `{ apiVersion: v1, kind: Pod, metadata: { name: p, namespace: a, creationTimestamp: "2025-01-01T00:00:00Z" },
  spec: { containers: [{ name: c, resources: { requests: { cpu: "4" } } }] },
  status: { phase: Pending, conditions: [{ type: PodScheduled, status: "False", reason: Unschedulable,
    lastTransitionTime: "2025-01-01T00:00:00Z", message: "0/1 nodes are available: 1 Insufficient cpu." }] } }`;

it('parses a Node for its room once for each write to it, not at each reading', () => {
  const { graph, read, upsert } = clusterOf([node(2), WAITING].join('\n---\n'));
  const sentences = () =>
    incidents(read())
      .map(({ sentence }) => sentence)
      .join();
  expect(sentences()).toContain('more than any node has');
  const body = vi.spyOn(graph, 'body');
  expect(sentences()).toContain('more than any node has');
  expect(body).not.toHaveBeenCalledWith('core/Node/_/n1');
  upsert(node(8));
  expect(sentences()).toContain('no eligible node has that much free');
});
