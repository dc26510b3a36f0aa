import type { KubeObject } from '@/lib/k8s/identity';
import { applied } from './managed-fields';
import { addressOf, head } from './metadata';

/** `index` gives the cluster IP. A Service without one is headless. */
export type ServicePlan = { namespace: string; name: string; labels: Record<string, string>; index?: number };

function clusterIp(index: number): string {
  return addressOf(96, index + 256);
}

/** A Service that selects by the label `app`, and the IPAddress that the API server would otherwise create for it. */
export function serviceObjects({ namespace, name, labels, index }: ServicePlan, time: string): KubeObject[] {
  const ports = [{ name: 'http', protocol: 'TCP', port: 80, targetPort: 'http' }];
  const clusterIP = index === undefined ? 'None' : clusterIp(index);
  const spec = { type: 'ClusterIP', clusterIP, selector: { app: labels.app ?? name }, ports };
  const service = applied({ ...head('v1', 'Service', namespace, name, { labels }), spec }, time);
  if (index === undefined) return [service];
  const address = head('networking.k8s.io/v1', 'IPAddress', undefined, clusterIP, {
    labels: {
      'ipaddress.kubernetes.io/ip-family': 'IPv4',
      'ipaddress.kubernetes.io/managed-by': 'ipallocator.k8s.io',
    },
  });
  return [service, { ...address, spec: { parentRef: { group: '', resource: 'services', namespace, name } } }];
}
