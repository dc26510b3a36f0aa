// Renders the releases that point into the checkout, then those that they declare, until nothing more changes.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { getOrCreate } from '@/lib/k8s/collections';
import { fullName, idOf, nameWithKind, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Pointer } from '@/server/sources/desired/render/deployer';
import type { Cluster } from '@/server/sources/desired/render/inputs';
import { matchSources, type Match } from './match-sources';
import { manifestOf, releaseManifestsIn, writtenAt, type ReleaseManifest } from './release-manifests';
import { isForOtherCluster, liveReleases, membersOf, releaseOf, type KnownRelease } from './releases';
import { clusterWith, renderPart, type Part, type Session } from './session';

export type Followed = {
  release: KnownRelease;
  pointers: Pointer[];
  /** Where its paths lie on disk. Empty if it does not point into the checkout. */
  paths: string[];
  /** Undefined if it is not rendered: it deploys another repository, or to another cluster. */
  part?: Part;
  /** The Git commits that it has deployed. */
  commits: string[];
};

/** Each round goes one level deeper into the releases, or fills in variables that the last one declared. */
const MOST_ROUNDS = 20;
const MOST_AT_ONCE = 4;

/** From the live releases, or from `roots`, which are objects of the repository. */
export async function follow(session: Session, roots?: readonly KubeObject[]): Promise<Followed[]> {
  const live = liveReleases(session.live);
  const foreign = new Set<string>();
  const scans = new Map<string, Promise<ReleaseManifest[]>>();
  const manifestsIn = (root: string): Promise<ReleaseManifest[]> =>
    getOrCreate(scans, root, () => releaseManifestsIn(root, session));
  let followed: Followed[] = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const declared = [
      ...(roots ?? []),
      ...followed.flatMap(({ part }) => part?.objects.map(({ desired }) => desired.object) ?? []),
    ];
    const releases = releasesOf(declared, live, session, roots !== undefined);
    const unrooted = clusterWith(session.live, declared);
    const pointers = new Map(releases.map((release) => [release, release.deployer.pointers(release, unrooted)]));
    const claims = [...pointers.values()].flat().filter(({ source }) => !foreign.has(source));
    const matches = matchSources(
      claims.map((pointer) => ({ ...pointer, isOwn: roots !== undefined })),
      session,
    );
    const cluster = clusterWith(
      session.live,
      declared,
      new Map([...matches].map(([source, { root }]) => [source, root])),
    );

    const limit = pLimit(Math.min(availableParallelism(), MOST_AT_ONCE));
    const next = await limit.map(pointers, ([release, own]) => rendered(release, own, cluster, session, manifestsIn));
    const mistaken = mistakenSources(matches, next, session);
    for (const source of mistaken) foreign.add(source);
    const isSettled =
      next.length === followed.length && next.every(({ part }, index) => part === followed[index]?.part);
    followed = next.filter((each) => !each.pointers.some(({ source }) => mistaken.includes(source)));
    if (isSettled && mistaken.length === 0) break;
  }
  return followed;
}

/** A live release counts as it is. One that is only declared counts unless the cluster shows that it is not there. */
function releasesOf(
  declared: readonly KubeObject[],
  live: readonly KnownRelease[],
  session: Session,
  isFromRoots: boolean,
): KnownRelease[] {
  const liveById = new Map(live.map((release) => [release.id, release]));
  const releases = new Map<ObjectId, KnownRelease>(isFromRoots ? [] : liveById);
  for (const object of declared) {
    const release = liveById.get(idOf(object)) ?? releaseOf(object, false);
    if (release && (release.isLive || isFromRoots || !session.live.isMissing(release.id)))
      releases.set(release.id, release);
  }
  return [...releases.values()];
}

async function rendered(
  release: KnownRelease,
  pointers: Pointer[],
  cluster: Cluster,
  session: Session,
  manifestsIn: (root: string) => Promise<ReleaseManifest[]>,
): Promise<Followed> {
  const { id, deployer, spec, isLive } = release;
  const rooted = pointers.flatMap(({ source, path }) => {
    const root = cluster.rootOf(source);
    return root === undefined ? [] : { root, path: join(root, path) };
  });
  const paths = rooted.map(({ path }) => path);
  const [first] = rooted;
  if (!first || isForOtherCluster(release, session.live)) return { release, pointers, paths, commits: [] };
  const manifest = manifestOf(release, await manifestsIn(session.checkout?.top ?? first.root));
  const task = {
    key: JSON.stringify([id, spec.value, isLive, manifest?.file, manifest?.line]),
    subject: fullName(id),
    namespace: deployer.targetNamespace(release) ?? 'default',
    cluster,
  };
  const part = await renderPart(session, task, (context) =>
    deployer.render(release, manifest && writtenAt(manifest, context.inputs), context),
  );
  return { release, pointers, paths, part, commits: deployer.deployedCommits(release, cluster) };
}

/**
 * Two repositories may both have a folder `deploy`. A source that was matched by its paths is another one if it renders
 * none of its releases' members, or if a source with another address fits better.
 */
function mistakenSources(
  matches: ReadonlyMap<string, Match>,
  followed: readonly Followed[],
  { live, checkout }: Session,
): string[] {
  const verdicts = [...matches].map(([source, match]) => {
    if (match.isByRemote) return { source, match, isRight: true };
    const own = followed.filter(({ pointers, part }) => part && pointers.some((pointer) => pointer.source === source));
    const members = new Set(own.flatMap(({ release }) => membersOf(release, live)));
    const objects = own.flatMap(({ part }) => part?.objects ?? []).map(({ desired }) => desired.object);
    if (objects.some((object) => members.has(nameWithKind(idOf(object))))) return { source, match, isRight: true };
    const isGuess = match.paths === 0 && (members.size > 0 || matches.size > 1 || Boolean(checkout?.remotes.length));
    return { source, match, isRight: isGuess || (members.size > 0 && objects.length > 0) ? false : undefined };
  });
  const fitsBetter = ({ match, isRight }: (typeof verdicts)[number], other: Match): boolean =>
    isRight !== false &&
    other.repository !== undefined &&
    match.repository !== other.repository &&
    (isRight ?? match.paths > other.paths);
  return verdicts
    .filter(({ match, isRight }) => !(isRight ?? !verdicts.some((other) => fitsBetter(other, match))))
    .map(({ source }) => source);
}
