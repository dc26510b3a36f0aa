import type { Field } from '@/lib/k8s/field';
import type { Health } from '@/lib/kinds/health';

/** What a controller has published in the status of a Service or an Ingress. */
export function loadBalancerAddresses(object: Field): { ips: string[]; hosts: string[] } {
  const points = object.get('status', 'loadBalancer', 'ingress').items();
  return {
    ips: points.flatMap((point) => point.get('ip').string ?? []),
    hosts: points.flatMap((point) => point.get('hostname').string ?? []),
  };
}

export function awaitingAddress(object: Field, specField: string): Health {
  return {
    state: 'progressing',
    reason: 'Waiting for an address',
    gaps: [{ specField, wanted: 'an address', statusField: 'status.loadBalancer.ingress', observed: null }],
    since: object.get('metadata', 'creationTimestamp').time,
  };
}
