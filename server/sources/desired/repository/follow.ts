// Renders the releases that point into the checkout, then those that they declare, until nothing more changes.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { getOrCreate, groupBy, reachable } from '@/lib/k8s/collections';
import type { DesiredObject } from '@/lib/k8s/declaration';
import { fullName, idOf, nameWithKind, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Pointer } from '@/server/sources/desired/render/deployer';
import type { Cluster } from '@/server/sources/desired/render/inputs';
import type { LeftOut } from '@/server/sources/desired/render/rendered';
import { writtenBy } from '@/server/sources/desired/render/written';
import { applicationsOfSets } from './application-sets';
import { onOtherBranch } from './branches';
import { matchSources, type Match } from './match-sources';
import { manifestOf, scanForReleases, writtenAt, type ReleaseManifest } from './release-manifests';
import { forOtherCluster, liveReleases, membersOf, parentsOf, releaseOf, type KnownRelease } from './releases';
import { clusterWith, renderPart, type Part, type Session } from './session';

export type Followed = {
  release: KnownRelease;
  pointers: Pointer[];
  /** The release's paths on disk. Empty if it does not point into the checkout. */
  paths: string[];
  /** Undefined if the release is not rendered, because it uses another repository, branch or cluster. */
  part?: Part;
  /** Why the release is not rendered, if the reason is not its source. */
  skipped?: LeftOut;
  /** The Git commits that the release has deployed. */
  commits: string[];
};

/** Each round goes one level deeper into the releases, or resolves variables that the previous round declared. */
const MOST_ROUNDS = 20;
const MOST_AT_ONCE = 4;
const OTHER_CLUSTER: LeftOut = { reason: 'the destination is another cluster', level: 'note' };
const OTHER_BRANCH: LeftOut = { reason: 'its path is in another branch or tag than this checkout', level: 'note' };

/** What the renders of one round share. `declarations` has the releases that the renders so far have declared. */
type Round = {
  session: Session;
  cluster: Cluster;
  declarations: ReadonlyMap<ObjectId, DesiredObject>;
  whySkipped: (release: KnownRelease, pointers: readonly Pointer[]) => LeftOut | undefined;
  manifestsIn: (root: string) => Promise<ReleaseManifest[]>;
};

/** Starts from the live releases, or from `roots`, which are objects in the repository. */
export async function follow(session: Session, roots?: readonly KubeObject[]): Promise<Followed[]> {
  const live = liveReleases(session.live);
  const parents = parentsOf(live, session.live);
  const depthOf = ({ id }: KnownRelease): number => reachable([id], (each) => [parents.get(each) ?? []].flat()).size;
  const isForOtherCluster = forOtherCluster(session.live);
  const declarations = new Map<ObjectId, DesiredObject>();
  const foreign = new Set<string>();
  const scans = new Map<string, Promise<ReleaseManifest[]>>();
  const manifestsIn = (root: string): Promise<ReleaseManifest[]> =>
    getOrCreate(scans, root, async () => (await scanForReleases(root, session)).manifests);
  let followed: Followed[] = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const declared = [
      ...(roots ?? []),
      ...followed.flatMap(({ part }) => part?.objects.map(({ desired }) => desired.object) ?? []),
    ];
    const generated = [...(await applicationsOfSets(declared, session)).values()].flatMap((each) => each ?? []);
    const unrooted = clusterWith(session.live, declared);
    const releases = releasesOf([...declared, ...generated], live, unrooted, roots !== undefined);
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

    const isOnOtherBranch = onOtherBranch(claims, cluster, session.checkout);
    const whySkipped: Round['whySkipped'] = (release, own) =>
      isForOtherCluster(release) ? OTHER_CLUSTER : own.some(isOnOtherBranch) ? OTHER_BRANCH : undefined;
    const shared = { session, cluster, declarations, whySkipped, manifestsIn };

    const limit = pLimit(Math.min(availableParallelism(), MOST_AT_ONCE));
    const done = new Map<KnownRelease, Followed>();
    // Parents go first, since a child would be rendered again once the patches of its parent are known.
    for (const [, level] of [...groupBy(releases, depthOf)].sort(([a], [b]) => a - b)) {
      for (const each of await limit.map(level, (release) => rendered(release, pointers.get(release) ?? [], shared))) {
        done.set(each.release, each);
        for (const { desired } of each.part?.objects ?? []) declarations.set(idOf(desired.object), desired);
      }
    }
    const next = releases.flatMap((release) => done.get(release) ?? []);
    const mistaken = mistakenSources(matches, next, session);
    for (const source of mistaken) foreign.add(source);
    const isSettled =
      next.length === followed.length && next.every(({ part }, index) => part === followed[index]?.part);
    followed = next.filter((each) => !each.pointers.some(({ source }) => mistaken.includes(source)));
    if (isSettled && mistaken.length === 0) break;
  }
  return followed;
}

