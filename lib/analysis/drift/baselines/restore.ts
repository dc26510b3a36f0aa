import { applierOf } from '@/lib/analysis/drift/restore/applier';
import { recreate } from '@/lib/analysis/drift/restore/recreate';
import type { DeclarationSource, Restore } from '@/lib/analysis/drift/types';
import { parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { isRecord, type JsonObject } from '@/lib/k8s/json';
import { CLAIM, JOB, SERVICE, VOLUME } from '@/lib/k8s/kind-keys';

const WITHOUT_DATA = 'No command is offered, since it would come back without its data. Restore it from a backup.';
const NOT_RECREATED: Partial<Record<string, string>> = {
  [JOB]: 'No command is offered, since the Job would run again. If it should, apply its manifest.',
  [CLAIM]: WITHOUT_DATA,
  [VOLUME]: WITHOUT_DATA,
};

/**
 * The command that recreates a saved object, without server-assigned fields. `isContested` means that a Helm release
 * has since declared other values, so Helm must not become the manager of the saved ones.
 */
export function restoreSaved(
  id: ObjectId,
  saved: KubeObject,
  { source, isContested }: { source: DeclarationSource; isContested: boolean },
  flags: readonly string[],
): Restore {
  const { kindKey } = parseId(id);
  const restoreNote = NOT_RECREATED[kindKey];
  if (restoreNote !== undefined) return { restoreNote };
  const { status, metadata, ...rest } = saved;
  const { name, namespace, labels, annotations } = metadata;
  const object: JsonObject = { ...rest, metadata: { name, namespace, labels, annotations } };
  if (kindKey === SERVICE && isRecord(object.spec) && object.spec.clusterIP !== 'None') {
    object.spec = { ...object.spec, clusterIP: undefined, clusterIPs: undefined };
  }
  return recreate(id, object, { source, applier: isContested ? undefined : applierOf(saved, source.type) }, flags);
}
