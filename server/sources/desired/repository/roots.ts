// Where a repository's own releases start, for a cluster that has none of them.
import { dirname, join } from 'node:path';
import { groupBy, unique } from '@/lib/k8s/collections';
import { isKustomization } from '@/server/sources/desired/kustomize/kustomization-files';
import type { Inputs } from '@/server/sources/desired/render/inputs';
import { isWithin } from '@/server/sources/desired/render/paths';
import { matchSources } from './match-sources';
import { releaseManifestsIn } from './release-manifests';
import { releaseOf } from './releases';
import { clusterWith, type Session } from './session';
import { dataFilesUnder, namedByAll, survey, type Survey } from './survey';

/** A folder, and what in it is applied by hand or by a bootstrap command. */
export type Root = { folder: string; found: Survey };

/** A file that holds a release, and the paths that the release deploys. */
type Holder = { file: string; paths: string[] };

/** A root holds releases that point into the checkout, and that no other release deploys. */
export async function rootsIn(session: Session): Promise<Root[]> {
  const manifests = await releaseManifestsIn(session.folder, session);
  const objects = manifests.map(({ object }) => object);
  const cluster = clusterWith(session.live, objects);
  const releases = manifests.flatMap(({ object, file }) => {
    const release = releaseOf(object, false);
    return release ? { file, pointers: release.deployer.pointers(release, cluster) } : [];
  });
  const claims = releases.flatMap(({ pointers }) => pointers.map((pointer) => ({ ...pointer, isOwn: true })));
  const matches = matchSources(claims, session);
  const holders = releases.flatMap(({ file, pointers }): Holder[] => {
    const paths = pointers.flatMap(({ source, path }) => {
      const root = matches.get(source)?.root;
      return root === undefined ? [] : join(root, path);
    });
    return paths.length > 0 ? [{ file, paths }] : [];
  });
  if (holders.length === 0) return [];
  return session.cache.get(`roots ${JSON.stringify(holders)}`, cluster, (inputs) =>
    rootsOf(holders, session.folder, inputs),
  );
}

function rootsOf(holders: readonly Holder[], given: string, inputs: Inputs): Root[] {
  const reaches = holders.map(({ file, paths }) => {
    const named = namedByAll(paths.flatMap((path) => dataFilesUnder(path, inputs)).filter(isKustomization), inputs);
    return { file, has: (other: string): boolean => named.has(other) || paths.some((path) => isWithin(other, path)) };
  });
  const deploys = (from: string, to: string): boolean => reaches.some(({ file, has }) => file === from && has(to));
  const files = unique(holders.map(({ file }) => file));
  // A release that deploys its own file is a root, and so are two that deploy each other.
  const starts = files.filter((file) => !files.some((other) => deploys(other, file) && !deploys(file, other)));
  const overlays = survey(given, inputs).kustomizations.map((file) => ({ file, named: namedByAll([file], inputs) }));
  const overlaysOf = (file: string): string[] =>
    overlays.filter(({ named }) => named.has(file)).map((overlay) => overlay.file);
  const targets = holders.flatMap(({ paths }) => paths);

  const built = unique(starts.flatMap(overlaysOf)).map((file): Root => ({
    folder: dirname(file),
    found: { kustomizations: [file], plain: [], charts: [] },
  }));
  const loose = groupBy(
    starts.filter((file) => overlaysOf(file).length === 0),
    (file) => dirname(file),
  );
  const roots = [...loose].map(([folder, plain]): Root => {
    // All of a folder such as clusters/prod is applied. One that also holds other roots, or what they deploy, is not.
    const others = starts.filter((file) => dirname(file) !== folder && !isWithin(file, join(folder, 'flux-system')));
    const holdsOnlyRoot = ![...targets, ...others].some((path) => isWithin(path, folder));
    const found = holdsOnlyRoot ? survey(folder, inputs) : undefined;
    return {
      folder,
      found: {
        kustomizations: found?.kustomizations ?? [],
        plain: unique([...plain, ...(found?.plain ?? [])]),
        charts: [],
      },
    };
  });
  return [...roots, ...built];
}

/** `clusters/staging/flux-system` is part of the cluster `clusters/staging`. */
export function clusterFolderOf(root: string): string | undefined {
  return /^.*[\\/]clusters?[\\/][^\\/]+/.exec(root)?.[0];
}
