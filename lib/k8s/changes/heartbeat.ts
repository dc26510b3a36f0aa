import { Field } from '@/lib/k8s/field';
import { kindKeyOf, type KindKey, type KubeObject } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { LEASE, NODE } from '@/lib/k8s/kind-keys';
import type { Patch } from './patch';

const HEARTBEAT_FIELDS = new Map([
  [LEASE, 'renewTime'],
  [NODE, 'lastHeartbeatTime'],
]);

export function hasHeartbeats(kind: KindKey): boolean {
  return HEARTBEAT_FIELDS.has(kind);
}

/** The field that this kind updates as a heartbeat, if it has one. */
export function heartbeatField({ apiVersion, kind }: KubeObject): string | undefined {
  return HEARTBEAT_FIELDS.get(kindKeyOf(apiVersion, kind));
}

/** `managedFields` without timestamps. The API server sorts the entries by time, so a heartbeat can reorder them. */
export function steadyManagedFields({ metadata }: KubeObject): string[] {
  return new Field(metadata.managedFields)
    .items()
    .map(({ value }) => JSON.stringify(value, (key, item: Json) => (key === 'time' ? undefined : item)))
    .sort();
}

/** Whether a write is only a Lease renewal, a Node heartbeat or a new resourceVersion. */
export function isHeartbeat(before: KubeObject, after: KubeObject, patch: Patch): boolean {
  const beat = heartbeatField(after);
  const isStamp = ([path]: Patch[0]): boolean =>
    (path[0] === 'metadata' && (path[1] === 'resourceVersion' || path[1] === 'managedFields')) ||
    (beat !== undefined && path.at(-1) === beat);
  return patch.every(isStamp) && steadyManagedFields(before).join() === steadyManagedFields(after).join();
}
