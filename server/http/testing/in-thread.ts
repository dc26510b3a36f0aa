import { Clusters, type ClusterHandle } from '@/server/engine/clusters';
import type { Engine } from '@/server/engine/engine';
import { OpenCluster } from '@/server/engine/open-cluster';
import type { History } from '@/server/history/history';
import { answer } from '@/server/http/answer';
import type { OperationTable } from '@/server/http/operation-table';

/** What a cluster's worker runs, on the test's own thread, so that the test can drive the source and the clock. */
export function inThread(engine: Engine, history?: History, operations?: OperationTable): ClusterHandle {
  const cluster = new OpenCluster(engine, history);
  return {
    name: engine.source.info.name,
    get isWatched() {
      return cluster.views.isWatched;
    },
    respond: (call, signal) => answer(cluster, call, signal, operations),
    close: () => cluster.close(),
  };
}

export function oneCluster(...parts: Parameters<typeof inThread>): Clusters {
  return new Clusters(inThread(...parts), [], (name) => Promise.reject(new Error(`No cluster is called ${name}.`)));
}
