import { daemonSetObjects } from '@/bench/cluster/infrastructure';
import { head } from '@/bench/cluster/metadata';
import type { KubeObject } from '@/lib/k8s/identity';
import { shareOf, type KindCounts } from './counts';
import { cronJobObjects } from './cron-job';
import { databaseObjects, STORAGE_CLASS } from './database';
import { Placement } from './placement';
import { INGRESS_CLASS, webAppObjects } from './web-app';

/**
 * The objects that bring a cluster up to a census, spread over `namespaces`. `missing` is how many of each kind it
 * lacks. The IPAddresses, PersistentVolumes and two classes that those objects need come on top.
 */
export function* fill(missing: KindCounts, namespaces: readonly string[], nodes: number): Generator<KubeObject> {
  const placement = new Placement(nodes);
  const namespaceOf = (index: number): string => namespaces[index % namespaces.length] ?? '';
  const ingressClass = head('networking.k8s.io/v1', 'IngressClass', undefined, INGRESS_CLASS);
  yield { ...ingressClass, spec: { controller: 'k8s.io/ingress-nginx' } };
  yield { ...head('storage.k8s.io/v1', 'StorageClass', undefined, STORAGE_CLASS), provisioner: 'disk.csi.example' };

  for (let index = 0; index < missing.DaemonSet; index++) {
    yield* daemonSetObjects({ namespace: namespaceOf(0), name: `agent-${index}`, nodes, configMaps: [], index });
  }
  for (let index = 0; index < missing.StatefulSet; index++) {
    const replicas = shareOf(missing.PersistentVolumeClaim, missing.StatefulSet, index);
    yield* databaseObjects({ namespace: namespaceOf(index), name: `database-${index}`, replicas }, placement);
  }
  const forWebApps = { ...missing, Service: missing.Service - missing.StatefulSet };
  for (let index = 0; index < missing.Deployment; index++) {
    const count = (kind: keyof KindCounts): number => shareOf(forWebApps[kind], missing.Deployment, index);
    yield* webAppObjects({ namespace: namespaceOf(index), name: `site-${index}`, count }, placement);
  }
  const finishedPods = missing.Pod - missing.DaemonSet * nodes - missing.PersistentVolumeClaim - missing.Deployment;
  for (let index = 0; index < missing.CronJob; index++) {
    const share = (total: number): number => shareOf(total, missing.CronJob, index);
    const plan = { namespace: namespaceOf(index), name: `nightly-${index}` };
    yield* cronJobObjects({ ...plan, jobs: share(missing.Job), pods: share(finishedPods) }, placement);
  }
}
