import type { Category } from '@/lib/k8s/vocabulary';
import { diagram } from './diagram';

/** All seven categories at once, around the Pod, which joins them. */
export const POSTER = diagram(
  [
    ['IngressClass', 'Deployment', 'HorizontalPodAutoscaler', null, 'CronJob', null],
    ['Ingress', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'Job', 'ConfigMap'],
    ['Service', 'Pod', 'Pod', 'Pod', 'Pod', 'Secret'],
    ['APIService', 'PersistentVolumeClaim', 'ServiceAccount', 'Group', 'Node', 'ResourceQuota'],
    ['CRD', 'PersistentVolume', 'RoleBinding', 'ClusterRoleBinding', 'RuntimeClass', 'Namespace'],
    ['Prometheus', 'StorageClass', 'Role', 'ClusterRole', 'PriorityClass', 'LimitRange'],
  ],
  [
    ['Ingress', 'uses', 'IngressClass'],
    ['Ingress', 'routes', 'Service'],
    ['Service', 'selects', 'Pod'],
    ['HorizontalPodAutoscaler', 'scales', 'Deployment'],
    ['HorizontalPodAutoscaler', 'scales', 'StatefulSet'],
    ['Deployment', 'owns', 'ReplicaSet'],
    ['CronJob', 'owns', 'Job'],
    ['ReplicaSet', 'owns', 'Pod'],
    ['StatefulSet', 'owns', 'Pod'],
    ['DaemonSet', 'owns', 'Pod'],
    ['Job', 'owns', 'Pod'],
    ['Pod', 'mounts', 'ConfigMap'],
    ['Pod', 'mounts', 'Secret'],
    ['Pod', 'mounts', 'PersistentVolumeClaim'],
    ['Pod', 'runs-as', 'ServiceAccount'],
    ['Pod', 'runs-on', 'Node'],
    ['APIService', 'uses', 'Service'],
    ['PersistentVolumeClaim', 'binds', 'PersistentVolume'],
    ['PersistentVolume', 'uses', 'StorageClass'],
    ['RoleBinding', 'grants', 'ServiceAccount'],
    ['RoleBinding', 'binds', 'Role'],
    ['ClusterRoleBinding', 'grants', 'Group'],
    ['ClusterRoleBinding', 'binds', 'ClusterRole'],
    ['RuntimeClass', 'runs-on', 'Node'],
    ['ResourceQuota', 'governs', 'Namespace'],
    ['LimitRange', 'governs', 'Namespace'],
  ],
);

/** The poster has two bands of regions, each this many rows tall. */
export const ROWS_PER_BAND = 3;

export type Region = { category: Category; band: 0 | 1; column: number; span: number };

export const REGIONS: readonly Region[] = [
  { category: 'networking', band: 0, column: 0, span: 1 },
  { category: 'workloads', band: 0, column: 1, span: 4 },
  { category: 'configuration', band: 0, column: 5, span: 1 },
  { category: 'observability', band: 1, column: 0, span: 1 },
  { category: 'storage', band: 1, column: 1, span: 1 },
  { category: 'security', band: 1, column: 2, span: 2 },
  { category: 'infrastructure', band: 1, column: 4, span: 2 },
];
