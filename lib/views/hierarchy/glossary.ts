import type { KindKey } from '@/lib/k8s/identity';
import type { Category } from '@/lib/k8s/vocabulary';

const RBAC = 'rbac.authorization.k8s.io';
const ADMISSION = 'admissionregistration.k8s.io';
const GATEWAY = 'gateway.networking.k8s.io';
const SNAPSHOT = 'snapshot.storage.k8s.io';
const FLOW = 'flowcontrol.apiserver.k8s.io';

/** The kinds that diagrams draw, by the label on their card. Each needs a caption in `lib/kinds/explanations`. */
export const GLOSSARY = {
  Deployment: 'apps/Deployment',
  ReplicaSet: 'apps/ReplicaSet',
  StatefulSet: 'apps/StatefulSet',
  DaemonSet: 'apps/DaemonSet',
  CronJob: 'batch/CronJob',
  Job: 'batch/Job',
  ReplicationController: 'core/ReplicationController',
  ControllerRevision: 'apps/ControllerRevision',
  HorizontalPodAutoscaler: 'autoscaling/HorizontalPodAutoscaler',
  PodDisruptionBudget: 'policy/PodDisruptionBudget',
  Pod: 'core/Pod',

  Service: 'core/Service',
  EndpointSlice: 'discovery.k8s.io/EndpointSlice',
  Ingress: 'networking.k8s.io/Ingress',
  IngressClass: 'networking.k8s.io/IngressClass',
  NetworkPolicy: 'networking.k8s.io/NetworkPolicy',
  GatewayClass: `${GATEWAY}/GatewayClass`,
  Gateway: `${GATEWAY}/Gateway`,
  HTTPRoute: `${GATEWAY}/HTTPRoute`,
  'Gateway (Istio)': 'networking.istio.io/Gateway',
  VirtualService: 'networking.istio.io/VirtualService',
  DestinationRule: 'networking.istio.io/DestinationRule',
  ServiceEntry: 'networking.istio.io/ServiceEntry',

  PersistentVolumeClaim: 'core/PersistentVolumeClaim',
  PersistentVolume: 'core/PersistentVolume',
  StorageClass: 'storage.k8s.io/StorageClass',
  CSIDriver: 'storage.k8s.io/CSIDriver',
  VolumeAttachment: 'storage.k8s.io/VolumeAttachment',
  VolumeSnapshot: `${SNAPSHOT}/VolumeSnapshot`,
  VolumeSnapshotContent: `${SNAPSHOT}/VolumeSnapshotContent`,
  VolumeSnapshotClass: `${SNAPSHOT}/VolumeSnapshotClass`,

  ConfigMap: 'core/ConfigMap',
  Secret: 'core/Secret',

  ServiceAccount: 'core/ServiceAccount',
  User: `${RBAC}/User`,
  Group: `${RBAC}/Group`,
  RoleBinding: `${RBAC}/RoleBinding`,
  ClusterRoleBinding: `${RBAC}/ClusterRoleBinding`,
  Role: `${RBAC}/Role`,
  ClusterRole: `${RBAC}/ClusterRole`,
  AuthorizationPolicy: 'security.istio.io/AuthorizationPolicy',
  'Mutating webhook': `${ADMISSION}/MutatingWebhookConfiguration`,
  'Validating webhook': `${ADMISSION}/ValidatingWebhookConfiguration`,
  'Admission policy': `${ADMISSION}/ValidatingAdmissionPolicy`,
  'Admission binding': `${ADMISSION}/ValidatingAdmissionPolicyBinding`,

  Node: 'core/Node',
  Namespace: 'core/Namespace',
  ResourceQuota: 'core/ResourceQuota',
  LimitRange: 'core/LimitRange',
  PriorityClass: 'scheduling.k8s.io/PriorityClass',
  RuntimeClass: 'node.k8s.io/RuntimeClass',
  ResourceClaim: 'resource.k8s.io/ResourceClaim',
  DeviceClass: 'resource.k8s.io/DeviceClass',
  ResourceSlice: 'resource.k8s.io/ResourceSlice',
  Lease: 'coordination.k8s.io/Lease',

  CRD: 'apiextensions.k8s.io/CustomResourceDefinition',
  APIService: 'apiregistration.k8s.io/APIService',
  FlowSchema: `${FLOW}/FlowSchema`,
  'Priority level': `${FLOW}/PriorityLevelConfiguration`,
  Prometheus: 'monitoring.coreos.com/Prometheus',
  ServiceMonitor: 'monitoring.coreos.com/ServiceMonitor',
  PodMonitor: 'monitoring.coreos.com/PodMonitor',
  'Telemetry backend': 'driftmap/TelemetryBackend',
} as const satisfies Record<string, KindKey>;

export type Label = keyof typeof GLOSSARY;

/** Extra details for a wide card. Containers end every ownership chain, but are not objects and have no count. */
export const ASIDES: Partial<Record<Label, { verb: string; parts: Record<string, string> }>> = {
  Pod: { verb: 'holds', parts: { containers: 'work', init: 'run first', sidecars: 'run beside', ephemeral: 'debug' } },
  Service: {
    verb: 'is one of',
    parts: {
      ClusterIP: 'inside only',
      NodePort: 'on every node',
      LoadBalancer: 'from outside',
      ExternalName: 'a DNS alias',
    },
  },
};

export const CATEGORY_GUIDES: Record<Category, { tagline: string; story: string }> = {
  workloads: {
    tagline: 'What runs',
    story:
      'You declare a workload. Its controller makes pods, and replaces them when they fail or the template changes.',
  },
  networking: {
    tagline: 'How traffic arrives',
    story:
      'Pods come and go, so traffic goes to a Service, which finds them by label. Routes bring it in from outside.',
  },
  storage: {
    tagline: 'What outlives a pod',
    story: 'A pod mounts a claim. The claim is bound to a volume, which a driver makes as the claim’s class says.',
  },
  configuration: {
    tagline: 'What pods read',
    story: 'Settings stay out of the image. Mounted files follow a change; environment variables wait for a restart.',
  },
  security: {
    tagline: 'Who may do what',
    story: 'A binding gives a role’s permissions to any of three kinds of identity. Admission then checks each write.',
  },
  infrastructure: {
    tagline: 'Where it all runs',
    story:
      'The scheduler puts each pod on a node with room for it. Namespaces divide the cluster, and quotas share it out.',
  },
  observability: {
    tagline: 'What watches and extends',
    story: 'Monitors and agents collect metrics and logs. CRDs and API services add kinds to the cluster itself.',
  },
};
