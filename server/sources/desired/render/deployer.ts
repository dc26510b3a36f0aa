import type { Field } from '@/lib/k8s/field';
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Cluster } from './inputs';
import type { LeftOut, RawOutput, RenderContext } from './rendered';
import type { Written } from './written';

/** A Kustomization, Application or HelmRelease. The status is omitted, so that a status write triggers no render. */
export type Release = { id: ObjectId; name: string; namespace: string; spec: Field; isLive: boolean };

/** A path that a release reads in a source. */
export type Pointer = {
  /** Equal for the same repository. */
  source: string;
  /** Normalized by `repositoryOf`. */
  repository?: string;
  /** The source is an OCI artifact or a bucket, which may have been built from any folder of a repository. */
  isArtifact?: boolean;
  path: string;
  /** The branch, tag or commit that the source follows. */
  branch?: string;
};

/** One tool's rules for one kind of release. */
export type Deployer = {
  kind: KindKey;
  pointers(release: Release, cluster: Cluster): Pointer[];
  /** The default namespace for the release's objects. */
  targetNamespace(release: Release): string | undefined;
  /** The note for a release that the checkout declares, but whose source is another repository. */
  whyElsewhere(release: Release): LeftOut;
  /**
   * `written` is where the repository declares the release, highest precedence first: patches, then its own manifest.
   */
  render(release: Release, written: readonly Written[], context: RenderContext): Promise<RawOutput>;
  /** The deployed Git commits of the sources that match this checkout. */
  deployedCommits(release: Release, cluster: Cluster): string[];
};

export const OTHER_SOURCE: LeftOut = { reason: 'what it deploys is not in this checkout', level: 'note' };

export function commitIn(revision: string | undefined): string[] {
  return /(?:^|sha1:|\/)([0-9a-f]{40})$/.exec(revision ?? '')?.slice(1) ?? [];
}
