import type { Field } from '@/lib/k8s/field';

/** Of a container's, a Service's or a NetworkPolicy's port. */
export function protocolOf(port: Field): string {
  return port.get('protocol').string ?? 'TCP';
}
