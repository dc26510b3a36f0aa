import { Clusters } from '@/server/engine/clusters';
import { ClusterWorker } from '@/server/http/worker/cluster-worker';
import { forOtherContexts } from '@/server/sources/cluster/connect/overrides';
import type { DigestKey } from '@/server/sources/redaction/digest-key';
import type { AuthFlags } from './auth-options';
import type { ClusterSettings } from './cluster-thread';
import type { HistoryFlags } from './history-options';
import { ALL_HERE, type Hosted } from './hosting';
import { overridesOf } from './kubectl-options';
import { offeredContexts, requireReviewer, type ClusterFlags } from './offered-clusters';
import type { SourceOptions } from './source-options';
import type { StorageFlags } from './storage-options';

type ClustersOptions = SourceOptions &
  ClusterFlags &
  Pick<AuthFlags, 'auth'> &
  (HistoryFlags | { history?: undefined }) &
  StorageFlags & { tours?: string };

/** `more` holds extra settings for every worker. Alerts are sent only if there is a `baseUrl` for their links. */
export async function startClusters(
  options: ClustersOptions,
  digestKey: DigestKey,
  more: Partial<ClusterSettings>,
  baseUrl?: Promise<string>,
  hosting = ALL_HERE,
): Promise<Omit<Hosted, 'open'> & { clusters: Clusters }> {
  const { kubeconfig, serviceAccountDir, namespace, config, dataDir, historyUrl, tours } = options;
  const { context, from, complete, demo, desired, values, release, auditLog } = options;
  const secret = digestKey.secret.toString('hex');
  const retention = options.history ? { maxAgeMs: options.historyMaxAge, maxBytes: options.historyMaxSize } : undefined;
  const open = (own: Partial<ClusterSettings>): Promise<ClusterWorker> =>
    ClusterWorker.open({
      settings: {
        kubeconfig,
        serviceAccountDir,
        namespace,
        config,
        dataDir,
        historyUrl,
        tours,
        secret,
        retention,
        ...more,
        ...own,
      },
      baseUrl,
      readsStdin: [own.from, own.desired].flat().includes('-'),
    });
  // --desired and --audit-log are meant for the cluster that was named, not for every context.
  const first = await open({
    ...overridesOf(options),
    context,
    from,
    complete,
    demo,
    desired,
    values,
    release,
    auditLog,
    isFirst: true,
  });
  requireReviewer(options, first.info);
  const others = await offeredContexts(options, first.info);
  const hosted = await hosting.start({
    first,
    others,
    digestKeyId: digestKey.id,
    open: async (name) => (await open({ ...forOtherContexts(options), context: name })).start(),
  });
  const clusters = new Clusters(hosted.first, others, async (name, isDemo) =>
    isDemo ? (await open({ guestDemo: name })).start() : hosted.open(name),
  );
  return {
    first: hosted.first,
    join: hosted.join,
    clusters: clusters.inviteDemo(first.info.isDemo === true && namespace === undefined),
  };
}
