// What a folder declares through the releases that point into it.
import { relative, resolve } from 'node:path';
import { groupBy, reachable, unique } from '@/lib/k8s/collections';
import type { DesiredProblem } from '@/lib/k8s/declaration';
import { fullName, idOf, kindKeyOf, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import { ARGO_APPLICATION } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import { isWithin } from '@/server/sources/desired/render/paths';
import type { LeftOut, RenderedObject } from '@/server/sources/desired/render/rendered';
import { applicationsOfSets, isApplicationSet } from './application-sets';
import { follow, type Followed } from './follow';
import { readPlain } from './read-plain';
import { isGitOpsObject, mayDeployInto, parentsOf } from './releases';
import { clusterFolderOf, rootsIn } from './roots';
import type { Part, Session } from './session';

const NOT_EXPANDED: LeftOut = {
  reason: 'the Applications that an ApplicationSet generates are not known',
  level: 'uncompared',
};
const MOST_NAMED = 6;

/** Undefined when no release, live or declared, points into the folder. */
export async function readReleases(session: Session): Promise<Part[] | undefined> {
  const live = inFolder(await follow(session), session);
  if (live.length > 0) return withUnknownSets(partsOf(live, session), session);

  const roots = await rootsIn(session);
  if (roots.length === 0) return undefined;
  const clusters = unique(roots.flatMap(({ folder }) => clusterFolderOf(folder) ?? [])).filter((folder) =>
    isWithin(folder, session.folder),
  );
  if (clusters.length > 1) return [whichRoot(clusters, session)];
  const starts: Part[] = [];
  for (const { found } of roots) starts.push(...(await readPlain(found, session)));
  const followed = await follow(session, objectsOf(starts));
  const leadsNowhere = followed.every(({ paths }) => paths.length === 0) && !objectsOf(starts).some(isApplicationSet);
  if (leadsNowhere && starts.every(({ problems }) => problems.length === 0)) return undefined;
  const parts = await withUnknownSets([...starts.map(asRoot), ...partsOf(followed, session)], session);
  const hasConflict = [starts, followed.flatMap(({ part }) => part ?? [])].some(conflicts);
  const folders = roots.map(({ folder }) => folder);
  if (folders.length > 1 && hasConflict) return [whichRoot(folders, session)];
  return followed.some(({ release }) => release.isLive) ? parts : withoutAbsentTools(parts, session);
}

function objectsOf(parts: readonly Part[]): KubeObject[] {
  return parts.flatMap(({ objects }) => objects.map(({ desired }) => desired.object));
}

/**
 * A release whose path is in the folder counts in full, as do the releases that it declares. From any other release,
 * only the objects written in the folder count.
 */
function inFolder(followed: readonly Followed[], { folder, live }: Session): (Followed & { isPartial?: boolean })[] {
  const byId = new Map(followed.map((each) => [each.release.id, each]));
  const bySet = groupBy(followed, ({ release }) => release.generatedBy);
  const parents = parentsOf(
    followed.map(({ release }) => release),
    live,
  );
  const byParent = groupBy(followed, ({ release }) => parents.get(release.id));
  const releasesAmong = (objects: readonly RenderedObject[] = []): Followed[] =>
    objects.flatMap(({ desired }) => byId.get(idOf(desired.object)) ?? bySet.get(idOf(desired.object)) ?? []);
  const written = ({ part }: Followed): RenderedObject[] =>
    part?.objects.filter(({ inputs: [home = ''] }) => isWithin(home, folder)) ?? [];
  const whole = reachable(
    followed.flatMap((each) =>
      each.paths.some((path) => isWithin(path, folder)) ? each : releasesAmong(written(each)),
    ),
    // If a release does not build, its child releases are taken from the cluster.
    ({ release, part }) =>
      part?.objects.length === 0 ? (byParent.get(release.id) ?? []) : releasesAmong(part?.objects),
  );
  return followed.flatMap((each) => {
    if (whole.has(each)) return each;
    const { part, paths } = each;
    const objects = written(each);
    const hasFailed = part?.objects.length === 0 && paths.some((path) => isWithin(folder, path));
    return part && (objects.length > 0 || hasFailed) ? { ...each, part: { ...part, objects }, isPartial: true } : [];
  });
}

function partsOf(followed: readonly (Followed & { isPartial?: boolean })[], session: Session): Part[] {
  const { namespaces, live } = session;
  const isAsked = ({ release, part }: Followed): boolean =>
    namespaces.length === 0 ||
    mayDeployInto(namespaces, release, live) ||
    objectsOf(part ? [part] : []).some(({ metadata }) => namespaces.includes(metadata.namespace ?? ''));
  const declared = new Set(
    followed.flatMap(({ release, part }) =>
      part
        ? objectsOf([part])
            .map(idOf)
            .filter((id) => id !== release.id)
        : [],
    ),
  );
  // The GitOps tool, its keys and its root release are installed by hand in these namespaces.
  const homes = new Set(followed.flatMap(({ release }) => (declared.has(release.id) ? [] : release.namespace)));
  const isPartial = followed.some((each) => each.isPartial);
  const parts = followed.map((one): Part => {
    const { release, part, skipped } = one;
    const { id, deployer, hasOwnSettings } = release;
    const why = skipped ?? deployer.whyElsewhere(release);
    const { objects, ...rest } = part ?? { subject: fullName(id), objects: [], problems: [], leftOut: [why] };
    const own = objects.map((each): RenderedObject => {
      const { kind, metadata } = each.desired.object;
      const isShared = isPartial || homes.has(kind === 'Namespace' ? metadata.name : (metadata.namespace ?? ''));
      const flags = { ...(hasOwnSettings && { hasOwnSettings }), ...(isShared && { sharesNamespace: true as const }) };
      return { ...each, desired: { ...each.desired, release: id, ...flags } };
    });
    if (isAsked(one)) return { ...rest, objects: own };
    // Namespaced objects are filtered later, so that the `-n` filter can report which namespaces exist.
    return {
      ...rest,
      objects: own.filter(({ desired }) => desired.object.metadata.namespace),
      problems: [],
      leftOut: [],
    };
  });
  return [
    ...parts,
    { subject: '', objects: [], leftOut: [], problems: revisionNotes(followed.filter(isAsked), session) },
  ];
}

/** A root shares its namespace with the GitOps tool, so it does not declare the whole namespace. */
function asRoot(part: Part): Part {
  const fix = 'It is a root, so the releases below it are not compared until it can be read.';
  return {
    ...part,
    problems: part.problems.map((problem) => ({ fix, ...problem })),
    objects: part.objects.map((each) => ({ ...each, desired: { ...each.desired, sharesNamespace: true } })),
  };
}

/** Adds a part for each ApplicationSet whose Applications are neither live nor generated here. */
async function withUnknownSets(parts: readonly Part[], session: Session): Promise<Part[]> {
  const { live } = session;
  const unknown = [...(await applicationsOfSets(objectsOf(parts), session))].filter(
    // A live ApplicationSet may legitimately generate nothing.
    ([id, applications]) => !applications && !(live.live(id) && live.list(ARGO_APPLICATION).length > 0),
  );
  return [...parts, ...unknown.map(([id]) => leftOutPart(id, NOT_EXPANDED))];
}

function leftOutPart(id: ObjectId, leftOut: LeftOut): Part {
  return { subject: fullName(id), objects: [], problems: [], leftOut: [leftOut] };
}

function revisionNotes(followed: readonly Followed[], { checkout }: Session): DesiredProblem[] {
  const others = followed.flatMap(({ release, commits }) =>
    unique(commits).flatMap((commit) => (commit === checkout?.commit ? [] : { commit, id: release.id })),
  );
  if (checkout === undefined || others.length === 0) return [];
  const deployed = [...groupBy(others, ({ commit }) => commit)].map(
    ([commit, group]) => `${commit.slice(0, 7)} (${listed(group.map(({ id }) => fullName(id)))})`,
  );
  const message = `The checkout is at ${checkout.commit.slice(0, 7)}, which is not the revision that is deployed: ${listed(deployed, MOST_NAMED)}.`;
  return [{ message, fix: 'What changed between them shows as drift.', level: 'note' }];
}

/** Several releases may declare one Namespace. */
function conflicts(parts: readonly Part[]): boolean {
  const byId = groupBy(
    objectsOf(parts).filter(({ kind }) => kind !== 'Namespace'),
    idOf,
  );
  return [...byId.values()].some(([first, ...others]) => others.some((other) => !deepEqual(first, other)));
}

function whichRoot(folders: readonly string[], { folder, path }: Session): Part {
  const roots = unique(folders.map((each) => resolve(path, relative(folder, each))))
    .sort()
    .map((each) => (resolve(path) === path ? each : relative('', each) || '.'));
  const problem = {
    message: `${path} holds several clusters, and no live Kustomization or Application says which one this is. Its roots are ${listed(roots, Infinity)}.`,
    fix: `Give --desired one of them, such as: --desired ${roots[0] ?? ''}`,
  };
  return { subject: path, objects: [], leftOut: [], problems: [problem] };
}

/**
 * If the cluster or dump has none of a GitOps tool's objects, that is reported once instead of once for each object.
 */
function withoutAbsentTools(parts: readonly Part[], { live }: Session): Part[] {
  const kindOf = ({ apiVersion, kind }: KubeObject): string => kindKeyOf(apiVersion, kind);
  const own = objectsOf(parts).filter(isGitOpsObject);
  const absent = new Set(
    unique(own.map(kindOf)).filter((kind) => live.list(kind).length === 0 && !live.isRefused(kind)),
  );
  const reason = "the source holds no object of that kind, so the repository's own settings were followed";
  return [
    ...parts.map((part) => ({
      ...part,
      objects: part.objects.filter(({ desired }) => !absent.has(kindOf(desired.object))),
    })),
    ...own
      .map(idOf)
      .filter((id) => absent.has(parseId(id).kindKey))
      .map((id) => leftOutPart(id, { reason, level: 'note' })),
  ];
}
