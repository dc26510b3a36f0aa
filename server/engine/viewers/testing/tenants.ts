// Two tenants of one cluster. Every name that a tenant has holds the name of its namespace.
import { gzipSync } from 'node:zlib';

export const ALICE = { user: 'alice', groups: [] };
/** Bob's permissions come from his group. */
export const BOB = { user: 'bob', groups: ['foresters'] };
export const ROOT = { user: 'root', groups: [] };

const RBAC = 'apiVersion: rbac.authorization.k8s.io/v1';

export function documents(...parts: string[]): string {
  return parts.join('\n---\n');
}

export function binding(name: string, namespace: string | null, role: string, subject: string): string {
  const [kind, who] = subject.split(' ');
  const place =
    namespace === null
      ? 'kind: ClusterRoleBinding, metadata: {'
      : `kind: RoleBinding, metadata: {namespace: ${namespace},`;
  return `{${RBAC}, ${place} name: ${name}}, roleRef: {kind: ClusterRole, name: ${role}}, subjects: [{kind: ${kind!}, name: "${who!}"}]}`;
}

export function clusterRole(name: string, verb: string, group: string, resources: string): string {
  return `{${RBAC}, kind: ClusterRole, metadata: {name: ${name}}, rules: [{verbs: [${verb}], apiGroups: ["${group}"], resources: [${resources}]}]}`;
}

export function configMap(namespace: string, name: string, value = name): string {
  return `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ${namespace}, name: ${name}}, data: {key: ${value}}}`;
}

function deployment(tenant: string, name: string, image: string): string {
  return `
apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}, namespace: ${tenant}}
spec:
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}}
    spec:
      serviceAccountName: ${tenant}-robot
      containers: [{name: ${tenant}-app, image: "${image}", envFrom: [{configMapRef: {name: ${tenant}-settings}}]}]`;
}

/**
 * A tenant's manifests. Its NetworkPolicy selects peers in every namespace, and its ServiceAccount has a role in all.
 */
export function tenant(name: string): string {
  const here = (own: string) => `metadata: {namespace: ${name}, name: ${name}-${own}}`;
  const anyone = '[{namespaceSelector: {}}]';
  return documents(
    `{apiVersion: v1, kind: Namespace, metadata: {name: ${name}}}`,
    `{apiVersion: v1, kind: ServiceAccount, ${here('robot')}}`,
    configMap(name, `${name}-settings`),
    configMap(name, `${name}-doomed`),
    deployment(name, `${name}-web`, 'nginx:1'),
    deployment(name, `${name}-sick`, 'nginx:missing'),
    `{apiVersion: v1, kind: Service, ${here('web')}, spec: {selector: {app: ${name}-web}, ports: [{port: 80}]}}`,
    `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, ${here('open')}, spec: {podSelector: {matchLabels: {app: ${name}-web}}, ingress: [{from: ${anyone}}], egress: [{to: ${anyone}}]}}`,
    `{${RBAC}, kind: ClusterRoleBinding, metadata: {name: ${name}-robot}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, namespace: ${name}, name: ${name}-robot}]}`,
    `{${RBAC}, kind: Role, ${here('reader')}, rules: [{verbs: [get], apiGroups: [""], resources: [pods, secrets]}]}`,
    `{${RBAC}, kind: RoleBinding, ${here('robot')}, roleRef: {kind: Role, name: ${name}-reader}, subjects: [{kind: ServiceAccount, namespace: ${name}, name: ${name}-robot}]}`,
  );
}

/** A release in `home` that declares an object in each tenant's namespace. */
export function helmRecord(home: string, tenants: readonly string[]): string {
  const manifest = documents(...tenants.map((name) => configMap(name, `${name}-only-in-helm`)));
  const release = gzipSync(JSON.stringify({ namespace: home, manifest })).toString('base64');
  const labels = `{owner: helm, name: ${home}-chart, version: "1", status: deployed}`;
  return `{apiVersion: v1, kind: Secret, metadata: {namespace: ${home}, name: sh.helm.release.v1.${home}-chart.v1, labels: ${labels}}, stringData: {release: "${release}"}}`;
}

/** Alice administers maple, and Bob may view birch. Everyone may list the Nodes, and nobody the Namespaces. */
export const RIGHTS = documents(
  clusterRole('node-lister', 'list', '', 'nodes'),
  clusterRole('meter-reader', 'list', 'metrics.k8s.io', 'pods'),
  binding('nodes', null, 'node-lister', 'Group system:authenticated'),
  binding('root', null, 'cluster-admin', 'User root'),
  binding('owner', 'maple', 'admin', 'User alice'),
  binding('meters', 'maple', 'meter-reader', 'User alice'),
  binding('owner', 'birch', 'view', 'Group foresters'),
  binding('meters', 'birch', 'meter-reader', 'Group foresters'),
);
