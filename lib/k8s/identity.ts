import type { JsonObject } from './json';

/** `group/Kind/namespace/name`, such as `apps/Deployment/shop/web` or `core/Node/_/node-1`. The name may hold slashes. */
export type ObjectId = string;
/** `group/Kind`, such as `core/Pod`. */
export type KindKey = string;
export type Identity = { group: string; kind: string; namespace: string | null; name: string };

/** An API object whose identity has been checked at a source's boundary. Everything else in it is untrusted. */
export type KubeObject = JsonObject & {
  apiVersion: string;
  kind: string;
  metadata: JsonObject & { name: string; namespace?: string; uid?: string; resourceVersion?: string };
};

/** Stands for "no namespace" in ids, URLs and indexes. No namespace can have this name. */
export const CLUSTER_SCOPE = '_';

/** Old dumps and owner references still name the group that these kinds have left. */
const MOVED_FROM_EXTENSIONS = new Map([
  ['Deployment', 'apps'],
  ['ReplicaSet', 'apps'],
  ['DaemonSet', 'apps'],
  ['Ingress', 'networking.k8s.io'],
  ['NetworkPolicy', 'networking.k8s.io'],
]);

/** Takes a group as the API spells it, where the core group is empty. */
export function kindKey(group: string | undefined, kind: string): KindKey {
  if (group === undefined || group === '') return `core/${kind}`;
  return `${group === 'extensions' ? (MOVED_FROM_EXTENSIONS.get(kind) ?? group) : group}/${kind}`;
}

export function kindKeyOf(apiVersion: string, kind: string): KindKey {
  return kindKey(apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/'))), kind);
}

export function splitKindKey(key: KindKey): { group: string; kind: string } {
  const slash = key.indexOf('/');
  return { group: key.slice(0, slash), kind: key.slice(slash + 1) };
}

/** The kind's API group, which is empty for the core group. */
export function apiGroupOf(key: KindKey): string {
  const { group } = splitKindKey(key);
  return group === 'core' ? '' : group;
}

/** "Pod", or "every kind of metrics.k8s.io" for a group that could not be discovered. */
export function kindLabel(key: KindKey): string {
  const { group, kind } = splitKindKey(key);
  return kind === '*' ? `every kind of ${group}` : kind;
}

export function objectId(kind: KindKey, namespace: string | null | undefined, name: string): ObjectId {
  return `${kind}/${namespace || CLUSTER_SCOPE}/${name}`;
}

export function idOf(object: KubeObject): ObjectId {
  return objectId(kindKeyOf(object.apiVersion, object.kind), object.metadata.namespace, object.metadata.name);
}

export function isNamespaceName(text: string): boolean {
  return /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(text);
}

const ID_PATTERN = /^([^/]+)\/([^/]+)\/([^/]+)\/(.+)$/s;

export function isObjectId(text: string): boolean {
  return ID_PATTERN.test(text);
}

export function parseId(id: ObjectId): Identity & { kindKey: KindKey } {
  const [, group = '', kind = '', namespace = CLUSTER_SCOPE, name = ''] = ID_PATTERN.exec(id) ?? [];
  return { group, kind, kindKey: `${group}/${kind}`, namespace: namespace === CLUSTER_SCOPE ? null : namespace, name };
}

export function isOfKind(id: ObjectId, kind: KindKey): boolean {
  return id.startsWith(`${kind}/`);
}

/** "Deployment web", for sentences. */
export function nameWithKind(id: ObjectId): string {
  const { kind, name } = parseId(id);
  return `${kind} ${name}`;
}

/** "Deployment shop/web", for text in which the namespace is not implied. */
export function fullName(id: ObjectId): string {
  const { kind, namespace, name } = parseId(id);
  return `${kind} ${namespace === null ? '' : `${namespace}/`}${name}`;
}

/** Whether an object is in a namespace, which may be `CLUSTER_SCOPE`. With none given, every object is. */
export function isIn(id: ObjectId, namespace: string | undefined): boolean {
  if (namespace === undefined) return true;
  const start = id.indexOf('/', id.indexOf('/') + 1) + 1;
  return id.indexOf('/', start) === start + namespace.length && id.startsWith(namespace, start);
}
