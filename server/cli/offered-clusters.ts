import { unique } from '@/lib/k8s/collections';
import type { SourceInfo } from '@/lib/k8s/source-info';
import { listed } from '@/lib/k8s/text';
import type { ContextAddress } from '@/lib/views/fleet/remote-members';
import { contextAddresses, contextNames } from '@/server/sources/cluster/connect/kubeconfig';
import { SourceError } from '@/server/sources/source-error';
import type { AuthFlags } from './auth-options';
import type { SourceOptions } from './source-options';

export type ClusterFlags = { alsoContext?: string[] };
type Flags = ClusterFlags & Pick<AuthFlags, 'auth'> & Pick<SourceOptions, 'kubeconfig'>;

/** Whether viewers have identities, and so each has a view of their own. */
export function isPerViewer({ auth }: Flags): boolean {
  return auth === 'oidc' || auth === 'proxy';
}

export function requireReviewer(flags: Flags, source: SourceInfo): void {
  if (!isPerViewer(flags) || source.type === 'cluster') return;
  const what = source.type === 'files' ? 'files' : 'a recording or the demo';
  throw new SourceError({
    message: `--auth ${flags.auth} lets the cluster decide what each viewer may see, and with ${what} there is no cluster to ask.`,
    fix: 'Name a cluster with --kubeconfig, or use --auth token, with which every holder sees everything.',
  });
}

/** Where each context leads. A kubeconfig that has become unreadable names none. */
export function addressesOf({ kubeconfig }: Flags): Promise<ContextAddress[]> {
  return contextAddresses({ kubeconfig, env: process.env }).catch(() => []);
}

/** Contexts that were named are watched from the start. Those that are merely in the kubeconfig wait to be chosen, unless replicas share them. */
export function watchedContexts(
  { auth, alsoContext = [], historyUrl }: Flags & { historyUrl?: string },
  offered: readonly string[],
): readonly string[] {
  return auth === undefined && alsoContext.length === 0 && historyUrl === undefined ? [] : offered;
}

/** The contexts on offer. Neither a shared dashboard nor an empty `alsoContext` offers one just because the kubeconfig has it. */
export async function offeredContexts(flags: Flags, first: SourceInfo): Promise<string[]> {
  const { auth, kubeconfig, alsoContext: named = [] } = flags;
  if (first.type !== 'cluster') {
    if (named.length === 0) return [];
    throw new SourceError({
      message: '--also-context adds a cluster to a cluster, not to files, a recording or the demo.',
      fix: 'Name the first cluster with --kubeconfig or --context.',
    });
  }
  const known = await contextNames({ kubeconfig, env: process.env });
  const unknown = named.filter((name) => !known.includes(name));
  if (unknown.length > 0) {
    throw new SourceError({
      message: `The kubeconfig has no context called ${listed(unknown)}, which --also-context names.`,
      fix: known.length > 0 ? `It has ${listed(known, 10)}.` : 'Give --kubeconfig a file that has it.',
    });
  }
  return auth === undefined && flags.alsoContext === undefined ? known : unique(named);
}
