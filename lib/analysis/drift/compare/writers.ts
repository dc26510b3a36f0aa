import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { isRecord, type Json } from '@/lib/k8s/json';
import { latestFirst, type Ownership, type Writer } from '@/lib/k8s/managed-fields';
import { isDeployTool, isHelm, usualName } from '@/lib/k8s/managers';

/** These write whole objects, and so own what defaulting and admission add to them. */
const WHOLE_OBJECT_COMMAND = /^kubectl-(client-side-apply|last-applied|create|run|expose|autoscale)$/;
/** They apply server-side only a part of objects that others made. */
const PARTIAL_APPLIER = /^(clusterrole-aggregation-controller|kube-controller-manager)$/;

export function isHandEdit({ manager, operation }: Writer, policy: DriftPolicy): boolean {
  return operation !== 'Apply' && policy.isPersonsTool(manager) && !WHOLE_OBJECT_COMMAND.test(manager);
}

/** Whether the writer put a declaration in place, although none may be at hand. Helm 3 and Argo CD do so by an update. */
export function isApplier({ manager, operation, subresource }: Writer): boolean {
  return (operation === 'Apply' || isDeployTool(manager)) && !subresource && !PARTIAL_APPLIER.test(manager);
}

/** `kubectl replace` writes its own edit into the last-applied annotation, which then no longer says what was applied. */
export function wasReplaced(ownership: Ownership): boolean {
  const { owners } = ownership.field('metadata', false).field('annotations', false).field(LAST_APPLIED, false);
  const wasApplied = ownership.contentWriters.some(
    (writer) => isApplier(writer) || writer.manager === 'kubectl-client-side-apply',
  );
  return wasApplied && owners.length > 0 && owners.every(({ manager }) => manager === 'kubectl-replace');
}

/** Those that applied the object before another tool took it over. With `mayBeKubectl`, that tool may be kubectl. */
export function earlierAppliers({ contentWriters }: Ownership, mayBeKubectl = false): Writer[] {
  const isKubectlApply = ({ manager, operation }: Writer): boolean =>
    manager === 'kubectl-client-side-apply' || (manager === 'kubectl' && operation === 'Apply');
  const [latest, ...earlier] = latestFirst(contentWriters).filter(
    (writer) => isDeployTool(writer.manager) || isKubectlApply(writer),
  );
  if (latest === undefined || (isKubectlApply(latest) && !mayBeKubectl)) return [];
  // Helm's command and Flux's controller share one record, and Argo CD's controller has had two names.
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
