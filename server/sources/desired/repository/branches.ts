// Releases may follow several branches of one repository, and a checkout is only one of them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '@/lib/k8s/collections';
import type { Pointer } from '@/server/sources/desired/render/deployer';
import type { Cluster } from '@/server/sources/desired/render/inputs';
import type { Checkout } from './checkout';

const DEFAULT_BRANCH = '';

/**
 * Recognises paths that the checkout lacks because they are in another branch. If no release follows the checkout's
 * branch, as in a pull request, it is treated as the default branch, so deleting a path is still an error.
 */
export function onOtherBranch(
  pointers: readonly Pointer[],
  cluster: Cluster,
  checkout: Checkout | undefined,
): (pointer: Pointer) => boolean {
  const rootOf = ({ source }: Pointer): string | undefined => cluster.rootOf(source);
  const followed = groupBy(
    pointers.filter((pointer) => !pointer.isArtifact && rootOf(pointer) !== undefined),
    ({ branch }) => usualName(branch),
  );
  const own = [usualName(checkout?.branch), DEFAULT_BRANCH].find((branch) => followed.has(branch));
  return (pointer) => {
    const root = rootOf(pointer);
    const isOther = own !== undefined && !pointer.isArtifact && usualName(pointer.branch) !== own;
    return isOther && root !== undefined && !existsSync(join(root, pointer.path));
  };
}

function usualName(branch = DEFAULT_BRANCH): string {
  return branch.replace(/^refs\/heads\//, '').replace(/^(HEAD|main|master)$/, DEFAULT_BRANCH);
}
