export const ENDPOINT_SLICE = 'discovery.k8s.io/EndpointSlice';
export const ENDPOINTS = 'core/Endpoints';
export const INGRESS = 'networking.k8s.io/Ingress';
export const INGRESS_CLASS = 'networking.k8s.io/IngressClass';

export const GATEWAY_API = 'gateway.networking.k8s.io';
export const GATEWAY = `${GATEWAY_API}/Gateway`;
export const GATEWAY_CLASS = `${GATEWAY_API}/GatewayClass`;
export const LISTENER_SET = `${GATEWAY_API}/ListenerSet`;
export const REFERENCE_GRANT = `${GATEWAY_API}/ReferenceGrant`;

export const ISTIO_GATEWAY = 'networking.istio.io/Gateway';
export const VIRTUAL_SERVICE = 'networking.istio.io/VirtualService';
export const DESTINATION_RULE = 'networking.istio.io/DestinationRule';
export const SERVICE_ENTRY = 'networking.istio.io/ServiceEntry';
export const LABEL_SELECTOR = 'driftmap/LabelSelector';
export const NETWORK_POLICY = 'networking.k8s.io/NetworkPolicy';
