// The kinds that code outside their own file refers to.
export const POD = 'core/Pod';
export const SERVICE = 'core/Service';
export const CONFIG_MAP = 'core/ConfigMap';
export const SECRET = 'core/Secret';
export const CLAIM = 'core/PersistentVolumeClaim';
export const SERVICE_ACCOUNT = 'core/ServiceAccount';
export const NAMESPACE = 'core/Namespace';
export const NODE = 'core/Node';
export const EVENT = 'core/Event';
export const CRD = 'apiextensions.k8s.io/CustomResourceDefinition';
export const DEPLOYMENT = 'apps/Deployment';
export const REPLICA_SET = 'apps/ReplicaSet';
export const STATEFUL_SET = 'apps/StatefulSet';
export const DAEMON_SET = 'apps/DaemonSet';
export const REPLICATION_CONTROLLER = 'core/ReplicationController';
export const JOB = 'batch/Job';
export const CRON_JOB = 'batch/CronJob';
export const HPA = 'autoscaling/HorizontalPodAutoscaler';
export const VOLUME = 'core/PersistentVolume';
export const STORAGE_CLASS = 'storage.k8s.io/StorageClass';
export const CSI_DRIVER = 'storage.k8s.io/CSIDriver';
export const PRIORITY_CLASS = 'scheduling.k8s.io/PriorityClass';
export const RUNTIME_CLASS = 'node.k8s.io/RuntimeClass';
export const RESOURCE_QUOTA = 'core/ResourceQuota';
export const LIMIT_RANGE = 'core/LimitRange';
export const DEVICE_CLAIM = 'resource.k8s.io/ResourceClaim';
export const DEVICE_CLAIM_TEMPLATE = 'resource.k8s.io/ResourceClaimTemplate';
export const ROLE = 'rbac.authorization.k8s.io/Role';
export const CLUSTER_ROLE = 'rbac.authorization.k8s.io/ClusterRole';
export const ROLE_BINDING = 'rbac.authorization.k8s.io/RoleBinding';
export const CLUSTER_ROLE_BINDING = 'rbac.authorization.k8s.io/ClusterRoleBinding';
export const USER = 'rbac.authorization.k8s.io/User';
export const GROUP = 'rbac.authorization.k8s.io/Group';
export const LEASE = 'coordination.k8s.io/Lease';

/** The API group of webhook configurations and admission policies. */
export const ADMISSION = 'admissionregistration.k8s.io';
export const WEBHOOK_CONFIGURATIONS = ['Validating', 'Mutating'].map(
  (type) => `${ADMISSION}/${type}WebhookConfiguration`,
);
export const API_SERVICE = 'apiregistration.k8s.io/APIService';

export const ARGO_APPLICATION = 'argoproj.io/Application';
export const FLUX_KUSTOMIZATION = 'kustomize.toolkit.fluxcd.io/Kustomization';
export const FLUX_HELM_RELEASE = 'helm.toolkit.fluxcd.io/HelmRelease';
/** Not an API kind: a release is derived from Helm's release Secrets or ConfigMaps. */
export const HELM_RELEASE = 'helm.sh/Release';
export const RELEASE_KINDS = [ARGO_APPLICATION, FLUX_KUSTOMIZATION, FLUX_HELM_RELEASE, HELM_RELEASE];
