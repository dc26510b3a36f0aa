// Finds a repository's root releases, for when the cluster has none of its releases.
import { basename, dirname, join } from 'node:path';
import { getOrCreate, groupBy, MultiMap, unique } from '@/lib/k8s/collections';
import { idOf } from '@/lib/k8s/identity';
import { pointersOfSet } from '@/server/sources/desired/argo/application-set';
import { isKustomization } from '@/server/sources/desired/kustomize/kustomization-files';
import type { Pointer } from '@/server/sources/desired/render/deployer';
import type { Inputs } from '@/server/sources/desired/render/inputs';
import { selfAndParents } from '@/server/sources/desired/render/paths';
import { applicationsOfSets, isApplicationSet } from './application-sets';
import { matchSources, type Claim } from './match-sources';
import { scanForReleases } from './release-manifests';
import { releaseOf } from './releases';
import { clusterWith, type Session } from './session';
import { dataFilesUnder, namedByAll, survey, type Survey } from './survey';

/** A folder, and what in it is applied by hand or by a bootstrap command. */
export type Root = { folder: string; found: Survey };

/**
 * A file that holds a release, and the paths that it deploys. `isVague` marks an ApplicationSet, which deploys only
 * parts of them.
 */
type Holder = { file: string; paths: string[]; isVague?: boolean };

/** A root holds releases that point into the checkout, and that no other release deploys. */
export async function rootsIn(session: Session): Promise<Root[]> {
  const { manifests, broken } = await scanForReleases(session.folder, session);
  const objects = manifests.map(({ object }) => object);
  const cluster = clusterWith(session.live, objects);
  const releases: { file: string; pointers: Pointer[]; isVague?: boolean }[] = [];
  for (const { object, file } of manifests) {
    const generated = (await applicationsOfSets([object], session)).get(idOf(object));
    if (isApplicationSet(object)) releases.push({ file, pointers: pointersOfSet(object), isVague: true });
    for (const release of (generated ?? [object]).flatMap((each) => releaseOf(each, false) ?? []))
      releases.push({ file, pointers: release.deployer.pointers(release, cluster) });
  }
  const claimsOf = (pointers: readonly Pointer[]): Claim[] => pointers.map((pointer) => ({ ...pointer, isOwn: true }));
  const matches = matchSources(claimsOf(releases.flatMap(({ pointers }) => pointers)), session);
  const pathsOf = (pointers: readonly Pointer[], matched: typeof matches): string[] =>
    pointers.flatMap(({ source, path }) => {
      const root = matched.get(source)?.root;
      return root === undefined ? [] : join(root, path);
    });
  const holders = [
    ...releases.flatMap(({ file, pointers, isVague }): Holder[] => {
      const paths = pathsOf(pointers, matches);
      return paths.length > 0 ? [{ file, paths, isVague }] : [];
    }),
    // If a broken root were left out, its child releases would be mistaken for roots, and rendered without its patches.
    ...broken.flatMap(({ file, paths: written }): Holder[] => {
      const pointers = written.map((path) => ({ source: file, path })).filter(({ path }) => path !== '');
      const paths = pathsOf(pointers, matchSources(claimsOf(pointers), session));
      return paths.length > 0 ? [{ file, paths }] : [];
    }),
  ];
  if (holders.length === 0) return [];
  return session.cache.get(`roots ${JSON.stringify(holders)}`, cluster, (inputs) =>
    rootsOf(holders, session.folder, inputs),
  );
}

function rootsOf(holders: readonly Holder[], given: string, inputs: Inputs): Root[] {
  const files = new Set(holders.map(({ file }) => file));
  const deployed = deployedFiles(holders, files, inputs);
  // A release that deploys its own file is a root, and so are two that deploy each other.
  const inner = new Set(
    [...files].flatMap((file) => [...deployed.get(file)].filter((other) => !deployed.get(other).has(file))),
  );
  const starts = [...files].filter((file) => !inner.has(file));
  const overlays = new MultiMap<string, string>();
  for (const overlay of survey(given, inputs).kustomizations) {
    for (const named of namedByAll([overlay], inputs)) overlays.add(named, overlay);
  }
  const overlaysOf = (file: string): string[] => [...overlays.get(file)];
  /** The folders that hold what a release deploys, or a root of a folder below them. */
  const shared = new Set([
    ...holders.flatMap(({ paths }) => paths).flatMap(selfAndParents),
    ...starts.flatMap((file) => {
      const above = selfAndParents(dirname(file));
      return above.slice(1).filter((_, index) => basename(above[index] ?? '') !== 'flux-system');
    }),
  ]);

  const built = unique(starts.flatMap(overlaysOf)).map((file): Root => ({
    folder: dirname(file),
    found: { kustomizations: [file], plain: [], charts: [] },
  }));
  const loose = groupBy(
    starts.filter((file) => overlaysOf(file).length === 0),
    (file) => dirname(file),
  );
  const roots = [...loose].map(([folder, plain]): Root => {
    // A folder such as clusters/prod is applied in full, unless it also holds other roots or what they deploy.
    const found = shared.has(folder) ? undefined : survey(folder, inputs);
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

/** For each file with a release, those of the `files` that its releases deploy. */
function deployedFiles(
  holders: readonly Holder[],
  files: ReadonlySet<string>,
  inputs: Inputs,
): MultiMap<string, string> {
  const within = new MultiMap<string, string>();
  for (const file of files) for (const folder of selfAndParents(file)) within.add(folder, file);
  const byPath = new Map<string, string[]>();
  const reachedFrom = (path: string): string[] => {
    const named = namedByAll(dataFilesUnder(path, inputs).filter(isKustomization), inputs);
    return [...within.get(path), ...[...named].filter((file) => files.has(file))];
  };
  const deployed = new MultiMap<string, string>();
  for (const { file, paths } of holders.filter(({ isVague }) => !isVague)) {
    for (const other of paths.flatMap((path) => getOrCreate(byPath, path, () => reachedFrom(path))))
      deployed.add(file, other);
  }
  return deployed;
}

/** `clusters/staging/flux-system` is part of the cluster `clusters/staging`. */
export function clusterFolderOf(root: string): string | undefined {
  return /^.*[\\/]clusters?[\\/][^\\/]+/.exec(root)?.[0];
}
