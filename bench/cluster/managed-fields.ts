import { LAST_APPLIED } from '@/lib/k8s/declaration';
import type { KubeObject } from '@/lib/k8s/identity';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';

const MERGE_KEYS: Record<string, readonly string[]> = {
  containers: ['name'],
  env: ['name'],
  volumes: ['name'],
  volumeMounts: ['mountPath'],
  conditions: ['type'],
  ownerReferences: ['uid'],
  podIPs: ['ip'],
  ports: ['containerPort', 'port', 'protocol'],
};

/** The set of fields in a value, as `fieldsV1` spells it. */
function fieldSet(value: Json | undefined, name = ''): JsonObject {
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [`f:${key}`, fieldSet(item, key)]));
  }
  const keys = MERGE_KEYS[name];
  if (!Array.isArray(value) || keys === undefined) return {};
  return Object.fromEntries(
    value.filter(isRecord).map((item) => {
      const identity = Object.fromEntries(keys.map((key) => [key, item[key]]));
      return [`k:${JSON.stringify(identity)}`, { '.': {}, ...fieldSet(item) }];
    }),
  );
}

/** The object as the API server would hold it after one manager wrote its spec and another its status. */
export function writtenBy(object: KubeObject, time: string, manager: string, statusManager = manager): KubeObject {
  const { apiVersion, kind, metadata, status, ...content } = object;
  const { labels, annotations, ownerReferences } = metadata;
  const owned = JSON.parse(JSON.stringify({ labels, annotations, ownerReferences })) as JsonObject;
  const entry = { operation: 'Update', apiVersion, time, fieldsType: 'FieldsV1' };
  const managedFields: JsonObject[] = [{ manager, ...entry, fieldsV1: fieldSet({ metadata: owned, ...content }) }];
  if (status) {
    managedFields.push({ manager: statusManager, ...entry, fieldsV1: fieldSet({ status }), subresource: 'status' });
  }
  return { ...object, metadata: { ...metadata, managedFields } };
}

/** The object as `kubectl apply` leaves it. */
export function applied(object: KubeObject, time: string): KubeObject {
  const { status, metadata, ...content } = object;
  const { name, namespace, labels } = metadata;
  const annotations = { [LAST_APPLIED]: JSON.stringify({ ...content, metadata: { name, namespace, labels } }) };
  const annotated = { ...object, metadata: { ...metadata, annotations } };
  return writtenBy(annotated, time, 'kubectl-client-side-apply', 'kube-controller-manager');
}
