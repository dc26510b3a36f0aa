import { splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { CATEGORIES, type Category } from '@/lib/k8s/vocabulary';

/** Words that identify a category, when found in an API group or in a CRD's `categories`. */
const WORDS: Record<Category, string> = {
  observability: 'monitoring telemetry logging metrics tracing opentelemetry datadoghq grafana fluent jaegertracing',
  security:
    'security rbac iam auth authorization policy policies cert-manager kyverno gatekeeper wgpolicyk8s aquasecurity falco spiffe spire kubewarden',
  storage:
    'storage snapshot snapshots csi backup longhorn rook ceph openebs velero portworx trident topolvm cnpg database databases',
  networking:
    'networking network gateway gateway-api ingress dns externaldns cni istio linkerd cilium projectcalico projectcontour traefik containo metallb konghq envoyproxy nginx elbv2',
  configuration: 'secrets external-secrets secrets-store sealedsecrets fluxcd kustomize helm',
  infrastructure: 'infrastructure cluster-api machine machineconfiguration karpenter crossplane upbound metal3 nfd',
  workloads:
    'apps batch autoscaling scheduling serving keda kruise kueue kubeflow ray volcano tekton kubevirt workloads',
};

/** API groups whose names suggest the wrong category, or none. */
const EXCEPTIONS: readonly (readonly [RegExp, Category])[] = [
  [/^argoproj\.io\/(Rollout|Experiment|Workflow|CronWorkflow)$/, 'workloads'],
  [/^argoproj\.io\/(Application|ApplicationSet|AppProject)$/, 'configuration'],
  [/^bitnami\.com\/SealedSecret$/, 'configuration'],
  [/^route\.openshift\.io\//, 'networking'],
  [/(^|\.)cluster\.x-k8s\.io\//, 'infrastructure'],
  [/\.(crossplane|upbound)\.io\//, 'infrastructure'],
  [/^policy\.(linkerd|networking\.k8s)\.io\//, 'networking'],
];

const BY_WORD = new Map<string, Category>([
  ...CATEGORIES.flatMap((category) => WORDS[category].split(' ').map((word) => [word, category] as const)),
  ...CATEGORIES.map((category) => [category, category] as const),
]);

/** The first word that is known decides. */
export function categoryOfWords(words: readonly string[]): Category | undefined {
  return words.map((word) => BY_WORD.get(word)).find(Boolean);
}

export function categoryOfGroup(key: KindKey): Category | undefined {
  const exception = EXCEPTIONS.find(([pattern]) => pattern.test(key));
  return exception?.[1] ?? categoryOfWords(splitKindKey(key).group.split('.'));
}
