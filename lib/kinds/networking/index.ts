import type { KindDefinition } from '@/lib/kinds/definition';
import { ipAddress, serviceCidr } from './addresses';
import { endpoints, endpointSlice } from './endpoints';
import { GATEWAY_KINDS } from './gateway';
import { ROUTE_KINDS } from './gateway-routes';
import { ingress, ingressClass } from './ingress';
import { ISTIO_PROXY_KINDS } from './istio-policies';
import { ISTIO_TRAFFIC_KINDS } from './istio-traffic';
import { virtualService } from './istio-virtual-service';
import { networkPolicy, sharedPeer } from './network-policy';
import { service } from './service';

export const NETWORKING_KINDS: readonly KindDefinition[] = [
  service,
  endpointSlice,
  endpoints,
  ingress,
  ingressClass,
  networkPolicy,
  sharedPeer,
  serviceCidr,
  ipAddress,
  ...GATEWAY_KINDS,
  ...ROUTE_KINDS,
  virtualService,
  ...ISTIO_TRAFFIC_KINDS,
  ...ISTIO_PROXY_KINDS,
];
