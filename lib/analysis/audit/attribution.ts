import type { ObjectId } from '@/lib/k8s/identity';
import type { Attribution } from '@/lib/k8s/wire';
import { BODY, groupOf } from '@/lib/store/inputs';
import type { Topology } from '@/lib/store/topology';
import { visibleWithin } from './names';
import type { AuditTrail } from './trail';

/** What the audit log has told of an object. */
export const AUDIT = Symbol('audit');

/** The trail is filled from outside the graph, and is shared with the graphs of past times. */
export class AuditIndex {
  constructor(readonly trail?: AuditTrail) {}
}

/** Undefined without an audit log, or for an object that the viewer may not see. */
export function trailOf(topology: Topology, id: ObjectId): AuditTrail | undefined {
  const { trail } = topology.graph.index(AuditIndex);
  if (trail === undefined || !topology.allows(id)) return undefined;
  for (const input of [AUDIT, BODY]) topology.read(input, groupOf(id), id);
  return trail;
}

/** Who made the latest change to an object that was seen in this span, other than to its status. */
export function changedBy(topology: Topology, id: ObjectId, from: number, to: number): Attribution | undefined {
  const trail = trailOf(topology, id);
  // Some controllers write annotations along with the status.
  const latest = trail?.observedWrites(id, to).find(({ matchers }) => matchers[0]?.subresources?.join() !== 'status');
  const attribution = latest && latest.at >= from ? trail?.attribute(id, latest.matchers) : undefined;
  return attribution && visibleWithin(topology.scope, attribution);
}
