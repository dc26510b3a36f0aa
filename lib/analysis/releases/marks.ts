// Marks are the labels and annotations with which Argo CD, Flux and Helm track the objects that they deploy.
import { kindKey, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { isRecord, type Json } from '@/lib/k8s/json';
import { FLUX_HELM_RELEASE, FLUX_KUSTOMIZATION, HELM_RELEASE } from '@/lib/k8s/kind-keys';

export const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
export const HELM_RELEASE_NAME = 'meta.helm.sh/release-name';
export const KUSTOMIZE_GROUP = 'kustomize.toolkit.fluxcd.io';
export const HELM_GROUP = 'helm.toolkit.fluxcd.io';

/**
 * The releases that an object's marks name. Controllers copy marks to their dependents, so a mark alone is no proof.
 */
export type Marks = {
  /** `APP` or `NAMESPACE_APP`. Null if the tracking id names another object, which means that it was copied. */
  application?: string | null;
  kustomization?: ObjectId;
  fluxHelmRelease?: ObjectId;
  /** The id uses the release's target namespace, which may differ from the namespace of its records. */
  helmRelease?: ObjectId;
};

/** Undefined for an object without marks, as most are. Keep this fast: it runs for every write. */
export function marksOf(id: ObjectId, { metadata: { labels, annotations } }: KubeObject): Marks | undefined {
  const trackingId = textAt(annotations, TRACKING_ID);
  const marks: Marks = {
    application: trackingId === undefined ? undefined : trackedBy(trackingId, id),
    kustomization: idAt(labels, FLUX_KUSTOMIZATION, `${KUSTOMIZE_GROUP}/name`),
    fluxHelmRelease: idAt(labels, FLUX_HELM_RELEASE, `${HELM_GROUP}/name`),
    helmRelease: idAt(annotations, HELM_RELEASE, HELM_RELEASE_NAME),
  };
  return (trackingId ?? marks.kustomization ?? marks.fluxHelmRelease ?? marks.helmRelease) ? marks : undefined;
}

/** An Application's name in tracking marks: `bare` in Argo CD's own namespace, and `qualified` in any other. */
export function instanceNames(application: ObjectId): [bare: string, qualified: string] {
  const { namespace, name } = parseId(application);
  return [name, `${namespace ?? ''}_${name}`];
}

/** The id is `APP:group/Kind:namespace/name`. For a cluster-scoped object, the namespace is the destination's. */
function trackedBy(trackingId: string, id: ObjectId): string | null {
  const [, application, group, kind = '', namespace, name] =
    /^([^:]+):([^/]*)\/([^:]+):([^/]*)\/(.+)$/.exec(trackingId) ?? [];
  const self = parseId(id);
  const isOwn =
    kindKey(group, kind) === self.kindKey && name === self.name && (self.namespace ?? namespace) === namespace;
  return isOwn ? (application ?? null) : null;
}

/** Each tool's namespace key is its name key plus "space", as in `release-name` and `release-namespace`. */
function idAt(map: Json | undefined, kind: string, nameKey: string): ObjectId | undefined {
  const name = textAt(map, nameKey);
  const namespace = name && textAt(map, `${nameKey}space`);
  return name && namespace ? objectId(kind, namespace, name) : undefined;
}

function textAt(map: Json | undefined, key: string): string | undefined {
  const value = isRecord(map) ? map[key] : undefined;
  return typeof value === 'string' && value !== '' ? value : undefined;
}
