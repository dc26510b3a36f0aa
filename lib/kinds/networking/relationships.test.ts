import { casesIn, fixture } from '@/lib/kinds/testing/fixture';
import { describeRelationships } from '@/lib/kinds/testing/relationship-cases';
import { NETWORKING_KINDS } from '.';

const services = fixture(`
Service web, Service other/web: {spec: {selector: {app: web, tier: front}}}
Service manual, Service legacy: {spec: {ports: [{port: 80}]}}
Service alias: {spec: {type: ExternalName, externalName: web.other.svc.cluster.local}}
Pod web, Pod other/web: {labels: {app: web, tier: front}}
Pod half: {labels: {app: web}}
EndpointSlice manual-1:
  labels: {kubernetes.io/service-name: manual}
  endpoints: [{addresses: [10.0.0.1], conditions: {ready: false}, targetRef: {kind: Pod, name: half}}, {targetRef: {kind: Node, name: web}}]
Endpoints legacy: {subsets: [{addresses: [{ip: 10.0.0.2, targetRef: {kind: Pod, name: web, namespace: other}}]}]}
IPAddress 10.96.0.5: {spec: {parentRef: {resource: services, namespace: other, name: web}}}
`);

const ingresses = fixture(`
Ingress shop:
  spec:
    ingressClassName: nginx
    tls: [{secretName: tls}]
    defaultBackend: {service: {name: fallback}}
    rules:
      - host: shop.example
        http:
          paths:
            - {path: /, backend: {service: {name: web}}}
            - {path: /img, backend: {resource: {apiGroup: example.com, kind: Bucket, name: img}}}
            - {path: /old, backend: {service: {name: redirect, port: {name: use-annotation}}}}
Ingress classless: {}
Ingress old: {annotations: {kubernetes.io/ingress.class: nginx}, spec: {backend: {serviceName: web, servicePort: 80}}}
Service web, Service other/web, Service fallback, Service redirect, Service img, Secret tls, Secret other/tls: {}
IngressClass nginx: {spec: {controller: k8s.io/ingress-nginx, parameters: {kind: ConfigMap, name: tuning, namespace: edge}}}
IngressClass internal:
  annotations: {ingressclass.kubernetes.io/is-default-class: "true"}
  spec: {controller: k8s.io/internal-nginx}
ConfigMap edge/tuning, ConfigMap tuning: {}
Deployment edge/public: {spec: {template: {spec: {containers: [{image: ingress-nginx/controller:v1}]}}}}
Deployment edge/private:
  spec: {template: {spec: {containers: [{image: ingress-nginx/controller:v1, args: [--controller-class=k8s.io/internal-nginx]}]}}}
`);

const ROUTES = ['HTTPRoute', 'GRPCRoute', 'TLSRoute', 'TCPRoute', 'UDPRoute'];

const gateways = fixture(`
GatewayClass envoy:
  spec:
    controllerName: gateway.envoyproxy.io/gatewayclass-controller
    parametersRef: {group: "", kind: ConfigMap, name: proxy, namespace: edge}
GatewayClass main: {}
Deployment edge/envoy: {spec: {template: {spec: {containers: [{image: envoyproxy/gateway:v1}]}}}}
Deployment edge/api-gateway: {spec: {template: {spec: {containers: [{image: example/api-gateway:v1}]}}}}
Gateway edge/main:
  spec:
    gatewayClassName: envoy
    infrastructure: {parametersRef: {group: "", kind: ConfigMap, name: proxy}}
    listeners: [{name: https, tls: {certificateRefs: [{name: tls}]}}]
Gateway main, networking.istio.io/Gateway edge/main, ConfigMap edge/proxy, ConfigMap proxy, Secret edge/tls, Secret tls: {}
ListenerSet extra: {spec: {parentRef: {name: main, namespace: edge}}}
${ROUTES.map((kind) => `${kind} web`).join(', ')}:
  spec:
    parentRefs: [{name: main, namespace: edge, sectionName: https}]
    rules:
      - backendRefs: [{name: web, weight: 3}, {name: canary, namespace: other, weight: 1}]
        filters:
          - {requestMirror: {backendRef: {name: shadow}}}
          - {extensionRef: {group: example.com, kind: Filter, name: auth}}
HTTPRoute local: {spec: {parentRefs: [{group: "", kind: Service, name: web}], rules: [{backendRefs: [{name: web}]}]}}
Service web, Service other/web, Service canary, Service other/canary, Service shadow, Service auth, Secret other/web: {}
ReferenceGrant other/named:
  spec: {from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: shop}], to: [{group: "", kind: Service, name: canary}]}
ReferenceGrant other/any: {spec: {to: [{group: "", kind: Service}]}}
BackendTLSPolicy web:
  spec: {targetRefs: [{group: "", kind: Service, name: web}], validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: proxy}]}}
`);

