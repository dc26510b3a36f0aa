import type { Field } from '@/lib/k8s/field';
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Cluster } from './inputs';
import type { LeftOut, RawOutput, RenderContext } from './rendered';
import type { Written } from './written';

/** A Kustomization, an Application or a HelmRelease. It has no status, so that a status write renders nothing again. */
export type Release = { id: ObjectId; name: string; namespace: string; spec: Field; isLive: boolean };

/** A path that a release reads in a source. */
export type Pointer = {
  /** Equal for the same repository. */
  source: string;
  /** As `repositoryOf` gives it. */
  repository?: string;
  /** An OCI artifact or a bucket, which may have been made of any folder of a repository. */
  isArtifact?: boolean;
  path: string;
  /** The branch, tag or commit that it follows. */
  branch?: string;
};

/** One tool's rules for one kind of release. */
export type Deployer = {
  kind: KindKey;
  pointers(release: Release, cluster: Cluster): Pointer[];
  /** Where its objects go unless they say otherwise. */
  targetNamespace(release: Release): string | undefined;
  /** What to say of a release that the checkout declares, and whose own source is elsewhere. */
  whyElsewhere(release: Release): LeftOut;
  /** `written` is where the repository states the release, the strongest first: patches, then its own manifest. */
  render(release: Release, written: readonly Written[], context: RenderContext): Promise<RawOutput>;
  /** The Git commits that are deployed, of the sources that are this checkout. */
  deployedCommits(release: Release, cluster: Cluster): string[];
};

export const OTHER_SOURCE: LeftOut = { reason: 'what it deploys is not in this checkout', level: 'note' };

export function commitIn(revision: string | undefined): string[] {
  return /(?:^|sha1:|\/)([0-9a-f]{40})$/.exec(revision ?? '')?.slice(1) ?? [];
}
