import { idOf, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Coverage, Problem } from '@/lib/k8s/source-event';
import { KindCatalog } from '@/lib/kinds/catalog';
import { BodyStore } from '@/lib/store/body-store';
import { BROTLI } from '@/server/platform/compressor';
import { withoutTemplates } from './charts';
import type { Input } from './input-files';
import { clusterScopedKinds, placed } from './kind-scopes';
import { readInParts, type PackedObject } from './read-in-parts';
import { coverageOfList, sortOutBundles } from './support-bundle';

export type FileSet = {
  /** One per object, each in the namespace that it would be applied to. */
  manifests: PackedObject[];
  /** The latest past time in any object. */
  newest?: number;
  problems: Problem[];
  /** The lists that support bundles hold. */
  coverage: Coverage[];
  clusterScoped: ReadonlySet<KindKey>;
};

/** Turns what an InputReader read into objects. */
export function readFiles(inputs: readonly Input[], defaultNamespace: string): FileSet {
  const catalog = new KindCatalog();
  const bodies = new BodyStore(BROTLI);
  const outsideCharts = withoutTemplates(inputs.flatMap(({ files }) => files));
  const read = sortOutBundles(outsideCharts.files).map(({ file, list }) => {
    const content = readInParts(file, { catalog, bodies, itemType: list?.itemType });
    return { ...content, coverage: list ? coverageOfList(list, content) : [] };
  });
  const found = read.flatMap(({ manifests }) => manifests);
  const clusterScoped = clusterScopedKinds(
    found.map(({ object }) => object),
    catalog,
  );
  const byId = new Map<ObjectId, PackedObject>();
  for (const manifest of found) {
    const object = placed(manifest.object, clusterScoped, defaultNamespace);
    const earlier = byId.get(idOf(object))?.object;
    if (!earlier || revisionOf(object) >= revisionOf(earlier)) byId.set(idOf(object), { ...manifest, object });
  }
  return {
    manifests: [...byId.values()],
    newest: read.reduce((latest, { newest = 0 }) => Math.max(latest, newest), 0) || undefined,
    problems: [...inputs, outsideCharts, ...read].flatMap(({ problems }) => problems),
    coverage: read.flatMap(({ coverage }) => coverage),
    clusterScoped,
  };
}

export function unpacked({ object: head, json }: PackedObject): KubeObject {
  const object = JSON.parse(json()) as KubeObject;
  if (head.metadata.namespace === undefined) delete object.metadata.namespace;
  else object.metadata.namespace = head.metadata.namespace;
  return object;
}

/** Of two copies of an object, a dumped one beats a manifest, and the newer dump the older. Else the last wins. */
function revisionOf({ metadata }: KubeObject): number {
  return Number(metadata.resourceVersion) || 0;
}
