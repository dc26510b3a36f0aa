import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { isRecord, type Json } from '@/lib/k8s/json';
import { latestFirst, type Ownership, type Writer } from '@/lib/k8s/managed-fields';
import { isDeployTool, isHelm, usualName } from '@/lib/k8s/managers';

/** These commands send whole objects, so they also own the fields that defaulting and admission add. */
const WHOLE_OBJECT_COMMAND = /^kubectl-(client-side-apply|last-applied|create|run|expose|autoscale)$/;
/** These managers server-side apply only a few fields of objects that others created. */
const PARTIAL_APPLIER = /^(clusterrole-aggregation-controller|kube-controller-manager)$/;

export function isHandEdit({ manager, operation }: Writer, policy: DriftPolicy): boolean {
  return operation !== 'Apply' && policy.isPersonsTool(manager) && !WHOLE_OBJECT_COMMAND.test(manager);
}

/** Whether the writer applied a manifest, even one that Driftmap lacks. Helm 3 and Argo CD apply with an Update. */
export function isApplier({ manager, operation, subresource }: Writer): boolean {
  return (operation === 'Apply' || isDeployTool(manager)) && !subresource && !PARTIAL_APPLIER.test(manager);
}

/**
 * `kubectl replace` overwrites the last-applied annotation with its edit, so the annotation no longer shows the last
 * apply.
 */
export function wasReplaced(ownership: Ownership): boolean {
  const { owners } = ownership.field('metadata', false).field('annotations', false).field(LAST_APPLIED, false);
  const wasApplied = ownership.contentWriters.some(
    (writer) => isApplier(writer) || writer.manager === 'kubectl-client-side-apply',
  );
  return wasApplied && owners.length > 0 && owners.every(({ manager }) => manager === 'kubectl-replace');
}

/**
 * The managers that applied the object before another tool took over. With `mayBeKubectl`, the new tool may be kubectl.
 */
export function earlierAppliers({ contentWriters }: Ownership, mayBeKubectl = false): Writer[] {
  const isKubectlApply = ({ manager, operation }: Writer): boolean =>
    manager === 'kubectl-client-side-apply' || (manager === 'kubectl' && operation === 'Apply');
  const [latest, ...earlier] = latestFirst(contentWriters).filter(
    (writer) => isDeployTool(writer.manager) || isKubectlApply(writer),
  );
  if (latest === undefined || (isKubectlApply(latest) && !mayBeKubectl)) return [];
  // The Helm CLI and helm-controller share one release record, and Argo CD's controller has had two manager names.
  const toolOf = ({ manager }: Writer): string => (isHelm(manager) ? 'helm' : usualName(manager));
  return earlier.filter((writer) => toolOf(writer) !== toolOf(latest) && writer.time !== latest.time);
}

/** The writer that owns most of what is declared. */
export function mainWriter(declared: Json | undefined, ownership: Ownership): Writer | undefined {
  const scores = ownership.writers.map((writer) => ({ writer, owned: countOwned(declared, ownership.only(writer)) }));
  return scores.filter(({ owned }) => owned > 0).sort((a, b) => b.owned - a.owned)[0]?.writer;
}

function countOwned(value: Json | undefined, ownership: Ownership): number {
  if (ownership.writers.length === 0) return 0;
  if (!isRecord(value) || ownership.isUndivided) return 1;
  return Object.entries(value).reduce((sum, [key, item]) => sum + countOwned(item, ownership.field(key)), 0);
}
