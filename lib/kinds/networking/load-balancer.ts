import type { Field } from '@/lib/k8s/field';
import { pendingHealth } from '@/lib/kinds/conditions';
import type { Health } from '@/lib/kinds/health';

/** What a controller has published in the status of a Service or an Ingress. */
export function loadBalancerAddresses(object: Field): { ips: string[]; hosts: string[] } {
  const points = object.itemsAt('status', 'loadBalancer', 'ingress');
  return {
    ips: points.flatMap((point) => point.get('ip').string ?? []),
    hosts: points.flatMap((point) => point.get('hostname').string ?? []),
  };
}

export function awaitingAddress(object: Field, specField: string): Health {
  const gap = { specField, wanted: 'an address', statusField: 'status.loadBalancer.ingress', observed: null };
  return pendingHealth(object, 'Waiting for an address', [gap]);
}
