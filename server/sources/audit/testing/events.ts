import type { JsonObject } from '@/lib/k8s/json';
import { NOW } from '@/lib/testing/cluster';

type Request = { verb?: string; at?: number; name?: string; manager?: string; code?: number; subresource?: string };

let requests = 0;

/** A line as the API server writes it: by default, a `kubectl edit` of ConfigMap shop/settings. */
export function auditLine(user: string, request: Request = {}, more: JsonObject = {}): string {
  const { verb = 'patch', at = NOW, name = 'settings', manager = 'kubectl-edit', code = 200, subresource } = request;
  const event = {
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    level: 'Metadata',
    auditID: `request-${String(++requests).padStart(6, '0')}`,
    stage: 'ResponseComplete',
    requestURI: `/api/v1/namespaces/shop/configmaps/${name}?fieldManager=${manager}`,
    verb,
    user: { username: user },
    userAgent: 'kubectl/v1.34.3 (linux/amd64)',
    objectRef: { resource: 'configmaps', namespace: 'shop', name: name || undefined, apiVersion: 'v1', subresource },
    responseStatus: { metadata: {}, code },
    requestReceivedTimestamp: new Date(at).toISOString().replace('Z', '123Z'),
    stageTimestamp: new Date(at + 5).toISOString(),
    ...more,
  };
  return `${JSON.stringify(event)}\n`;
}
