import { unique } from '@/lib/k8s/collections';
import type { SourceInfo } from '@/lib/k8s/source-info';
import { listed } from '@/lib/k8s/text';
import type { ContextAddress } from '@/lib/views/fleet/remote-members';
import { contextAddresses, contextNames } from '@/server/sources/cluster/connect/kubeconfig';
import { SourceError } from '@/server/sources/source-error';
import type { AuthFlags } from './auth-options';
import type { SourceOptions } from './source-options';

export type ClusterFlags = { alsoContext?: string[] };
type Flags = ClusterFlags & Pick<AuthFlags, 'auth'> & Pick<SourceOptions, 'kubeconfig'> & { historyUrl?: string };

/** Whether viewers have identities, so that RBAC limits what each one sees. */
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

/** The API server of each context. Empty if the kubeconfig has become unreadable. */
export function addressesOf({ kubeconfig }: Flags): Promise<ContextAddress[]> {
  return contextAddresses({ kubeconfig, env: process.env }).catch(() => []);
}

/** The contexts to watch from the start. When the whole kubeconfig is offered, the user picks them instead. */
export function watchedContexts(flags: Flags, offered: readonly string[]): readonly string[] {
  return offersAll(flags) ? [] : offered;
}

/** Whether every kubeconfig context is offered. Not with replicas, which watch every context that they offer. */
function offersAll({ auth, alsoContext, historyUrl }: Flags): boolean {
  return auth === undefined && alsoContext === undefined && historyUrl === undefined;
}

/** The contexts that viewers may open. With sign-in, replicas or `alsoContext`, these are only the named ones. */
export async function offeredContexts(flags: Flags, first: SourceInfo): Promise<string[]> {
  const { kubeconfig, alsoContext: named = [] } = flags;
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
  return offersAll(flags) ? known : unique(named);
}
