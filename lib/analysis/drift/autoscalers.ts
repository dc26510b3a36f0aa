// Replicas are no drift while something scales the workload.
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

/** A sentence that names what sets the replicas. One that has stopped still accounts for the number that it left. */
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

/** One that is declared for the workload, and was deleted or aimed elsewhere. That is the drift, and not the number it left. */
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
  // Scaling replicas that had no manager is not recorded, so only its status shows that it set them.
  if (
    kindKey === HPA &&
    ownership.writers.length === 0 &&
    new Field(topology.body(id)).get('status', 'desiredReplicas').number === live
  )
    return true;
  // Flagger keeps the target at zero after a failed release too.
  return kindKey === 'flagger.app/Canary' || (health.state !== 'suspended' && health.state !== 'degraded');
}

/** Whether a write is that of Kubernetes' own autoscaler. */
export function isAutoscaling({ manager, subresource }: Partial<Writer>): boolean {
  return manager === 'kube-controller-manager' && subresource === 'scale';
}
