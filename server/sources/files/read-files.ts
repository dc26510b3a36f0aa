import { idOf, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Coverage, Problem } from '@/lib/k8s/source-event';
import { KindCatalog } from '@/lib/kinds/catalog';
import { withoutTemplates } from './charts';
import type { Input } from './input-files';
import { clusterScopedKinds, placed } from './kind-scopes';
import { readManifests, type Manifest } from './manifests';
import { coverageOfList, sortOutBundles } from './support-bundle';

export type FileSet = {
  /** One per object, each in the namespace that it would be applied to. */
  manifests: Manifest[];
  problems: Problem[];
  /** The lists that support bundles hold. */
  coverage: Coverage[];
  clusterScoped: ReadonlySet<KindKey>;
};

/** Turns what an InputReader read into objects, each with its file and lines. */
export function readFiles(inputs: readonly Input[], defaultNamespace: string): FileSet {
  const catalog = new KindCatalog();
  const outsideCharts = withoutTemplates(inputs.flatMap(({ files }) => files));
  const read = sortOutBundles(outsideCharts.files).map(({ file, list }) => {
    const content = readManifests(file, catalog, list?.itemType);
    return { ...content, coverage: list ? coverageOfList(list, content) : [] };
  });
  const found = read.flatMap(({ manifests }) => manifests);
  const clusterScoped = clusterScopedKinds(
    found.map(({ object }) => object),
    catalog,
  );
  const byId = new Map<ObjectId, Manifest>();
  for (const manifest of found) {
    const object = placed(manifest.object, clusterScoped, defaultNamespace);
    const earlier = byId.get(idOf(object))?.object;
    if (!earlier || revisionOf(object) >= revisionOf(earlier)) byId.set(idOf(object), { ...manifest, object });
  }
  return {
    manifests: [...byId.values()],
    problems: [...inputs, outsideCharts, ...read].flatMap(({ problems }) => problems),
    coverage: read.flatMap(({ coverage }) => coverage),
    clusterScoped,
  };
}

/** Of two copies of an object, a dumped one beats a manifest, and the newer dump the older. Else the last wins. */
function revisionOf({ metadata }: KubeObject): number {
  return Number(metadata.resourceVersion) || 0;
}