/**
 * A live release uses its live settings. A release that is only declared counts unless it is provably absent from the
 * cluster.
 */
function releasesOf(
  declared: readonly KubeObject[],
  live: readonly KnownRelease[],
  cluster: Cluster,
  isFromRoots: boolean,
): KnownRelease[] {
  const liveById = new Map(live.map((release) => [release.id, release]));
  const releases = new Map<ObjectId, KnownRelease>(isFromRoots ? [] : liveById);
  const pathsOf = (release: KnownRelease): string =>
    release.deployer
      .pointers(release, cluster)
      .map(({ path }) => path)
      .join('\n');
  for (const own of declared.flatMap((object) => releaseOf(object, false) ?? [])) {
    const running = liveById.get(own.id);
    // One cluster's folder is being compared with another cluster, where the release of that name deploys other
    // overlays.
    if (running && isFromRoots && pathsOf(running) !== pathsOf(own))
      releases.set(own.id, { ...own, isLive: true, hasOwnSettings: true });
    else if (running || isFromRoots || !cluster.isMissing(own.id)) releases.set(own.id, running ?? own);
  }
  return [...releases.values()];
}

async function rendered(release: KnownRelease, pointers: Pointer[], round: Round): Promise<Followed> {
  const { session, cluster, declarations, whySkipped, manifestsIn } = round;
  const { id, deployer, spec, isLive } = release;
  const rooted = pointers.flatMap(({ source, path }) => {
    const root = cluster.rootOf(source);
    return root === undefined ? [] : { root, path: join(root, path) };
  });
  const paths = rooted.map(({ path }) => path);
  const [first] = rooted;
  const skipped = whySkipped(release, pointers);
  if (!first || skipped) return { release, pointers, paths, skipped, commits: [] };
  const { object = {}, origins = [] } = declarations.get(id) ?? {};
  const patches = origins.slice(0, -1).filter(({ lines }) => Array.isArray(lines) && 'spec' in lines[1]);
  const patched = patches.map((origin) => writtenBy(origin, object));
  const manifest = manifestOf(release, await manifestsIn(session.checkout?.top ?? first.root));
  const task = {
    key: JSON.stringify([id, spec.value, isLive, manifest?.file, manifest?.line, patches, patched]),
    subject: fullName(id),
    namespace: deployer.targetNamespace(release) ?? 'default',
    cluster,
  };
  const part = await renderPart(session, task, (context) =>
    deployer.render(release, [patched, (manifest && writtenAt(manifest, context.inputs)) ?? []].flat(), context),
  );
  return { release, pointers, paths, part, commits: deployer.deployedCommits(release, cluster) };
}

/**
 * Two repositories may both have a folder `deploy`. A source that was matched by its paths is rejected if it renders
 * none of its releases' members, or if a source with another URL fits better.
 */
function mistakenSources(
  matches: ReadonlyMap<string, Match>,
  followed: readonly Followed[],
  { live, checkout }: Session,
): string[] {
  const verdicts = [...matches].map(([source, match]) => {
    if (match.isByRemote) return { source, match, isRight: true };
    const own = followed.filter(({ pointers, part }) => part && pointers.some((pointer) => pointer.source === source));
    const members = new Set(own.flatMap(({ release }) => membersOf(release, live).map(nameWithKind)));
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