const mesh = fixture(`
networking.istio.io/Gateway public: {spec: {selector: {istio: ingress}, servers: [{tls: {credentialName: tls}}]}}
Gateway public, Secret edge/tls, Secret tls, Service other/web, VirtualService other/api, VirtualService api: {}
Pod edge/proxy: {labels: {istio: ingress}}
Pod edge/egress: {labels: {istio: egress}}
Service web: {spec: {selector: {app: web}}}
Pod v1, WorkloadEntry vm, WorkloadEntry other/vm: {labels: {app: web, version: v1}}
Pod stranger: {labels: {app: db, version: v1}}
VirtualService web:
  spec:
    gateways: [public, mesh]
    http:
      - route: [{destination: {host: web, subset: v1}, weight: 90}, {destination: {host: api.pay.example}, weight: 10}]
      - delegate: {name: api, namespace: other}
DestinationRule web, DestinationRule other/web: {spec: {host: web, subsets: [{name: v1, labels: {version: v1}}]}}
DestinationRule pay: {spec: {host: api.pay.example}}
ServiceEntry pay: {spec: {hosts: ["*.pay.example"], workloadSelector: {labels: {app: web}}}}
ServiceEntry repay: {spec: {hosts: [api.repay.example]}}
EnvoyFilter istio-system/web: {spec: {workloadSelector: {labels: {app: web}}}}
Sidecar web: {spec: {workloadSelector: {labels: {app: web}}}}
EnvoyFilter all: {}
WasmPlugin auth: {spec: {targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: public}]}}
Namespace shop, Namespace other: {}
`);

const policies = fixture(`
NetworkPolicy all: {spec: {podSelector: {}, policyTypes: [Ingress], ingress: [{from: [{namespaceSelector: {}}]}]}}
NetworkPolicy db:
  spec:
    podSelector: {matchLabels: {app: db}}
    ingress:
      - from: [{podSelector: {matchLabels: {app: web}}}]
        ports: [{port: 5432}]
    egress:
      - to: [{namespaceSelector: {matchLabels: {team: ops}}, podSelector: {matchLabels: {app: dns}}}]
NetworkPolicy inbound:
  spec:
    policyTypes: [Ingress]
    ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: unlisted}}}]}]
    egress: [{to: [{podSelector: {}}]}]
Namespace ops: {labels: {team: ops}}
Namespace shop: {}
Pod db: {labels: {app: db}}
Pod web, Pod ops/web, Pod unlisted/web: {labels: {app: web}}
Pod dns, Pod ops/dns: {labels: {app: dns}}
`);

