import { createHash } from 'node:crypto';
import { heartbeatField, steadyManagedFields } from '@/lib/k8s/changes/heartbeat';
import { idOf, type KubeObject, type ObjectId } from '@/lib/k8s/identity';

/** Distinguishes heartbeats, such as Lease renewals and Node status heartbeats, from real changes. */
export class HeartbeatFilter {
  private readonly fingerprints = new Map<ObjectId, string>();

  isChange(object: KubeObject): boolean {
    const id = idOf(object);
    const fingerprint = fingerprintOf(object);
    if (this.fingerprints.get(id) === fingerprint) return false;
    this.fingerprints.set(id, fingerprint);
    return true;
  }

  forget(id: ObjectId): void {
    this.fingerprints.delete(id);
  }
}

function fingerprintOf(object: KubeObject): string {
  const heartbeat = heartbeatField(object);
  const managedFields = steadyManagedFields(object);
  const steady = { ...object, metadata: { ...object.metadata, resourceVersion: undefined, managedFields } };
  const text = JSON.stringify(steady, (key, item: unknown) => (key === heartbeat ? undefined : item));
  return createHash('sha256').update(text).digest('base64');
}
