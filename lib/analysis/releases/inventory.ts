// What an Application, a Kustomization or a HelmRelease says that it deploys.
import { Field } from '@/lib/k8s/field';
import { isOfKind, kindKey, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { ARGO_APPLICATION, FLUX_HELM_RELEASE, HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { Ownership } from '@/lib/k8s/managed-fields';
import { usualName } from '@/lib/k8s/managers';
import type { KindCatalog } from '@/lib/kinds/catalog';
import { instanceNames, marksOf } from './marks';

/** Each listed object, with Argo CD's sync status for it. */
export type Inventory = ReadonlyMap<ObjectId, string | undefined>;

const IN_CLUSTER = /^https:\/\/kubernetes\.default(\.svc(\.cluster\.local)?)?(:443)?\/?$/;

export function inventoryOf(id: ObjectId, object: KubeObject, catalog: KindCatalog): Inventory {
  const root = new Field(object);
  const place = (group: string | undefined, kind = '', namespace: string | undefined, name = ''): ObjectId => {
    const key = kindKey(group, kind);
    return objectId(key, catalog.find(key)?.namespaced === false ? null : namespace, name);
  };
  if (parseId(id).kindKey === ARGO_APPLICATION) {
    const resources = root.get('status', 'resources').items();
    return new Map(
      resources.flatMap((resource) => {
        const { group, kind, namespace, name, status, hook } = resource.stringMap;
        return kind && name ? [[place(group, kind, namespace, name), hook === 'true' ? HOOK : status]] : [];
      }),
    );
  }
  if (otherClusterOf(root) !== undefined) return new Map();
  const listed = root
    .get('status', 'inventory', 'entries')
    .items()
    .flatMap((entry) => {
      // `NAMESPACE_NAME_GROUP_KIND`, where a colon in an RBAC name is written as two underscores.
      const [, namespace, name, group, kind] =
        /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(entry.get('id').string ?? '') ?? [];
      return name ? [place(group, kind, namespace, name.replaceAll('__', ':'))] : [];
    });
  if (parseId(id).kindKey === FLUX_HELM_RELEASE) listed.push(helmReleaseOf(root));
  return new Map(listed.map((member) => [member, undefined]));
}

/** A stand-in sync status for a hook, which has none. A deleted hook is no longer a member. */
export const HOOK = 'Hook';

/** The destination cluster's name. Undefined for `in-cluster` and `https://kubernetes.default.svc`. */
export function otherClusterOf(release: Field): string | undefined {
  const kubeConfig = release.get('spec', 'kubeConfig');
  if (kubeConfig.exists)
    return (
      (kubeConfig.get('secretRef').exists ? kubeConfig.get('secretRef') : kubeConfig.get('configMapRef')).get('name')
        .string ?? 'another cluster'
    );
  const { server, name } = release.get('spec', 'destination').stringMap;
  if (server) return IN_CLUSTER.test(server) ? undefined : server;
  return name && name !== 'in-cluster' ? name : undefined;
}

/**
 * Argo CD may know this cluster by any name or address. A local object with the Application's tracking mark proves it.
 */
export function hasMemberHere(
  application: ObjectId,
  bodyOf: (id: ObjectId) => KubeObject | undefined,
  catalog: KindCatalog,
): boolean {
  const body = isOfKind(application, ARGO_APPLICATION) ? bodyOf(application) : undefined;
  const home = new Field(body).get('status', 'controllerNamespace').string;
  const names = instanceNames(application).slice(home === undefined || home === parseId(application).namespace ? 0 : 1);
  return [...(body ? inventoryOf(application, body, catalog).keys() : [])].some((id) => {
    const member = bodyOf(id);
    if (member === undefined) return false;
    const tracked = marksOf(id, member)?.application;
    if (tracked !== undefined) return tracked !== null && names.includes(tracked);
    // Charts set the tracking label too, so the label counts only on objects that Argo CD has written.
    const labels = new Field(member).get('metadata', 'labels').stringMap;
    return (
      Object.entries(labels).some(([key, value]) => key.endsWith('/instance') && names.includes(value)) &&
      Ownership.of(member).writers.some(({ manager }) => usualName(manager) === 'argocd-application-controller')
    );
  });
}

/** The Helm release that a Flux HelmRelease creates. Flux may shorten the name, so it is read from the history. */
export function helmReleaseOf(helmRelease: Field): ObjectId {
  const { name = '', namespace } = helmRelease.get('metadata').stringMap;
  const { releaseName, targetNamespace, storageNamespace } = helmRelease.get('spec').stringMap;
  const status = helmRelease.get('status');
  return objectId(
    HELM_RELEASE,
    status.get('storageNamespace').string ?? (storageNamespace || namespace),
    status.get('history').items()[0]?.get('name').string ??
      (releaseName || (targetNamespace ? `${targetNamespace}-${name}` : name)),
  );
}
