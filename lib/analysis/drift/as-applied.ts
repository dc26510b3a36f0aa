// A quick proof that an object has no drift from its last-applied annotation. Most objects pass it while they are still
// parsed, which spares unpacking and comparing them later.
import { kindKeyOf, type KubeObject } from '@/lib/k8s/identity';
import { isRecord, own, type Json, type JsonObject } from '@/lib/k8s/json';
import { SECRET } from '@/lib/k8s/kind-keys';
import { isDeployTool } from '@/lib/k8s/managers';
import { isBuiltInKind } from '@/lib/k8s/schemas/schemas';
import { comparable } from './compare/normalize';
import { ownAnnotation } from './last-applied';
import type { DriftPolicy } from './policy';

/**
 * True if one client-side applier wrote the whole object, and every value that it sent is still there. Whatever else the
 * object holds then came from defaulting or admission. False proves nothing.
 */
export function isAsApplied(live: KubeObject, policy: DriftPolicy): boolean {
  const kind = kindKeyOf(live.apiVersion, live.kind);
  // A Secret can keep keys that are no longer declared, and a custom kind's list keys may have defaults.
  if (kind === SECRET || !isBuiltInKind(kind) || !hasOneApplier(live, policy)) return false;
  const declared = ownAnnotation(live);
  if (declared?.apiVersion !== live.apiVersion) return false;
  // Scaling is not always recorded in managedFields.
  if (replicasOf(declared) !== replicasOf(live)) return false;
  return isContained(comparable(declared, live), comparable(live, live));
}

function hasOneApplier({ metadata: { managedFields } }: KubeObject, policy: DriftPolicy): boolean {
  let appliers = 0;
  for (const entry of Array.isArray(managedFields) ? managedFields : []) {
    if (!isRecord(entry) || typeof entry.manager !== 'string' || !isRecord(entry.fieldsV1)) return false;
    const { manager, operation, subresource } = entry;
    const isApplier =
      manager === 'kubectl-client-side-apply' || (isDeployTool(manager) && !policy.isPersonsTool(manager));
    if (isApplier && operation === 'Update' && !subresource) appliers++;
    else if (subresource !== 'status' || isApplier || policy.isPersonsTool(manager)) return false;
  }
  return appliers === 1;
}

function replicasOf({ spec }: JsonObject): Json | undefined {
  return isRecord(spec) ? spec.replicas : undefined;
}

function isContained(declared: Json | undefined, live: Json | undefined): boolean {
  if (declared === live || declared === undefined) return true;
  if (Array.isArray(declared)) {
    // The API server leaves an empty list out.
    if (live === undefined) return declared.length === 0;
    return (
      Array.isArray(live) && live.length === declared.length && declared.every((item, at) => isSameItem(item, live[at]))
    );
  }
  if (!isRecord(declared) || !isRecord(live)) return declared === null && live === undefined;
  for (const key in declared) if (!isContained(declared[key], own(live, key))) return false;
  return true;
}

/** A port is known by its protocol too, so one that became UDP is another port. */
function isSameItem(declared: Json, live: Json | undefined): boolean {
  if (isRecord(declared) && isRecord(live) && (declared.protocol ?? 'TCP') !== (live.protocol ?? 'TCP')) return false;
  return isContained(declared, live);
}
