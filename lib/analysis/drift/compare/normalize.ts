import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';

/** Keys that routine commands write without changing anything that was declared. */
const BOOKKEEPING = new Set([
  LAST_APPLIED,
  'kubectl.kubernetes.io/restartedAt',
  'kubernetes.io/change-cause',
  'deployment.kubernetes.io/revision',
  'deprecated.daemonset.template.generation',
  ...['requestedAt', 'forceAt', 'resetAt'].map((name) => `reconcile.fluxcd.io/${name}`),
  ...['refresh', 'hydrate'].map((name) => `argocd.argoproj.io/${name}`),
]);

/** Where built-in kinds keep a pod's spec. */
const POD_HOLDERS = [[], ['spec', 'template'], ['spec', 'jobTemplate', 'spec', 'template']];

/** The part of an object that can be declared, in the spelling that the API server stores. */
export function comparable(object: JsonObject, live: JsonObject): JsonObject {
  const { status, metadata, ...rest } = object;
  const { labels, annotations, finalizers } = isRecord(metadata) ? metadata : {};
  let result: JsonObject = { ...rest, metadata: { labels, annotations, finalizers } };
  result.apiVersion = live.apiVersion;
  for (const path of POD_HOLDERS) result = update(result, path, normalizePod);

  if (live.kind === 'Secret' && live.apiVersion === 'v1') {
    const { data, stringData, ...secret } = result;
    return { ...secret, data: { ...(isRecord(data) && data), ...(isRecord(stringData) && stringData) } };
  }
  // Asking Argo CD for a sync writes the request into the Application.
  if (live.kind === 'Application') result.operation = undefined;
  if (live.kind === 'ClusterRole' && new Field(live).get('aggregationRule').exists) result.rules = undefined;
  if (object.apiVersion === 'autoscaling/v1' && live.apiVersion !== object.apiVersion) {
    return update(result, ['spec'], withMetrics);
  }
  return result;
}

/** Copies only the objects along the path, and only if the path exists. */
function update(object: JsonObject, path: readonly string[], change: (found: JsonObject) => JsonObject): JsonObject {
  const [key, ...rest] = path;
  if (key === undefined) return change(object);
  const inner = object[key];
  return isRecord(inner) ? { ...object, [key]: update(inner, rest, change) } : object;
}

function normalizePod(holder: JsonObject): JsonObject {
  const tidy = update(holder, ['metadata', 'annotations'], (annotations) =>
    Object.fromEntries(Object.entries(annotations).filter(([key]) => !BOOKKEEPING.has(key))),
  );
  // The server keeps the old `serviceAccount` equal to `serviceAccountName`, so they are one field.
  return update(tidy, ['spec'], (spec) => {
    const { serviceAccount, ...rest } = spec;
    if (typeof serviceAccount !== 'string' || !isBuiltInPod(holder, spec)) return spec;
    return { ...rest, serviceAccountName: new Field(spec).get('serviceAccountName').string ?? serviceAccount };
  });
}

function isBuiltInPod({ kind }: JsonObject, spec: JsonObject): boolean {
  return (kind === undefined || kind === 'Pod') && Array.isArray(spec.containers);
}

/** Converts an autoscaling/v1 spec to v2, the version that Driftmap reads. No other kind is converted. */
function withMetrics({ targetCPUUtilizationPercentage: averageUtilization, ...spec }: JsonObject): JsonObject {
  if (typeof averageUtilization !== 'number') return spec;
  const metric: Json = {
    type: 'Resource',
    resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization } },
  };
  return { ...spec, metrics: [metric] };
}
