// The API versions that Kubernetes has stopped serving, or is due to. Kinds that cannot be stored are left out.

/** `minor` is the 1.x that no longer serves it. Without `use`, the kind is gone. */
export type Removal = { apiVersion: string; kind: string; minor: number; use?: string };

const FLOW = 'FlowSchema PriorityLevelConfiguration';
const WEBHOOKS = 'MutatingWebhookConfiguration ValidatingWebhookConfiguration';
const DEVICES = 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice';

/** The minor, the version, its kinds, and the version to use if that is not the same group's v1. */
const ROWS: readonly [number, string, string, string?][] = [
  [16, 'extensions/v1beta1', 'Deployment DaemonSet ReplicaSet', 'apps/v1'],
  [16, 'extensions/v1beta1', 'NetworkPolicy', 'networking.k8s.io/v1'],
  [16, 'extensions/v1beta1', 'PodSecurityPolicy', ''],
  [16, 'apps/v1beta1', 'Deployment StatefulSet'],
  [16, 'apps/v1beta2', 'Deployment StatefulSet DaemonSet ReplicaSet'],
  [22, 'extensions/v1beta1', 'Ingress', 'networking.k8s.io/v1'],
  [22, 'networking.k8s.io/v1beta1', 'Ingress IngressClass'],
  [22, 'admissionregistration.k8s.io/v1beta1', WEBHOOKS],
  [22, 'apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition'],
  [22, 'apiregistration.k8s.io/v1beta1', 'APIService'],
  [22, 'certificates.k8s.io/v1beta1', 'CertificateSigningRequest'],
  [22, 'coordination.k8s.io/v1beta1', 'Lease'],
  [22, 'rbac.authorization.k8s.io/v1beta1', 'Role ClusterRole RoleBinding ClusterRoleBinding'],
  [22, 'scheduling.k8s.io/v1beta1', 'PriorityClass'],
  [22, 'storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment'],
  [25, 'batch/v1beta1', 'CronJob'],
  [25, 'discovery.k8s.io/v1beta1', 'EndpointSlice'],
  [25, 'autoscaling/v2beta1', 'HorizontalPodAutoscaler', 'autoscaling/v2'],
  [25, 'policy/v1beta1', 'PodDisruptionBudget'],
  [25, 'policy/v1beta1', 'PodSecurityPolicy', ''],
  [25, 'node.k8s.io/v1beta1', 'RuntimeClass'],
  [26, 'autoscaling/v2beta2', 'HorizontalPodAutoscaler', 'autoscaling/v2'],
  [26, 'flowcontrol.apiserver.k8s.io/v1beta1', FLOW],
  [27, 'storage.k8s.io/v1beta1', 'CSIStorageCapacity'],
  [29, 'flowcontrol.apiserver.k8s.io/v1beta2', FLOW],
  [32, 'flowcontrol.apiserver.k8s.io/v1beta3', FLOW],
  [34, 'admissionregistration.k8s.io/v1beta1', 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding'],
  [37, 'networking.k8s.io/v1beta1', 'IPAddress ServiceCIDR'],
  [37, 'storage.k8s.io/v1beta1', 'VolumeAttributesClass'],
  [38, 'resource.k8s.io/v1beta1', DEVICES],
  [39, 'resource.k8s.io/v1beta2', DEVICES],
];

/** The table is current as of Kubernetes 1.34. Later releases may announce more removals. */
export const KNOWN_UP_TO = 34;

export const REMOVALS: readonly Removal[] = ROWS.flatMap(
  ([minor, apiVersion, kinds, use = apiVersion.replace(/\/.*/, '/v1')]) =>
    kinds.split(' ').map((kind) => ({ apiVersion, kind, minor, ...(use !== '' && { use }) })),
);

export function removalOf(apiVersion: string, kind: string): Removal | undefined {
  return REMOVALS.find((each) => each.apiVersion === apiVersion && each.kind === kind);
}

/** 36 for "1.36" or "v1.36.2". */
export function minorOf(version: string): number | undefined {
  const minor = /^v?1\.(\d{1,3})(\.|$)/.exec(version)?.[1];
  return minor === undefined ? undefined : Number(minor);
}
