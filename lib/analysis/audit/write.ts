import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { AuditUser } from '@/lib/k8s/wire';

/** All that is kept of a successful request that may have changed an object. Times are the API server's. */
export type AuditedWrite = {
  auditId: string;
  /** `create` is any request that made an object, an apply too. `delete` includes an eviction. */
  action: 'create' | 'update' | 'delete';
  user: AuditUser;
  /** The name that the API server gives this request in `managedFields`. */
  manager: string;
  subresource?: string;
  began: number;
  ended: number;
  /** The log has no gaps from this time up to this write. */
  loggedSince: number;
};

/** `target` is an object's id, or its `collectionOf` where the log names no object. */
export type TargetedWrite = { target: string; write: AuditedWrite };

/** The key for all objects of a kind in a namespace. `generateName` creates and `deletecollection` name no object. */
export function collectionOf(id: ObjectId): string {
  const { kindKey, namespace } = parseId(id);
  return objectId(kindKey, namespace, '');
}
