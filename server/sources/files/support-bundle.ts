import { resolve } from 'node:path';
import { kindKeyOf } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { Coverage } from '@/lib/k8s/source-event';
import type { InputFile } from './input-files';
import type { TypeMeta } from './manifests';
import type { PackedContent } from './read-in-parts';

/** One list in a Troubleshoot support bundle. A null namespace means that it is a cluster-wide list. */
export type BundleList = { namespace: string | null; itemType: TypeMeta };

const RESOURCES = '/cluster-resources/';
/** Repositories have folders called cluster-resources too, but not with these in them. */
const SIGN_OF_BUNDLE = /^((namespaces|nodes|groups|resources)|(pods|auth-cani-list)\/[^/]+)\.json$/;
const NOT_OBJECTS =
  /^(auth-cani-list\/|image-pull-secrets\/|pods\/logs\/|(groups|resources)\.json$)|^[^/]+-errors\.json$|^custom-resources\/[^/]+-errors\.json$/;
const LIST_PATH = /^(?:custom-resources\/)?([^/]+?)(?:\/([^/]+))?\.(?:json|yaml)$/;

/** Older bundles hold bare arrays whose items name no kind, and newer ones still do so for definitions. */
const ITEM_TYPES = new Map<string, TypeMeta>(
  Object.entries<Record<string, string>>({
    v1: {
      namespaces: 'Namespace',
      nodes: 'Node',
      pods: 'Pod',
      services: 'Service',
      events: 'Event',
      limitranges: 'LimitRange',
      pvs: 'PersistentVolume',
      pvcs: 'PersistentVolumeClaim',
    },
    'apps/v1': { deployments: 'Deployment', replicasets: 'ReplicaSet', statefulsets: 'StatefulSet' },
    'batch/v1': { jobs: 'Job', cronjobs: 'CronJob' },
    'networking.k8s.io/v1': { ingress: 'Ingress' },
    'storage.k8s.io/v1': { 'storage-classes': 'StorageClass' },
    'apiextensions.k8s.io/v1': { 'custom-resource-definitions': 'CustomResourceDefinition' },
  }).flatMap(([apiVersion, kinds]) =>
    Object.entries(kinds).map(([name, kind]) => [name, { apiVersion, kind }] as const),
  ),
);

/** Drops a bundle's files that hold no objects, and identifies the list in each remaining file. */
export function sortOutBundles(files: readonly InputFile[]): { file: InputFile; list?: BundleList }[] {
  const located = files.map((file) => ({ file, path: resolve(file.path).replaceAll('\\', '/') }));
  const paths = new Set(located.map(({ path }) => path));
  const roots = new Set(
    located.flatMap(({ path }) => {
      const at = path.lastIndexOf(RESOURCES);
      return at >= 0 && SIGN_OF_BUNDLE.test(path.slice(at + RESOURCES.length)) ? [path.slice(0, at)] : [];
    }),
  );
  return located.flatMap(({ file, path }) => {
    const holders = [...roots].filter((root) => path.startsWith(`${root}/`));
    if (file.named || holders.length === 0) return [{ file }];
    const root = holders.find((holder) => path.startsWith(holder + RESOURCES));
    const inner = root === undefined ? '' : path.slice(root.length + RESOURCES.length);
    const [, resource, namespace = null] = LIST_PATH.exec(inner) ?? [];
    const hasJsonTwin = path.endsWith('.yaml') && paths.has(path.replace(/yaml$/, 'json'));
    if (resource === undefined || NOT_OBJECTS.test(inner) || hasJsonTwin) return [];
    return [{ file, list: { namespace, itemType: ITEM_TYPES.get(resource) ?? {} } }];
  });
}

/** Only a list that was read whole proves that an object is absent. */
export function coverageOfList({ namespace, itemType }: BundleList, content: PackedContent): Coverage[] {
  const [list] = content.lists;
  const candidates = [list, content.manifests[0]?.object, itemType];
  const { apiVersion, kind: kindName } = candidates.find((type) => type?.kind) ?? {};
  if (apiVersion === undefined || kindName === undefined) return [];
  const kind = kindKeyOf(apiVersion, kindName);
  const [problem] = content.problems;
  if (problem) return [{ kind, namespace, status: 'unavailable', message: problem.message }];
  // A bundle limited to some namespaces lists only those, as a bare array.
  if (!list?.isWhole || (kind === NAMESPACE && list.isBare)) return [];
  return [{ kind, namespace, status: 'synced' }];
}
