// Identifies the program behind a field manager's name.

/** Default manager names of client libraries and scaffolds, which unrelated programs share. */
const ANONYMOUS =
  /^(Go-http-client|manager|main|controller|operator|controller-manager|app|unknown|OpenAPI-Generator|fabric8.*|okhttp|kopf|k3s|__debug_bin.*)$/;

type Known = { managers: RegExp; name: string; workloads?: string[]; isGitOps?: true };

/** Controllers whose manager name differs from their workload's name, and GitOps controllers. */
const KNOWN: Known[] = [
  { managers: /^argocd-(application-)?controller$/, name: 'argocd-application-controller', isGitOps: true },
  { managers: /^kustomize-controller$/, name: 'kustomize-controller', isGitOps: true },
  { managers: /^helm-controller$/, name: 'helm-controller', isGitOps: true },
  { managers: /^(cert-manager-)?cainjector$/, name: 'cert-manager-cainjector' },
  { managers: /^cert-manager-(?!webhook)/, name: 'cert-manager' },
  { managers: /^pilot-discovery$/, name: 'istiod' },
  { managers: /^rollouts-controller$/, name: 'argo-rollouts' },
  { managers: /^PrometheusOperator$/, name: 'prometheus-operator' },
  { managers: /^velero(-server)?$/, name: 'velero' },
  { managers: /^keda$/, name: 'keda-operator' },
  { managers: /^nginx-ingress-controller$/, name: 'nginx-ingress-controller', workloads: ['ingress-nginx-controller'] },
];

/** Helm's manager is named after the program that embeds it. */
const HELM = /^(helm\d?(\.exe)?|helm-controller|helm-dashboard|helmfile|terraform-provider-helm.*)$/;

const CONTROL_PLANE =
  /^(kube-controller-manager|kube-scheduler|kube-apiserver|kubelet|(\w+-)?cloud-controller-manager|k3s)$/;

export function isControlPlane(manager: string): boolean {
  return CONTROL_PLANE.test(manager);
}

export function isHelm(manager: string): boolean {
  return HELM.test(manager);
}

/** Helm, Argo CD or Flux, which apply whole manifests. */
export function isDeployTool(manager: string): boolean {
  return isHelm(manager) || isGitOps(usualName(manager));
}

export function isAnonymous(manager: string): boolean {
  return ANONYMOUS.test(manager);
}

export function usualName(manager: string): string {
  return KNOWN.find(({ managers }) => managers.test(manager))?.name ?? manager;
}

export function isGitOps(name: string): boolean {
  return KNOWN.some((known) => known.name === name && known.isGitOps);
}

/** The possible names of a controller's workload. */
export function workloadNames(name: string): string[] {
  return [name, ...(KNOWN.find((known) => known.name === name)?.workloads ?? [])];
}
