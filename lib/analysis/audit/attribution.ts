import type { ObjectId } from '@/lib/k8s/identity';
import type { Attribution } from '@/lib/k8s/wire';
import { BODY, groupOf } from '@/lib/store/inputs';
import type { Topology } from '@/lib/store/topology';
import { visibleWithin } from './names';
import type { AuditTrail } from './trail';

/** The cache key for an object's audit events. */
export const AUDIT = Symbol('audit');

/** Holds the audit trail, which is filled from outside the graph and shared with the graphs of past moments. */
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

/** The user behind the object's latest change between `from` and `to`, ignoring status writes. */
export function changedBy(topology: Topology, id: ObjectId, from: number, to: number): Attribution | undefined {
  const trail = trailOf(topology, id);
  // Some controllers write annotations along with the status.
  const latest = trail?.observedWrites(id, to).find(({ matchers }) => matchers[0]?.subresources?.join() !== 'status');
  const attribution = latest && latest.at >= from ? trail?.attribute(id, latest.matchers) : undefined;
  return attribution && visibleWithin(topology.scope, attribution);
}
