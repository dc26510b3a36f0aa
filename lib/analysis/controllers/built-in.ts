// Kubernetes' own controllers. Most write as `kube-controller-manager`, so the kind, owner and part tell them apart.
import { splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { own } from '@/lib/k8s/json';
import type { Part } from './index/cohorts';

export const CONTROLLER_MANAGER = 'kube-controller-manager';
export const KUBELET = 'kubelet';
export const SCHEDULER = 'kube-scheduler';
export const API_SERVER = 'kube-apiserver';
const AUTOSCALER = 'horizontal-pod-autoscaler';
/** The prefix of the ClusterRole and binding of each controller in kube-controller-manager. */
export const CONTROLLER_ROLE = 'system:controller:';

export const PROCESSES = [CONTROLLER_MANAGER, KUBELET, SCHEDULER, API_SERVER, 'cloud-controller-manager', 'kube-proxy'];

const BUILT_IN_GROUP =
  /^([^.]+|(admissionregistration|apiextensions|apiregistration|authentication|authorization|rbac\.authorization|certificates|coordination|discovery|events|(flowcontrol|internal)\.apiserver|metrics|networking|node|resource|scheduling|storage|storagemigration)\.k8s\.io)$/;

const customKinds = new Map<KindKey, boolean>();

export function isCustomKind(kind: KindKey | undefined): kind is KindKey {
  if (kind === undefined) return false;
  if (!customKinds.has(kind)) customKinds.set(kind, !BUILT_IN_GROUP.test(splitKindKey(kind).group));
  return customKinds.get(kind) === true;
}

/** The controller that writes each kind's status and creates its dependents, named as in its ClusterRole. */
const RECONCILERS: Record<string, string> = {
  Deployment: 'deployment-controller',
  ReplicaSet: 'replicaset-controller',
  StatefulSet: 'statefulset-controller',
  DaemonSet: 'daemon-set-controller',
  ReplicationController: 'replication-controller',
  Job: 'job-controller',
  CronJob: 'cronjob-controller',
  HorizontalPodAutoscaler: AUTOSCALER,
  PodDisruptionBudget: 'disruption-controller',
  ResourceQuota: 'resourcequota-controller',
  PersistentVolume: 'persistent-volume-binder',
  PersistentVolumeClaim: 'persistent-volume-binder',
  ValidatingAdmissionPolicy: 'validatingadmissionpolicy-status-controller',
};

/** For each kind, another controller in kube-controller-manager that writes it. */
const WRITERS: Record<string, string> = {
  Endpoints: 'endpoint-controller',
  EndpointSlice: 'endpointslice-controller',
  ConfigMap: 'root-ca-cert-publisher',
  Namespace: 'namespace-controller',
  Node: 'node-controller',
  Pod: 'node-controller',
  Service: 'service-controller',
  ServiceAccount: 'service-account-controller',
  VolumeAttachment: 'attachdetach-controller',
  ClusterRole: 'clusterrole-aggregation-controller',
  CertificateSigningRequest: 'certificate-controller',
  ResourceClaim: 'resource-claim-controller',
  ServiceCIDR: 'service-cidrs-controller',
};

const PROTECTORS: Record<string, string> = {
  PersistentVolume: 'pv-protection-controller',
  PersistentVolumeClaim: 'pvc-protection-controller',
};

/** The creator of a dependent, by owner kind and dependent kind, where that is not the owner's own controller. */
const MAKERS: Record<string, string> = {
  'Service EndpointSlice': 'endpointslice-controller',
  'Endpoints EndpointSlice': 'endpointslicemirroring-controller',
  'Pod PersistentVolumeClaim': 'ephemeral-volume-controller',
  'Pod ResourceClaim': 'resource-claim-controller',
  'Node Pod': KUBELET,
  'Node Lease': KUBELET,
  'Node CSINode': KUBELET,
};
/** The dependents that built-in controllers create. An add-on may name a Deployment as the owner of any other kind. */
const MADE = new Set(['Pod', 'ReplicaSet', 'Job', 'ControllerRevision', 'PersistentVolumeClaim']);

/** Other names that these controllers use as field managers or in Events. */
const ALIASES: Record<string, string> = {
  'default-scheduler': SCHEDULER,
  'daemonset-controller': 'daemon-set-controller',
  'persistentvolume-controller': 'persistent-volume-binder',
  'endpoint-slice-controller': 'endpointslice-controller',
  'endpoint-slice-mirroring-controller': 'endpointslicemirroring-controller',
  'garbage-collector-controller': 'generic-garbage-collector',
  'taint-controller': 'node-controller',
  'taint-eviction-controller': 'node-controller',
  'service-cidr-controller': 'service-cidrs-controller',
  'validatingadmissionpolicy-status': 'validatingadmissionpolicy-status-controller',
  controllermanager: 'disruption-controller',
  volume_expand: 'expand-controller',
  PodGC: 'pod-garbage-collector',
  'api-priority-and-fairness-config-consumer-v1': API_SERVER,
  'api-priority-and-fairness-config-producer-v1': API_SERVER,
  'kubernetes-service-cidr-controller': API_SERVER,
  'ipallocator-repair-controller': API_SERVER,
};

const NAMES = new Set([RECONCILERS, WRITERS, PROTECTORS, MAKERS, ALIASES].flatMap((table) => Object.values(table)));

export function builtInNamed(name: string): string | undefined {
  return own(ALIASES, name) ?? (NAMES.has(name) || PROCESSES.includes(name) ? name : undefined);
}

export function processOf(name: string): string {
  return PROCESSES.includes(name) ? name : CONTROLLER_MANAGER;
}

function nameOf(kind: KindKey | undefined): string {
  return kind === undefined || isCustomKind(kind) ? '' : splitKindKey(kind).kind;
}

export function makerOf(kind: KindKey, owner: KindKey | undefined): string | undefined {
  const [dependent, parent] = [nameOf(kind), nameOf(owner)];
  return own(MAKERS, `${parent} ${dependent}`) ?? (MADE.has(dependent) ? own(RECONCILERS, parent) : undefined);
}

/** The controller that writes this kind's status in every cluster. */
export function reporterOf(kind: KindKey): string | undefined {
  const name = nameOf(kind);
  return name === 'Pod' || name === 'Node' ? KUBELET : own(RECONCILERS, name);
}

/** Which controller is behind a write by the controller manager. */
export function withinControllerManager(kind: KindKey, owner: KindKey | undefined, part: Part): string | undefined {
  if (part === 'scale') return AUTOSCALER;
  const name = nameOf(kind);
  const protector = part === 'finalizers' ? own(PROTECTORS, name) : undefined;
  const maker = part === 'status' ? undefined : makerOf(kind, owner);
  return protector ?? maker ?? own(RECONCILERS, name) ?? own(WRITERS, name);
}
