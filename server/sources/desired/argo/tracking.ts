// The label or the annotation by which Argo CD marks what an Application deploys.
import { TRACKING_ID } from '@/lib/analysis/releases/marks';
import { Field } from '@/lib/k8s/field';
import { kindKey, kindKeyOf, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { CONFIG_MAP, CRD } from '@/lib/k8s/kind-keys';
import type { Cluster } from '@/server/sources/desired/render/inputs';
import { withMetadata } from '@/server/sources/desired/render/rendered';

/** `instance` is the Application's name as it appears in the tracking label or annotation. */
export type Tracking = { instance: string; label?: string; isAnnotated: boolean };

const DEFAULT_LABEL = 'app.kubernetes.io/instance';
const MEMBERS_ASKED = 5;

/** The `argocd-cm` of an Application's controller. */
export function settingsIdOf(id: ObjectId, application: KubeObject | undefined): ObjectId {
  const home = new Field(application).get('status', 'controllerNamespace').string;
  return objectId(CONFIG_MAP, home ?? parseId(id).namespace, 'argocd-cm');
}

/** Argo CD 3 changed the default tracking method. Unless argocd-cm sets one, it is inferred from the live members. */
export function trackingOf(id: ObjectId, cluster: Cluster): Tracking {
  const { name, namespace } = parseId(id);
  const status = new Field(cluster.live(id)).get('status');
  const home = status.get('controllerNamespace').string;
  const settings = new Field(cluster.live(settingsIdOf(id, cluster.live(id)))).get('data').stringMap;
  const { 'application.resourceTrackingMethod': method, 'application.instanceLabelKey': key } = settings;
  const members = status
    .get('resources')
    .items()
    .slice(0, MEMBERS_ASKED)
    .map(({ stringMap: member }) =>
      objectId(kindKey(member.group, member.kind ?? ''), member.namespace, member.name ?? ''),
    )
    .map((member) => new Field(cluster.live(member)).get('metadata'));
  const qualified = `${namespace ?? ''}_${name}`;
  const isAnnotatedAs = (each: string): boolean =>
    members.some((member) => member.get('annotations', TRACKING_ID).string?.startsWith(`${each}:`));
  const instance = (home === undefined ? isAnnotatedAs(qualified) : home !== namespace) ? qualified : name;
  if (!status.exists) return { instance, isAnnotated: false };
  if (method)
    return {
      instance,
      label: method.includes('label') ? (key ?? DEFAULT_LABEL) : undefined,
      isAnnotated: method.includes('annotation'),
    };
  if (isAnnotatedAs(instance)) return { instance, isAnnotated: true };
  const label = [key ?? 'argocd.argoproj.io/instance', DEFAULT_LABEL].find((each) =>
    members.some((member) => member.get('labels', each).string === instance),
  );
  return { instance, label, isAnnotated: false };
}

/**
 * Adds Argo CD's tracking marks. Its versions differ on CRDs and on objects without a namespace, so those marks are
 * omitted.
 */
export function withTracking(
  object: KubeObject,
  { instance, label, isAnnotated }: Tracking,
  namespace: string | undefined,
): KubeObject {
  const { apiVersion, kind, metadata } = object;
  if (kindKeyOf(apiVersion, kind) === CRD) return object;
  const id = `${instance}:${apiVersion.replace(/\/?[^/]*$/, '')}/${kind}:${namespace ?? ''}/${metadata.name}`;
  return withMetadata(object, {
    labels: label === undefined ? {} : { [label]: instance.slice(0, 63).replace(/[^a-z\d]+$/i, '') },
    annotations: isAnnotated && namespace !== undefined ? { [TRACKING_ID]: id } : {},
  });
}
