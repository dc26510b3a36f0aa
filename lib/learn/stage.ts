import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Field } from '@/lib/k8s/field';
import { NODE } from '@/lib/k8s/kind-keys';
import type { SourceInfo } from '@/lib/k8s/source-info';
import type { Stage } from './model';

/** What the lab's Nodes give as their operating system. */
export const LAB_OS_IMAGE = 'Driftmap lab (simulated)';

/** The lab is a live cluster in which every Node is simulated. A dump of it, or its past, cannot be changed. */
export function stageOf({ topology }: ClusterView, source: SourceInfo, isPast: boolean): Stage {
  if (source.isDemo) return 'demo';
  const nodes = source.type === 'cluster' && !isPast ? topology.list(NODE, null) : [];
  const isSimulated = nodes.every(
    ({ id }) => new Field(topology.body(id)).get('status', 'nodeInfo', 'osImage').string === LAB_OS_IMAGE,
  );
  return nodes.length > 0 && isSimulated ? 'lab' : 'other';
}
