import { createHash } from 'node:crypto';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';

/** When the seeded cluster was made. */
export const SEEDED_AT = '2025-01-06T09:00:00Z';

/** Real ids do not compress, so these must not either. */
export function hexOf(seed: string, length: number): string {
  return createHash('sha256').update(seed).digest('hex').slice(0, length);
}

export function uidOf(kind: string, namespace: string | undefined, name: string): string {
  return hexOf(`${kind}/${namespace ?? ''}/${name}`, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export function head(
  apiVersion: string,
  kind: string,
  namespace: string | undefined,
  name: string,
  more: JsonObject = {},
): KubeObject {
  const uid = uidOf(kind, namespace, name);
  return { apiVersion, kind, metadata: { name, namespace, uid, creationTimestamp: SEEDED_AT, ...more } };
}

export function ownedBy(apiVersion: string, kind: string, namespace: string, name: string): JsonObject[] {
  return [{ apiVersion, kind, name, uid: uidOf(kind, namespace, name), controller: true, blockOwnerDeletion: true }];
}

export function addressOf(network: number, index: number): string {
  return `10.${network + (index >> 16)}.${(index >> 8) & 255}.${index & 255}`;
}
