import type { State } from '@/lib/k8s/vocabulary';

type Departure = { state: State; why: string };

const NO_PODS: Departure = { state: 'unknown', why: 'a Service is as well as its pods, and the case has none to see' };
const RUN_ONCE: Departure = { state: 'converged', why: 'a ready pod is as its spec asks, whatever its restart policy' };
const DEAD_API: Departure = {
  state: 'degraded',
  why: 'an unavailable APIService breaks discovery and namespace deletion',
};

/** Where Driftmap differs on purpose from the label of a built-in object, by the name of the case's file. */
export const DEPARTURES: ReadonlyMap<string, Departure> = new Map([
  ['svc-clusterip.yaml', NO_PODS],
  ['svc-loadbalancer.yaml', NO_PODS],
  [
    'svc-loadbalancer-nonemptylist.yaml',
    { state: 'progressing', why: 'an entry with no IP or host name is no address' },
  ],
  ['pod-running-restart-never.yaml', RUN_ONCE],
  ['pod-running-restart-never-hook-with-ignore-annotation.yaml', RUN_ONCE],
  ['pod-running-restart-onfailure.yaml', { state: 'degraded', why: 'a crash loop is one whatever the restart policy' }],
  ['apiservice-v1-false.yaml', DEAD_API],
  ['apiservice-v1beta1-false.yaml', DEAD_API],
]);
