import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { NOW } from '@/lib/testing/cluster';

export const ago = (seconds: number) => new Date(NOW - seconds * 1000).toISOString();

export function made(apiVersion: string, kind: string, name: string, metadata: JsonObject = {}, rest: JsonObject = {}) {
  const stamps = { name, namespace: 'ops', uid: `uid-${name}`, creationTimestamp: ago(3600) };
  return { apiVersion, kind, metadata: { ...stamps, ...metadata }, ...rest } as KubeObject;
}

/** An entry of managedFields for fields such as `spec.size`. */
export function wrote(manager: string, path: string, more: JsonObject = {}): JsonObject {
  const fieldsV1 = path.split('.').reduceRight<JsonObject>((inner, key) => ({ [`f:${key}`]: inner }), {});
  const subresource = path.startsWith('status') ? 'status' : undefined;
  return { manager, operation: 'Update', time: ago(30), subresource, fieldsV1, ...more };
}

export function ownedBy({ apiVersion, kind, metadata: { name, uid } }: KubeObject): JsonObject {
  return { apiVersion, kind, name, uid, controller: true };
}

export function deployment(name: string, wanted = 1, ready = wanted, metadata: JsonObject = {}) {
  const template = { spec: { serviceAccountName: name, containers: [{ name: 'app', image: `example.com/app:1` }] } };
  const counts = { replicas: wanted, updatedReplicas: wanted, readyReplicas: ready, availableReplicas: ready };
  const status = { observedGeneration: 1, ...counts };
  return made(
    'apps/v1',
    'Deployment',
    name,
    { generation: 1, ...metadata },
    { spec: { replicas: wanted, template }, status },
  );
}

export function lease(name: string, holder: string, secondsAgo: number, manager = 'manager') {
  const spec = { holderIdentity: `${holder}_1234`, renewTime: ago(secondsAgo), leaseDurationSeconds: 15 };
  return made('coordination.k8s.io/v1', 'Lease', name, { managedFields: [wrote(manager, 'spec.renewTime')] }, { spec });
}

export function definition(group: string, kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const spec = {
    group,
    names: { kind, plural },
    versions: [{ name: 'v1', storage: true, subresources: { status: {} } }],
  };
  const status = { conditions: [{ type: 'Established', status: 'True' }] };
  const metadata = { namespace: undefined };
  return made('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.${group}`, metadata, { spec, status });
}

/** A custom resource whose status that manager wrote, for generation 1. */
export function resource(group: string, kind: string, name: string, manager?: string, metadata: JsonObject = {}) {
  const managedFields = manager && [wrote('kubectl-create', 'spec.size'), wrote(manager, 'status.conditions')];
  const status = { observedGeneration: 1, conditions: [{ type: 'Ready', status: 'True' }] };
  return made(`${group}/v1`, kind, name, { generation: 1, managedFields, ...metadata }, { spec: { size: 1 }, status });
}

/** A ServiceAccount with a ClusterRole of its own. A rule is like `patch example.com widgets/status`. */
export function granted(account: string, ...rules: string[]) {
  const RBAC = 'rbac.authorization.k8s.io/v1';
  const parsed = rules.map((rule) => {
    const [verb = '', group = '', name = ''] = rule.split(' ');
    return { verbs: [verb], apiGroups: [group === 'core' ? '' : group], resources: [name] };
  });
  const subjects = [{ kind: 'ServiceAccount', name: account, namespace: 'ops' }];
  const roleRef = { kind: 'ClusterRole', name: account };
  return [
    made('v1', 'ServiceAccount', account),
    made(RBAC, 'ClusterRole', account, { namespace: undefined }, { rules: parsed }),
    made(RBAC, 'ClusterRoleBinding', account, { namespace: undefined }, { roleRef, subjects }),
  ];
}
