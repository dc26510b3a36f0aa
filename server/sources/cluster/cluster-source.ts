import { unique } from '@/lib/k8s/collections';
import { isNamespaceName, type KindKey } from '@/lib/k8s/identity';
import type { SourceInfo } from '@/lib/k8s/source-info';
import { SYSTEM_CLOCK, type Clock } from '@/server/platform/timing';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { Emit, Source } from '@/server/sources/source';
import { SourceError } from '@/server/sources/source-error';
import { ClusterClient } from './connect/client';
import { loadTarget, type KubeconfigOptions } from './connect/kubeconfig';
import type { Overrides } from './connect/overrides';
import type { Target } from './connect/target';
import { RedactionPool } from './watch/redaction-pool';
import { Supervisor } from './watch/supervisor';

export type ClusterOptions = {
  kubeconfig?: string;
  context?: string;
  serviceAccountFolder?: string;
  overrides?: Overrides;
  /** Limits namespaced kinds. Empty for the whole cluster. */
  namespaces: string[];
  /** Only these kinds are read. The others are still discovered. */
  kinds?: readonly KindKey[];
  env?: NodeJS.Dict<string>;
  clock?: Clock;
};

/** Reads the kubeconfig, and does not connect yet. Undefined when there is none; a broken one is a SourceError. */
export async function openCluster(options: ClusterOptions): Promise<ClusterSource | undefined> {
  const { kubeconfig, context, overrides, namespaces, env = process.env, clock = SYSTEM_CLOCK } = options;
  const misnamed = namespaces.find((namespace) => !isNamespaceName(namespace));
  if (misnamed !== undefined) {
    throw new SourceError({
      message: `"${misnamed}" cannot be the name of a namespace.`,
      fix: 'A name has lowercase letters, digits and dashes. For several namespaces, repeat -n.',
    });
  }
  const where = { kubeconfig, context, overrides, env, serviceAccountFolder: options.serviceAccountFolder };
  const target = await loadTarget(where);
  return target && new ClusterSource(target, where, unique(namespaces), clock, options.kinds);
}

/** A live cluster: every listable kind, listed and then watched. */
export class ClusterSource implements Source {
  readonly info: SourceInfo;
  readonly api: ClusterClient;

  constructor(
    target: Target,
    private readonly where: KubeconfigOptions,
    private readonly namespaces: readonly string[],
    private readonly clock: Clock,
    private readonly kinds?: readonly KindKey[],
  ) {
    this.info = { type: 'cluster', name: target.context, location: target.server };
    this.api = new ClusterClient(target, clock);
  }

  now(): number {
    return this.clock.now();
  }

  async run(emit: Emit, signal: AbortSignal, redactor?: Redactor): Promise<void> {
    const { api: client, clock, namespaces, kinds } = this;
    const pool = redactor && new RedactionPool(redactor);
    try {
      await new Supervisor({ client, clock, namespaces, kinds, emit, pool, beforeReconnect: () => this.reload() }).run(
        signal,
      );
    } finally {
      client.close();
      await Promise.all([client.settled(), pool?.close()]);
    }
  }

  /** Signing in again, or recreating a local cluster, rewrites the kubeconfig. The context and address stay fixed. */
  private async reload(): Promise<void> {
    const { context, server, namespace } = this.api.target;
    const fresh = await loadTarget({ ...this.where, context }).catch(() => undefined);
    if (fresh?.server === server) this.api.reconfigure({ ...fresh, namespace });
  }
}
