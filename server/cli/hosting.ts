// Where the clusters' workers run: all in this process, or spread over the replicas that share a database.
import { createHash } from 'node:crypto';
import type { ClusterHandle } from '@/server/engine/clusters';
import type { SignInStore } from '@/server/http/auth/sign-in-store';
import { Replicas, type PlacedCluster } from '@/server/http/replicas/replicas';
import { SharedDatabase } from '@/server/http/replicas/shared-database';
import { SharedSignIns } from '@/server/http/replicas/shared-sign-ins';
import type { ClusterWorker } from '@/server/http/worker/cluster-worker';
import { SourceError } from '@/server/sources/source-error';
import type { AuthFlags } from './auth-options';
import { bind } from './bind';
import type { HistoryFlags } from './history-options';
import type { OnStop } from './shutdown';
import type { SourceOptions } from './source-options';
import type { StorageFlags } from './storage-options';

const EVERY_ADDRESS = ['0.0.0.0', '::'];

export type ReplicaFlags = { replicaHost?: string; replicaPort?: number };
type Flags = ReplicaFlags & StorageFlags & HistoryFlags & AuthFlags & SourceOptions & { host: string };

export type DefaultCluster = PlacedCluster & Pick<ClusterWorker, 'info' | 'isReady' | 'logFirstSync'>;
/** `first` has not been started. `open` returns a started worker for one of the `others`. */
type Offer = {
  first: ClusterWorker;
  others: string[];
  open: (name: string) => Promise<ClusterWorker>;
  digestKeyId: string;
};

export type Hosting = {
  signIns?: SignInStore;
  start(offer: Offer): Promise<Hosted>;
};
export type Hosted = {
  first: DefaultCluster;
  open: (name: string) => Promise<ClusterHandle>;
  /** Takes this replica's share of the clusters. */
  join?: () => Promise<unknown>;
};

export const ALL_HERE: Hosting = { start: ({ first, open }) => Promise.resolve({ first: first.start(), open }) };

export function hostingFor(flags: Flags, onStop: OnStop): Hosting {
  const { historyUrl, history, replicaHost, replicaPort } = flags;
  if (historyUrl === undefined) {
    if ((replicaHost ?? replicaPort) === undefined) return ALL_HERE;
    throw new SourceError({ message: '--replica-host and --replica-port have no effect without --history-url.' });
  }
  if (!history) throw new SourceError({ message: 'Give --history-url or --no-history, not both.' });
  const database = new SharedDatabase(historyUrl);
  return { signIns: new SharedSignIns(database), start: (offer) => asReplica(flags, database, offer, onStop) };
}

async function asReplica(flags: Flags, database: SharedDatabase, offer: Offer, onStop: OnStop): Promise<Hosted> {
  const { host, replicaHost, replicaPort: port = 0, auth, publicUrl, namespace = [] } = flags;
  const { first, others, digestKeyId } = offer;
  const { info, name } = first;
  if (info.type !== 'cluster') {
    await first.close();
    throw new SourceError({
      message: '--history-url keeps the history of clusters, and files, a recording or the demo are none.',
      fix: 'Name a cluster with --kubeconfig.',
    });
  }
  let unused: ClusterWorker | undefined = first;
  const openFirst = async (): Promise<ClusterWorker> => {
    const opening = unused ?? first.reopen();
    unused = undefined;
    const worker = (await opening).start();
    worker.logFirstSync();
    return worker;
  };
  // Two dashboards that share a database by mistake must not answer for each other's clusters of the same name.
  const traits = JSON.stringify([info.location, auth, publicUrl, namespace.toSorted()]);
  const replicas = new Replicas(database, {
    installation: createHash('sha256').update(traits).digest('hex').slice(0, 16),
    listenHost: host,
    host: replicaHost ?? (EVERY_ADDRESS.includes(host) ? undefined : host),
    port,
    digestKeyId,
    offers: [...new Set([name, ...others])],
    open: (each) => (each === name ? openFirst() : offer.open(each)),
  });
  const closeUnused = async (): Promise<void> => {
    const spare = unused;
    unused = undefined;
    await spare?.close();
  };
  onStop(() => replicas.close().finally(closeUnused));
  // The replica that watches the cluster logs its first sync.
  const more = { info, isReady: () => replicas.isReady(name), logFirstSync: () => undefined };
  return {
    first: Object.assign(replicas.cluster(name), more),
    open: (each) => Promise.resolve(replicas.cluster(each)),
    join: () => bind('--replica-port', host, port, () => replicas.start()).finally(closeUnused),
  };
}
