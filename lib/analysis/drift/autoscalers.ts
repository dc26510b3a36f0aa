// Replicas that an autoscaler sets are no drift.
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import type { Writer } from '@/lib/k8s/managed-fields';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';

/** The workloads whose replicas the object sets. A vertical autoscaler sets none. */
function scaledBy({ kind, references }: Summary): ObjectId[] {
  if (kind === 'VerticalPodAutoscaler') return [];
  return references.flatMap((reference) => (reference.type === 'scales' && 'id' in reference ? [reference.id] : []));
}

/** A sentence that names the workload's autoscaler, if one can be seen. */
export function autoscalerNote(topology: Topology, id: ObjectId): string | undefined {
  const autoscaler = topology.referrers(id).find((referrer) => scaledBy(referrer).includes(id));
  return autoscaler && `${nameWithKind(autoscaler.id)} sets the replicas.`;
}

/** Whether a write is that of Kubernetes' own autoscaler. */
export function isAutoscaling({ manager, subresource }: Partial<Writer>): boolean {
  return manager === 'kube-controller-manager' && subresource === 'scale';
}
