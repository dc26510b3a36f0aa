// Decides which of the releases' sources are this checkout: by Git remote, or else by whether their paths exist in it.
import { existsSync, readdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { groupBy, unique } from '@/lib/k8s/collections';
import type { Pointer } from '@/server/sources/desired/render/deployer';
import { attempt } from '@/server/sources/desired/render/errors';
import { isWithin } from '@/server/sources/desired/render/paths';
import type { Session } from './session';

/** `isOwn`: the release is one that the folder declares. */
export type Claim = Pointer & { isOwn: boolean };

/** `paths` counts the paths that exist. A source's root always exists, so it is not counted. */
export type Match = { root: string; isByRemote: boolean; paths: number; repository?: string };

/** Without Git, the root of the repository is looked for this far above the folder. */
const MOST_LEVELS = 6;

export function matchSources(claims: readonly Claim[], session: Session): Map<string, Match> {
  const { checkout } = session;
  const isRemote = ({ repository }: Claim): boolean =>
    repository !== undefined && (checkout?.remotes.includes(repository) ?? false);
  const hasRemote = claims.some((claim) => isRemote(claim) && !claim.isArtifact);
  const matches = new Map<string, Match>();
  for (const [source, group] of groupBy(claims, (claim) => claim.source)) {
    const [{ repository, isArtifact }] = group;
    const isByRemote = isRemote(group[0]);
    const match = isByRemote && !isArtifact && checkout ? { root: checkout.top, paths: 0 } : byPaths(group, session);
    // If any source matches the checkout's remote, a source with a different URL is another repository.
    const isOther = !isByRemote && hasRemote && repository !== undefined;
    if (match && !isOther) matches.set(source, { ...match, isByRemote, repository });
  }
  const hasEvidence = ({ isByRemote, paths }: Match): boolean => isByRemote || paths > 0;
  const likely = [...matches].filter(([, match]) => hasEvidence(match));
  return likely.length > 0 ? new Map(likely) : matches;
}

function byPaths(claims: readonly Claim[], session: Session): Pick<Match, 'root' | 'paths'> | undefined {
  const { folder, checkout } = session;
  const paths = unique(claims.map(({ path }) => path)).filter((path) => path !== '');
  const isOwn = claims.some((claim) => claim.isOwn);
  if (paths.length === 0) return isOwn ? undefined : { root: checkout?.top ?? folder, paths: 0 };
  // Without Git, nothing marks the repository's root, and a live object must not be able to point at an arbitrary
  // folder.
  const mayBeRoot = (root: string): boolean =>
    checkout !== undefined ||
    isOwn ||
    paths.some((path) => isWithin(join(root, path), folder) || isWithin(folder, join(root, path)));
  const [best] = possibleRoots(session, claims[0]?.isArtifact ?? false)
    .filter(mayBeRoot)
    .map((root) => ({ root, paths: paths.filter((path) => existsSync(join(root, path))).length }))
    .sort((a, b) => b.paths - a.paths);
  return best && best.paths * 2 >= paths.length ? best : undefined;
}

/** The likeliest first. */
function possibleRoots({ folder, checkout }: Session, isArtifact: boolean): string[] {
  const roots = [folder];
  const mayHold = (path: string): boolean =>
    checkout
      ? isWithin(path, checkout.top)
      : roots.length <= MOST_LEVELS && ![homedir(), tmpdir()].some((each) => isWithin(each, path));
  for (let at = dirname(folder); at !== roots.at(-1) && mayHold(at); at = dirname(at)) roots.push(at);
  const top = checkout?.top ?? folder;
  const inner = (isArtifact ? (attempt(() => readdirSync(top, { withFileTypes: true })) ?? []) : []).filter((entry) =>
    entry.isDirectory(),
  );
  return unique([top, ...roots, ...inner.map(({ name }) => join(top, name))]);
}
