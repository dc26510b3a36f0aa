// The changes that a cluster makes by itself, which are not drift from a baseline.
import type { Difference } from '@/lib/analysis/drift/compare/difference';
import type { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';
import { isApplier } from '@/lib/analysis/drift/compare/writers';
import { releaseNamedBy } from '@/lib/analysis/drift/declaration-of';
import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import { isAccountedFor, isTransient, mayBeStray } from '@/lib/analysis/drift/undeclared';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { NODE } from '@/lib/k8s/kind-keys';
import { Ownership, type Writer } from '@/lib/k8s/managed-fields';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';

const RECORD_KIND = /^(core\/Endpoints|discovery\.k8s\.io\/EndpointSlice|metrics\.k8s\.io\/\w+)$/;
const CLUSTER_MANAGER =
  /^(kube-(controller-manager|apiserver|scheduler)|kubelet|k3s|.*cloud-controller-manager|cluster-autoscaler|cert-manager.*|api-priority-and-fairness-.*)$/;
/** Where controllers keep their own notes on an object. */
const NOTES = /^\.metadata\.(annotations|finalizers)\b/;
/** The API server assigns these without a field manager, and assigns new values when an object is recreated. */
const ASSIGNED = /^\.(metadata\.finalizers|spec\.(clusterIPs?|healthCheckNodePort|ports\[]\.nodePort|nodeName)$)/;

/** True if the object has no owner and is not a record, such as a Lease or a Helm release Secret. */
export function isTopLevel({ owners, kindKey, labels }: Summary, topology: Pick<Topology, 'definition'>): boolean {
  const isRecord = topology.definition(kindKey).role === 'bookkeeping' || RECORD_KIND.test(kindKey);
  return owners.length === 0 && !isRecord && labels.owner !== 'helm';
}

export function comesByItself(summary: Summary, object: KubeObject, policy: DriftPolicy): boolean {
  if (summary.kindKey === NODE) return true;
  if (Ownership.of(object).writers.some(({ manager }) => policy.isPersonsTool(manager))) return false;
  const root = new Field(object);
  return (
    !mayBeStray(summary) ||
    isTransient(root) ||
    root.get('metadata', 'annotations', 'pv.kubernetes.io/provisioned-by').exists ||
    (isAccountedFor(object) && releaseNamedBy(object) === undefined)
  );
}

export function goesByItself(summary: Summary, object: KubeObject, policy: DriftPolicy): boolean {
  if (summary.health.state === 'terminating' || isTransient(new Field(object))) return true;
  // A controller creates a StatefulSet's claims, but a deleted claim means lost data and is always reported.
  return summary.kind !== 'PersistentVolumeClaim' && comesByItself(summary, object, policy);
}

/** A removed field has no manager, so a removal is judged by the field's manager in the baseline. */
export function isBookkeeping({ change, place }: Difference, saved: Json | undefined, policy: DriftPolicy): boolean {
  const { owners, writers } = change === 'removed' ? ownershipIn(saved, place) : place.ownership;
  const authors = owners.length > 0 ? owners : writers;
  const isRoutine = (writer: Writer): boolean =>
    CLUSTER_MANAGER.test(writer.manager) ||
    writer.subresource === 'status' ||
    (NOTES.test(place.trail) && !policy.isPersonsTool(writer.manager) && !isApplier(writer));
  const isHeadless = place.declared === 'None' || place.live === 'None';
  return authors.length > 0 ? authors.every(isRoutine) : ASSIGNED.test(place.trail) && !isHeadless;
}

function ownershipIn(saved: Json | undefined, place: FieldCursor): Ownership {
  return place.lineage.reduce(
    (ownership, { step, declared }, depth) =>
      typeof step === 'string' ? ownership.field(step, depth > 0) : ownership.item(declared),
    Ownership.of(saved),
  );
}
