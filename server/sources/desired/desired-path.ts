import { realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { groupBy, unique } from '@/lib/k8s/collections';
import type { DesiredObject, DesiredProblem } from '@/lib/k8s/declaration';
import { listed } from '@/lib/k8s/text';
import { displayPath, STDIN } from '@/server/sources/files/input-files';
import { attempt } from './render/errors';
import { stampOf } from './render/inputs';
import { isWithin } from './render/paths';
import { RenderCache } from './render/render-cache';
import type { RenderedObject } from './render/rendered';
import { checkoutAt, hiddenIn, isUncommitted, type Checkout } from './repository/checkout';
import { readChart, type ChartFlags } from './repository/read-chart';
import { readPlain } from './repository/read-plain';
import { readReleases } from './repository/read-releases';
import { clusterWith, type Part, type Session } from './repository/session';
import { survey } from './repository/survey';

export type PathOptions = Pick<Session, 'live' | 'redactor' | 'program' | 'defaultNamespace' | 'namespaces'> &
  ChartFlags & { stdin?: NodeJS.ReadableStream };

/** What one `--desired` path declares, redacted. */
export type Declared = { objects: DesiredObject[]; problems: DesiredProblem[] };

const MOST_NAMED = 6;

/** One `--desired` path. Reading it again renders only what has changed. */
export class DesiredPath {
  private readonly cache = new RenderCache();
  private checkout?: Checkout;
  private gitStamp = '';

  constructor(
    readonly path: string,
    private readonly options: PathOptions,
  ) {}

  haveFilesChanged(): boolean {
    return this.path !== STDIN && (this.gitStamp !== this.stampOfGit() || this.cache.haveFilesChanged());
  }

  /** Git runs again only if `hasNewFiles` is true. */
  async read(hasNewFiles: boolean): Promise<Declared> {
    const { path, options, cache } = this;
    const entry = path === STDIN ? undefined : attempt(() => statSync(path));
    const given = entry?.isDirectory() ? path : dirname(path);
    const folder = attempt(() => realpathSync.native(given)) ?? given;
    if (hasNewFiles) {
      // Taken before Git runs, so that a commit made meanwhile is noticed on the next pass.
      const stamp = this.checkout && this.stampOfGit();
      this.checkout = entry?.isFile() || entry?.isDirectory() ? await checkoutAt(folder, options.program) : undefined;
      this.gitStamp = stamp ?? this.stampOfGit();
    }
    const { checkout } = this;
    const bounds = { folder: checkout?.top, isHidden: hiddenIn(checkout, folder) };
    const session = { ...options, path, folder, checkout, bounds, cache };
    const parts = await this.partsOf(session, entry?.isDirectory() ?? false).finally(() => cache.sweep());

    // Paths are shown relative to the path that the user gave.
    const shown = (file: string): string =>
      isAbsolute(file) && !isWithin(file, given) ? join(given, relative(folder, file)) : file;
    const objects = parts.flatMap((part) => part.objects).map((each) => withCommit(each, checkout, shown));
    const problems = [...parts.flatMap((part) => part.problems), ...leftOutOf(parts)].map((problem) => ({
      ...problem,
      message: isAbsolute(given)
        ? problem.message
        : problem.message.replaceAll(folder + sep, join(given, sep).replace(/^\.[\\/]$/, '')),
    }));
    if (objects.length === 0 && problems.every(({ level }) => level === 'note')) {
      problems.push({ message: `No Kubernetes objects were found in ${displayPath(path)}.`, fix: 'Check that path.' });
    }
    return { objects, problems };
  }

  private async partsOf(session: Session, isFolder: boolean): Promise<Part[]> {
    const { path, options, cache } = this;
    const { values = [], release, stdin } = options;
    const found = await cache.get('survey', clusterWith(session.live), (inputs) =>
      path === STDIN ? { kustomizations: [], plain: [path], charts: [] } : survey(path, inputs),
    );
    const chart = found.charts.find((each) => attempt(() => realpathSync.native(each)) === session.folder);
    const isGivenByHand = chart !== undefined && (values.length > 0 || release !== undefined);
    const released = isFolder && !isGivenByHand ? await readReleases(session) : undefined;
    if (released) return released;
    return chart === undefined ? readPlain(found, session, path, stdin) : [await readChart(chart, options, session)];
  }

  private stampOfGit(): string {
    return (this.checkout?.watched ?? []).map(stampOf).join('\n');
  }
}

function withCommit(
  { desired, inputs }: RenderedObject,
  checkout: Checkout | undefined,
  shown: (file: string) => string,
): DesiredObject {
  return {
    ...desired,
    file: shown(desired.file),
    ...(desired.origins && { origins: desired.origins.map((origin) => ({ ...origin, file: shown(origin.file) })) }),
    ...(checkout && { commit: checkout.commit }),
    ...(checkout && inputs.some((file) => isUncommitted(checkout, file)) && { uncommitted: true }),
  };
}

/** One problem for each reason, however many releases it applies to. */
function leftOutOf(parts: readonly Part[]): DesiredProblem[] {
  const all = parts.flatMap(({ subject, leftOut }) => leftOut.map((each) => ({ ...each, subject })));
  return [...groupBy(all, ({ reason }) => reason)].map(([reason, group]) => ({
    message: `${listed(unique(group.map(({ subject }) => subject)).sort(), MOST_NAMED)} could not be compared in full: ${reason}.`,
    level: group[0].level,
  }));
}
