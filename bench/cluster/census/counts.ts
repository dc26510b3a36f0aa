/** The objects of one production cluster, by kind, as published in Radar's docs/loadtest.md. */
export const CENSUS = {
  Namespace: 432,
  Node: 248,
  Deployment: 19_924,
  ReplicaSet: 43_033,
  Pod: 29_455,
  StatefulSet: 388,
  DaemonSet: 9,
  Service: 23_547,
  Ingress: 16_977,
  Job: 19_861,
  CronJob: 4_291,
  ConfigMap: 3_894,
  Secret: 26_668,
  PersistentVolumeClaim: 787,
  HorizontalPodAutoscaler: 385,
  PodDisruptionBudget: 12,
  NetworkPolicy: 1_480,
  ServiceAccount: 545,
};

export type KindCounts = typeof CENSUS;

/** How many of `total` things the holder at `index` gets, when they are spread evenly over `holders`. */
export function shareOf(total: number, holders: number, index: number): number {
  return Math.floor((total * (index + 1)) / holders) - Math.floor((total * index) / holders);
}
