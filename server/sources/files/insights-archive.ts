// An OpenShift Insights archive has one object in each file. Most have no `kind`, so it is inferred from the path.

const KINDS_BY_PLACE: Record<string, Record<string, string>> = {
  v1: {
    'config/node': 'Node',
    'config/pod': 'Pod',
    'config/persistentvolumes': 'PersistentVolume',
    'conditional/namespaces/*/pods': 'Pod',
  },
  'policy/v1': { 'config/pdbs': 'PodDisruptionBudget' },
  'storage.k8s.io/v1': { 'config/storage/storageclasses': 'StorageClass' },
  'apiextensions.k8s.io/v1': { 'config/crd': 'CustomResourceDefinition' },
  'rbac.authorization.k8s.io/v1': {
    'config/clusterrolebinding': 'ClusterRoleBinding',
    'cluster-scoped-resources/rbac.authorization.k8s.io/clusterroles': 'ClusterRole',
  },
  'admissionregistration.k8s.io/v1': {
    'config/mutatingwebhookconfigurations': 'MutatingWebhookConfiguration',
    'config/validatingwebhookconfigurations': 'ValidatingWebhookConfiguration',
  },
  'config.openshift.io/v1': {
    'config/apiserver': 'APIServer',
    'config/authentication': 'Authentication',
    'config/clusteroperator': 'ClusterOperator',
    'config/featuregate': 'FeatureGate',
    'config/image': 'Image',
    'config/infrastructure': 'Infrastructure',
    'config/ingress': 'Ingress',
    'config/network': 'Network',
    'config/oauth': 'OAuth',
    'config/proxy': 'Proxy',
    'config/schedulers': 'Scheduler',
    'config/version': 'ClusterVersion',
  },
  'image.openshift.io/v1': { 'conditional/namespaces/*/imagestreams': 'ImageStream' },
  'network.openshift.io/v1': { 'config/hostsubnet': 'HostSubnet' },
  'security.openshift.io/v1': { 'config/securitycontextconstraint': 'SecurityContextConstraints' },
};

const PLACES = Object.entries(KINDS_BY_PLACE).flatMap(([apiVersion, kinds]) =>
  Object.entries(kinds).map(([place, kind]) => ({
    pattern: new RegExp(`(^|/)${place.replace('*', '[^/]+')}(/[^/]+){0,2}\\.json$`),
    type: { apiVersion, kind },
  })),
);

/** These hold an operator's settings, with a kind and a spec but no metadata. */
const EXCERPT = /(^|\/)config\/clusteroperator\/[^/]+\.[^/]+\/.+\.json$/;

const withSlashes = (path: string): string => path.replaceAll('\\', '/');

/** The type of the objects that an Insights archive keeps at this path, if any. */
export function insightsType(path: string): { apiVersion: string; kind: string } | undefined {
  return PLACES.find(({ pattern }) => pattern.test(withSlashes(path)))?.type;
}

export function isInsightsExcerpt(path: string): boolean {
  return EXCERPT.test(withSlashes(path));
}