describeRelationships(NETWORKING_KINDS, [
  ...casesIn(services, {
    'Service web selects Pod web, not Pod half': { field: 'spec.selector' },
    'Service web selects Pod web, not Pod other/web': { field: 'spec.selector' },
    'Service manual selects Pod half, not Pod web': { field: 'endpoints[0].targetRef.name' },
    'Service legacy selects Pod other/web, not Pod web': { field: 'subsets[0].addresses[0].targetRef.name' },
    'Service alias routes Service other/web, not Service web': { field: 'spec.externalName', inferred: true },
    'EndpointSlice manual-1 binds Service manual, not Service web': {
      field: 'metadata.labels["kubernetes.io/service-name"]',
    },
    'EndpointSlice manual-1 routes Pod half, not Pod web': { field: 'endpoints[0].targetRef.name', note: 'not ready' },
    'Endpoints legacy binds Service legacy, not Service manual': { field: 'metadata.name' },
    'Endpoints legacy routes Pod other/web, not Pod web': { field: 'subsets[0].addresses[0].targetRef.name' },
    'IPAddress 10.96.0.5 binds Service other/web, not Service web': { field: 'spec.parentRef.name' },
  }),
  ...casesIn(ingresses, {
    'Ingress shop routes Service web, not Service other/web': {
      field: 'spec.rules[0].http.paths[0].backend.service.name',
      note: 'shop.example/',
    },
    'Ingress shop routes Service fallback, not Service redirect': { field: 'spec.defaultBackend.service.name' },
    'Ingress shop routes example.com/Bucket img, not Service img': {
      field: 'spec.rules[0].http.paths[1].backend.resource.name',
    },
    'Ingress old routes Service web, not Service other/web': { field: 'spec.backend.serviceName' },
    'Ingress shop uses Secret tls, not Secret other/tls': { field: 'spec.tls[0].secretName' },
    'Ingress shop uses IngressClass nginx, not IngressClass internal': { field: 'spec.ingressClassName' },
    'Ingress old uses IngressClass nginx, not IngressClass internal': {
      field: 'metadata.annotations["kubernetes.io/ingress.class"]',
    },
    'Ingress classless uses IngressClass internal, not IngressClass nginx': {
      field: 'spec.ingressClassName',
      inferred: true,
    },
    'IngressClass nginx uses Deployment edge/public, not Deployment edge/private': {
      field: 'spec.controller',
      inferred: true,
    },
    'IngressClass internal uses Deployment edge/private, not Deployment edge/public': { field: 'spec.controller' },
    'IngressClass nginx uses ConfigMap edge/tuning, not ConfigMap tuning': { field: 'spec.parameters.name' },
  }),
  ...ROUTES.flatMap((kind) =>
    casesIn(gateways, {
      [`${kind} web attaches Gateway edge/main, not networking.istio.io/Gateway edge/main`]: {
        field: 'spec.parentRefs[0].name',
        note: 'https',
      },
      [`${kind} web routes Service web, not Service other/web`]: {
        field: 'spec.rules[0].backendRefs[0].name',
        note: '75%',
      },
    }),
  ),
  ...casesIn(gateways, {
    'GatewayClass envoy uses Deployment edge/envoy, not Deployment edge/api-gateway': {
      field: 'spec.controllerName',
      inferred: true,
    },
    'GatewayClass envoy uses ConfigMap edge/proxy, not ConfigMap proxy': { field: 'spec.parametersRef.name' },
    'Gateway edge/main uses GatewayClass envoy, not GatewayClass main': { field: 'spec.gatewayClassName' },
    'Gateway edge/main uses Secret edge/tls, not Secret tls': {
      field: 'spec.listeners[name=https].tls.certificateRefs[0].name',
    },
    'Gateway edge/main uses ConfigMap edge/proxy, not ConfigMap proxy': {
      field: 'spec.infrastructure.parametersRef.name',
    },
    'ListenerSet extra attaches Gateway edge/main, not Gateway main': { field: 'spec.parentRef.name' },
    'HTTPRoute local attaches Service web, not Service other/web': { field: 'spec.parentRefs[0].name' },
    'HTTPRoute web routes Service other/canary, not Service canary': {
      field: 'spec.rules[0].backendRefs[1].name',
      note: '25%',
    },
    'HTTPRoute web routes Service shadow, not Service auth': {
      field: 'spec.rules[0].filters[0].requestMirror.backendRef.name',
      note: 'mirror',
    },
    'HTTPRoute web uses example.com/Filter auth, not Service auth': {
      field: 'spec.rules[0].filters[1].extensionRef.name',
    },
    'ReferenceGrant other/named governs Service other/canary, not Service other/web': { field: 'spec.to[0].name' },
    'ReferenceGrant other/any governs Service other/web, not Secret other/web': { field: 'spec.to[0]' },
    'ReferenceGrant other/named allows HTTPRoute web, not HTTPRoute local': { field: 'spec.from[0]' },
    'ReferenceGrant other/named allows HTTPRoute web, not GRPCRoute web': { field: 'spec.from[0]' },
    'BackendTLSPolicy web governs Service web, not Service other/web': { field: 'spec.targetRefs[0].name' },
    'BackendTLSPolicy web uses ConfigMap proxy, not ConfigMap edge/proxy': {
      field: 'spec.validation.caCertificateRefs[0].name',
    },
  }),
  ...casesIn(mesh, {
    'networking.istio.io/Gateway public governs Pod edge/proxy, not Pod edge/egress': { field: 'spec.selector' },
    'networking.istio.io/Gateway public uses Secret edge/tls, not Secret tls': {
      field: 'spec.servers[0].tls.credentialName',
    },
    'VirtualService web attaches networking.istio.io/Gateway public, not Gateway public': { field: 'spec.gateways[0]' },
    'VirtualService web routes Service web, not Service other/web': {
      field: 'spec.http[0].route[0].destination.host',
      note: 'subset v1 · 90%',
    },
    'VirtualService web routes ServiceEntry pay, not ServiceEntry repay': {
      field: 'spec.http[0].route[1].destination.host',
      note: '10%',
    },
    'VirtualService web routes VirtualService other/api, not VirtualService api': {
      field: 'spec.http[1].delegate.name',
    },
    'VirtualService web uses DestinationRule web, not DestinationRule other/web': {
      field: 'spec.http[0].route[0].destination.subset',
    },
    'DestinationRule web governs Service web, not Service other/web': { field: 'spec.host' },
    'DestinationRule pay governs ServiceEntry pay, not ServiceEntry repay': { field: 'spec.host' },
    'DestinationRule web governs Pod v1, not Pod stranger': {
      field: 'spec.subsets[name=v1].labels',
      note: 'subset v1',
    },
    'ServiceEntry pay routes WorkloadEntry vm, not WorkloadEntry other/vm': { field: 'spec.workloadSelector.labels' },
    'EnvoyFilter istio-system/web governs Pod v1, not Pod edge/proxy': { field: 'spec.workloadSelector.labels' },
    'Sidecar web governs Pod v1, not Pod stranger': { field: 'spec.workloadSelector.labels' },
    'EnvoyFilter all governs Namespace shop, not Namespace other': { field: 'metadata.namespace' },
    'WasmPlugin auth governs Gateway public, not Namespace shop': { field: 'spec.targetRefs[0].name' },
  }),
  ...casesIn(policies, {
    'NetworkPolicy all governs Pod web, not Pod ops/web': { field: 'spec.podSelector' },
    'NetworkPolicy all allows Namespace ops, not Pod ops/web': { field: 'spec.ingress[0].from[0]' },
    'NetworkPolicy db governs Pod db, not Pod web': { field: 'spec.podSelector' },
    'NetworkPolicy db allows Pod web, not Pod ops/web': {
      field: 'spec.ingress[0].from[0]',
      note: 'ingress · 5432/TCP',
    },
    'NetworkPolicy db allows Pod ops/dns, not Pod dns': { field: 'spec.egress[0].to[0]', note: 'egress · any port' },
    'NetworkPolicy inbound allows Pod unlisted/web, not Pod web': { field: 'spec.ingress[0].from[0]' },
  }),
]);
