import { Field } from '@/lib/k8s/field';
import { parseId } from '@/lib/k8s/identity';
import { DAEMON_SET, DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { replicaCounts, statusCount } from '@/lib/kinds/workloads/replicas';
import { query } from '@/lib/query/query';
import type { ClusterView } from './cluster-view';

export type Readiness = { ready: number; wanted: number; isRollingOut: boolean };

const COUNTS_REPLICAS = new Set([DEPLOYMENT, STATEFUL_SET, REPLICA_SET, REPLICATION_CONTROLLER]);

/** Undefined for a kind that keeps no count of ready pods. */
export function readinessOf(db: ClusterView, { id, kindKey }: Summary): Readiness | undefined {
  if (kindKey !== DAEMON_SET && !COUNTS_REPLICAS.has(kindKey)) return undefined;
  return readinessIn(db, id);
}

const readinessIn = query(({ topology }: ClusterView, id: string): Readiness => {
  const [object, { kindKey }] = [new Field(topology.body(id)), parseId(id)];
  if (kindKey === DAEMON_SET) {
    return {
      ready: statusCount(object, 'numberReady'),
      wanted: statusCount(object, 'desiredNumberScheduled'),
      isRollingOut: false,
    };
  }
  const { wanted } = replicaCounts(object);
  const isRollingOut =
    kindKey === DEPLOYMENT && statusCount(object, 'updatedReplicas') < statusCount(object, 'replicas');
  return { ready: statusCount(object, 'readyReplicas'), wanted, isRollingOut };
});
