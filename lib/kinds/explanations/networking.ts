import type { Explanations } from './explanation';

export const NETWORKING: Explanations = {
  'core/Service': {
    caption: 'One address for many pods',
    text: 'A Service gives one lasting name, and usually one address, to a changing set of pods that it picks by label. Traffic goes to those that are ready, and the Service’s type decides whether it can come from outside the cluster.',
  },
  'discovery.k8s.io/EndpointSlice': {
    caption: 'The addresses behind it now',
    text: 'An EndpointSlice lists some of the addresses behind a Service, and whether each is ready. Kubernetes keeps it current for a Service with a selector, and proxies read it to know where to send traffic.',
  },
  'core/Endpoints': {
    text: 'An Endpoints object lists the addresses behind the Service of the same name. EndpointSlices have replaced it, and it is kept up for older clients.',
  },
  'networking.k8s.io/Ingress': {
    caption: 'HTTP rules from outside',
    text: 'An Ingress maps host names and URL paths to Services, so that HTTP requests from outside can reach them. It is only a set of rules, and does nothing until an ingress controller takes it up.',
  },
  'networking.k8s.io/IngressClass': {
    caption: 'Which controller serves it',
    text: 'An IngressClass names the controller that serves the Ingresses of that class. One class can be marked as the default for Ingresses that name none.',
  },
  'networking.k8s.io/NetworkPolicy': {
    caption: 'A firewall between pods',
    text: 'A NetworkPolicy picks pods and lists the connections that they may accept or make; in a direction that it covers, whatever no policy allows is refused. It takes effect only if the cluster’s network plugin enforces policies.',
  },
  'driftmap/LabelSelector': {
    text: 'A label selector here stands for a set of pods or namespaces that very many NetworkPolicies allow. It is no Kubernetes object: Driftmap draws it in place of a line from each policy to each member.',
  },
  'networking.k8s.io/ServiceCIDR': {
    text: 'A ServiceCIDR is a range from which Services get their cluster IP addresses. Adding another gives the cluster more addresses without restarting the API server.',
  },
  'networking.k8s.io/IPAddress': {
    text: 'An IPAddress records that one address is taken, and by which object. The API server makes one for each cluster IP, so that no two Services get the same.',
  },
  'gateway.networking.k8s.io/GatewayClass': {
    caption: 'Which controller serves it',
    text: 'A GatewayClass names the controller that builds and runs the Gateways of that class. It usually comes with a load balancer, proxy or mesh when that is installed.',
  },
  'gateway.networking.k8s.io/Gateway': {
    caption: 'Ports open to the outside',
    text: 'A Gateway asks for an entry point that listens on given ports, protocols and host names. Routes attach to its listeners to say which Services get the traffic.',
  },
  'gateway.networking.k8s.io/ListenerSet': {
    text: 'A ListenerSet adds listeners to a Gateway that is defined elsewhere. It lets a team bring its own host names and certificates to a shared Gateway, if that Gateway allows it.',
  },
  'gateway.networking.k8s.io/ReferenceGrant': {
    text: 'A ReferenceGrant lets routes or Gateways in other namespaces refer to objects in its own, such as a Service or a Secret. Without one, such a reference is refused.',
  },
  'gateway.networking.k8s.io/BackendTLSPolicy': {
    text: 'A BackendTLSPolicy tells a Gateway to use TLS on its way to a Service. It gives the host name to expect, and the authorities to trust for the backend’s certificate.',
  },
  'gateway.networking.k8s.io/HTTPRoute': {
    caption: 'HTTP rules on a Gateway',
    text: 'An HTTPRoute matches requests by host, path or header and sends them to Services, split by weight if there are several. It takes effect once the parent that it names, usually a Gateway, accepts it.',
  },
  'gateway.networking.k8s.io/GRPCRoute': {
    text: 'A GRPCRoute matches gRPC calls by service, method or header and sends them to Services. It takes effect once the parent that it names, usually a Gateway, accepts it.',
  },
  'gateway.networking.k8s.io/TLSRoute': {
    text: 'A TLSRoute sends TLS connections to Services by the host name that the client asks for in its handshake. The Gateway can do this without decrypting the traffic.',
  },
  'gateway.networking.k8s.io/TCPRoute': {
    text: 'A TCPRoute forwards the connections that reach a Gateway’s listener to Services. It does not look inside them, so the listener’s port alone decides where they go.',
  },
  'gateway.networking.k8s.io/UDPRoute': {
    text: 'A UDPRoute forwards the datagrams that reach a Gateway’s listener to Services. It serves protocols such as DNS, where the port alone decides the destination.',
  },
  'networking.istio.io/VirtualService': {
    caption: 'Splits traffic in the mesh',
    text: 'A VirtualService tells Istio’s proxies how to route the requests for a host. It can split them between versions, and add retries, timeouts and rewrites, with no change to the application.',
  },
  'networking.istio.io/Gateway': {
    caption: 'The edge of the mesh',
    text: 'An Istio Gateway opens ports and host names on proxies at the edge of the mesh, which it picks by label. VirtualServices bound to it say where the traffic goes from there.',
  },
  'networking.istio.io/DestinationRule': {
    caption: 'Subsets, TLS and balancing',
    text: 'A DestinationRule sets how Istio’s proxies talk to a host once a request is routed there: balancing, connection limits and TLS. It also names subsets of the host’s pods, for routes to choose between.',
  },
  'networking.istio.io/ServiceEntry': {
    caption: 'A host outside the mesh',
    text: 'A ServiceEntry tells Istio about a host that is not a Kubernetes Service, such as an outside API. Routing rules and policies can then apply to the traffic that goes to it.',
  },
  'networking.istio.io/WorkloadEntry': {
    text: 'A WorkloadEntry describes one member of the mesh that is not a pod, such as a virtual machine. With its address and labels, it can be selected for traffic as a pod would be.',
  },
  'networking.istio.io/Sidecar': {
    text: 'A Sidecar narrows the hosts and ports that Istio configures on the proxies beside some pods. In a large mesh this keeps each proxy’s configuration small.',
  },
  'networking.istio.io/EnvoyFilter': {
    text: 'An EnvoyFilter patches the Envoy configuration that Istio generates, for needs that its other kinds do not cover. It depends on Envoy’s internals, so an upgrade can break it.',
  },
  'networking.istio.io/ProxyConfig': {
    text: 'A ProxyConfig changes settings of Istio’s proxy itself, such as its number of threads, for a workload, a namespace or the mesh. Pods pick up a change when they restart.',
  },
  'extensions.istio.io/WasmPlugin': {
    text: 'A WasmPlugin loads a WebAssembly module into chosen Istio proxies. The module can inspect or alter the traffic that passes through them.',
  },
};
