// The repository's own Kustomizations, Applications and sources, as they are written and before any build.
import { realpathSync } from 'node:fs';
import { Field } from '@/lib/k8s/field';
import { parseId, type KubeObject } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import type { Release } from '@/server/sources/desired/render/deployer';
import { attempt } from '@/server/sources/desired/render/errors';
import type { Inputs } from '@/server/sources/desired/render/inputs';
import { fromRoot, isWithin } from '@/server/sources/desired/render/paths';
import { manifestsIn } from '@/server/sources/desired/render/rendered';
import { documentsIn, textOf, type Written } from '@/server/sources/desired/render/written';
import { isGitOpsObject } from './releases';
import { clusterWith, type Session } from './session';
import { dataFilesUnder } from './survey';

/** `object` is redacted, `file` is a real path, and `line` is where the object starts. */
export type ReleaseManifest = { object: KubeObject; file: string; line: number };

const MENTIONS_TOOL = /apiVersion["']?:\s*["']?([\w.]+\.fluxcd\.io|argoproj\.io)\//;

/** A file with a release that cannot be parsed. `paths` are what its text seems to deploy. */
export type BrokenFile = { file: string; paths: string[] };
type Scan = { manifests: ReleaseManifest[]; broken: BrokenFile[] };

const MENTIONS_SOURCE = /\b(sourceRef|repoURL)\b/;
const PATH = /\bpath["']?:\s*["']?([\w./-]+)/g;

export async function scanForReleases(folder: string, { cache, live, redactor, bounds }: Session): Promise<Scan> {
  const cluster = clusterWith(live);
  const read = (path: string, inputs: Inputs): Scan => {
    inputs.watch(path);
    const file = attempt(() => realpathSync.native(path)) ?? '';
    const text =
      isWithin(file, bounds.folder ?? folder) && !bounds.isHidden(file) ? (attempt(() => textOf(file)) ?? '') : '';
    const { manifests = [], problems = [] } = MENTIONS_TOOL.test(text) ? manifestsIn(file, text) : {};
    const isBroken = problems.length > 0 && MENTIONS_SOURCE.test(text);
    return {
      manifests: manifests
        .filter(({ object }) => isGitOpsObject(object))
        .map(({ object, lineOf }) => ({ object: redactor.object(object), file, line: lineOf() })),
      broken: isBroken ? [{ file, paths: [...text.matchAll(PATH)].map(([, each = '']) => fromRoot(each)) }] : [],
    };
  };
  const scans: Scan[] = [];
  for (const path of await cache.get(`files in ${folder}`, cluster, (inputs) => dataFilesUnder(folder, inputs))) {
    scans.push(await cache.get(`releases in ${path}`, cluster, (inputs) => read(path, inputs)));
  }
  return { manifests: scans.flatMap(({ manifests }) => manifests), broken: scans.flatMap(({ broken }) => broken) };
}

/**
 * A build may set a release's namespace, and each cluster may have a manifest of that name, so pick the most similar.
 */
export function manifestOf(release: Release, manifests: readonly ReleaseManifest[]): ReleaseManifest | undefined {
  const { kind } = parseId(release.id);
  const likeness = ({ object }: ReleaseManifest): number => {
    const spec = new Field(object).get('spec');
    const weights = spec.keys.map((key) =>
      deepEqual(spec.get(key).value, release.spec.get(key).value) ? 1 : key === 'path' ? -100 : -1,
    );
    return weights.reduce(
      (sum: number, weight) => sum + weight,
      Number(object.metadata.namespace === release.namespace),
    );
  };
  return manifests
    .filter(({ object }) => object.kind === kind && object.metadata.name === release.name)
    .sort((a, b) => likeness(b) - likeness(a))[0];
}

export function writtenAt({ file, line }: ReleaseManifest, inputs: Inputs): Written | undefined {
  inputs.watch(file);
  return documentsIn(file).find(({ lineOf }) => lineOf([]) === line);
}
