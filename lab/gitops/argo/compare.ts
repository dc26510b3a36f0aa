// What an Application should deploy, beside what it has deployed.
import { groupAndVersion, reference, wouldChange, type Cluster } from '@/lab/gitops/cluster';
import { withMetadata } from '@/lab/gitops/manifests';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, type Json, type JsonObject } from '@/lib/k8s/json';

export const HOME = 'argocd';
const TRACKING_ID = 'argocd.argoproj.io/tracking-id';

/** One without `target` has left the source, and requires pruning. */
export type Resource = { object: KubeObject; target?: KubeObject; live?: KubeObject; isSynced: boolean };

export async function compare(
  cluster: Cluster,
  application: KubeObject,
  rendered: readonly KubeObject[],
): Promise<Resource[]> {
  const destination = new Field(application).get('spec', 'destination', 'namespace').string;
  const resources: Resource[] = [];
  for (const each of rendered.filter((object) => !isHook(object))) {
    const id = trackingId(application, each);
    const tracked =
      each.kind === 'CustomResourceDefinition' ? each : withMetadata(each, 'annotations', { [TRACKING_ID]: id });
    const target = await cluster.placed(tracked, destination);
    const live = await cluster.get(target);
    resources.push({
      object: target,
      target,
      live,
      isSynced: live !== undefined && (await isSynced(cluster, target, live)),
    });
  }
  for (const live of await trackedObjects(cluster, application)) {
    if (!resources.some((resource) => resource.live?.metadata.uid === live.metadata.uid))
      resources.push({ object: live, live, isSynced: false });
  }
  return resources;
}

/** Argo CD finds them in its cache of the whole cluster. Here, those that it has listed before are looked up. */
export async function trackedObjects(cluster: Cluster, application: KubeObject): Promise<KubeObject[]> {
  const listed = new Field(application).get('status', 'resources').items();
  const objects = await Promise.all(
    listed.map(({ stringMap: { group, version = '', kind = '', namespace, name = '' } }) =>
      cluster.get(reference(group ? `${group}/${version}` : version, kind, namespace, name)),
    ),
  );
  return objects.flatMap((live) =>
    live && annotationOf(live, TRACKING_ID) === trackingId(application, live) ? live : [],
  );
}

/** How the status names a resource. */
export function identityOf(object: KubeObject): JsonObject {
  const [group, version] = groupAndVersion(object);
  const { namespace, name } = object.metadata;
  return { group: group || undefined, version, kind: object.kind, namespace, name };
}

export function hasSyncOption(object: KubeObject, option: string): boolean {
  const options = annotationOf(object, 'argocd.argoproj.io/sync-options') ?? '';
  return options.split(',').some((each) => each.trim() === option);
}

export function annotationOf(object: KubeObject, key: string): string | undefined {
  return new Field(object.metadata.annotations).get(key).string;
}

function trackingId({ metadata: { name, namespace }, spec }: KubeObject, object: KubeObject): string {
  const instance = namespace === HOME ? name : `${namespace ?? ''}_${name}`;
  const place = object.metadata.namespace ?? new Field(spec).get('destination', 'namespace').string ?? '';
  return `${instance}:${groupAndVersion(object)[0]}/${object.kind}:${place}/${object.metadata.name}`;
}

function isHook(object: KubeObject): boolean {
  return ['helm.sh/hook', 'argocd.argoproj.io/hook'].some((key) => annotationOf(object, key) !== undefined);
}

/** A dry run finds the declared fields that differ, and last-applied those that the source has dropped. */
async function isSynced(cluster: Cluster, target: KubeObject, live: KubeObject): Promise<boolean> {
  const lastApplied = annotationOf(live, 'kubectl.kubernetes.io/last-applied-configuration');
  const isCurrent = lastApplied === undefined || deepEqual(JSON.parse(lastApplied) as Json, target);
  return isCurrent && !wouldChange(live, await cluster.apply(target, { isDryRun: true }));
}
