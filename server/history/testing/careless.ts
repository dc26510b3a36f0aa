// The story in fixtures/with-credentials.*, which was stored in history schema 2 and baselines 1, before credentials were masked.
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import type { KubeObject } from '@/lib/k8s/identity';

export const PLAIN = 'plain-text-marker';
/** Enough for a checkpoint. */
export const EDITS = 40;

/** Each edit changes the replicas, and every fourth the password. */
export function careless(edit: number): KubeObject {
  const env = [
    { name: 'DB_PASSWORD', value: `${PLAIN}-${Math.floor(edit / 4)}` },
    { name: 'DB_URL', value: `postgres://app:${PLAIN}@db/shop` },
    { name: 'CARD_PIN', value: 'pin-marker' },
  ];
  const spec = { replicas: edit, template: { spec: { containers: [{ name: 'app', env }] } } };
  const declared = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'app', namespace: 'shop' }, spec };
  const annotations = { [LAST_APPLIED]: JSON.stringify(declared) };
  return { ...declared, metadata: { ...declared.metadata, uid: 'app', annotations } };
}

export const SETTINGS: KubeObject = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'settings', namespace: 'shop', uid: 'settings' },
  data: { 'app.ini': `host = db\ntoken = ${PLAIN}\n` },
};
