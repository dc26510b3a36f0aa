// Replicas are not drift while an HPA, KEDA or Flagger scales the workload.
import { Field } from '@/lib/k8s/field';
import { isOfKind, nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { HPA } from '@/lib/k8s/kind-keys';
import type { Writer } from '@/lib/k8s/managed-fields';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';
import type { FieldCursor } from './compare/field-cursor';
import { Declarations, DESIRED } from './declarations';
import { declarationOf } from './providers';

const SCALING_MANAGER = /^(keda(-operator)?|flagger)$/;

/** The workloads whose replicas the object sets. A vertical autoscaler sets none. */
function scaledBy({ kind, references }: Summary): ObjectId[] {
  if (kind === 'VerticalPodAutoscaler') return [];
  return references.flatMap((reference) => (reference.type === 'scales' && 'id' in reference ? [reference.id] : []));
}

export function scalersOf(topology: Topology, id: ObjectId): Summary[] {
  return topology.referrers(id).filter((referrer) => scaledBy(referrer).includes(id));
}

/** A sentence that names the autoscaler. An inactive autoscaler excuses only the replica count that it wrote itself. */
export function autoscalerNote(topology: Topology, id: ObjectId, replicas: FieldCursor): string | undefined {
  const wroteThem = replicas.ownership.owners.some(
    (writer) => isAutoscaling(writer) || SCALING_MANAGER.test(writer.manager),
  );
  const scaler = scalersOf(topology, id).find((each) => wroteThem || isActing(topology, each, replicas));
  if (scaler) return `${nameWithKind(scaler.id)} sets the replicas.`;
  const isLeft = (wroteThem || replicas.declared === undefined) && replicas.ownership.owners.every(isAutoscaling);
  const former = isLeft ? displacedScaler(topology, id) : undefined;
  return former && `${nameWithKind(former)} is declared to set the replicas.`;
}

/**
 * Finds a declared autoscaler that was deleted or retargeted. That change is the drift, not the replica count it left.
 */
function displacedScaler(topology: Topology, id: ObjectId): ObjectId | undefined {
  const { kind, namespace, name } = parseId(id);
  topology.read(DESIRED);
  const declared = [...topology.graph.index(Declarations).desired.beside(id)].filter((each) => isOfKind(each, HPA));
  return [...declared, ...topology.list(HPA, namespace).map((each) => each.id)].find((scaler) => {
    if (!topology.allows(scaler) || scalersOf(topology, id).some((each) => each.id === scaler)) return false;
    const declaration = declarationOf(topology, scaler, topology.storedBody(scaler));
    const target = new Field(declaration?.object).get('spec', 'scaleTargetRef').stringMap;
    return target.kind === kind && target.name === name;
  });
}

/** Zero replicas switch a HorizontalPodAutoscaler off, unless it may scale to zero itself. */
function isActing(topology: Topology, { id, kindKey, health }: Summary, { live, ownership }: FieldCursor): boolean {
  if (kindKey === HPA && live === 0) return new Field(topology.body(id)).get('spec', 'minReplicas').number === 0;
  // Scaling is not recorded in `managedFields` if the replicas had no manager, so check the autoscaler's status.
  if (
    kindKey === HPA &&
    ownership.writers.length === 0 &&
    new Field(topology.body(id)).get('status', 'desiredReplicas').number === live
  )
    return true;
  // Flagger keeps the target at zero after a failed release too.
  return kindKey === 'flagger.app/Canary' || (health.state !== 'suspended' && health.state !== 'degraded');
}

/** Whether the HorizontalPodAutoscaler controller made the write. */
export function isAutoscaling({ manager, subresource }: Partial<Writer>): boolean {
  return manager === 'kube-controller-manager' && subresource === 'scale';
}
