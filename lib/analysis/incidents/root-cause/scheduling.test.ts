import { expect, it } from 'vitest';
import { incidents } from '@/lib/analysis/incidents/findings';
import { packedCluster } from '@/lib/testing/packed-cluster';

const node = (cpu: number) => `{ apiVersion: v1, kind: Node, metadata: { name: n1 },
  status: { allocatable: { cpu: "${cpu}" }, conditions: [{ type: Ready, status: "True" }] } }`;
const WAITING = `{ apiVersion: v1, kind: Pod, metadata: { name: p, namespace: a, creationTimestamp: "2025-01-01T00:00:00Z" },
  spec: { containers: [{ name: c, resources: { requests: { cpu: "4" } } }] },
  status: { phase: Pending, conditions: [{ type: PodScheduled, status: "False", reason: Unschedulable,
    lastTransitionTime: "2025-01-01T00:00:00Z", message: "0/1 nodes are available: 1 Insufficient cpu." }] } }`;

it('decompresses a Node for its room once for each write to it, not at each reading', () => {
  const { read, upsert, unpackedBy } = packedCluster([node(2), WAITING].join('\n---\n'));
  const sentences = () =>
    incidents(read())
      .map(({ sentence }) => sentence)
      .join();
  expect(sentences()).toContain('more than any node has');
  const unpacked = unpackedBy(() => {
    // The pod's incident has to be worked out again.
    upsert(WAITING.replace('cpu: "4"', 'cpu: "5"'));
    expect(sentences()).toContain('more than any node has');
  });
  expect(unpacked).not.toContain('core/Node/_/n1');
  upsert(node(8));
  expect(sentences()).toContain('no eligible node has that much free');
});
