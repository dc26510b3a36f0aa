import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Lab } from '@/lab/lab';
import type { KubeObject } from '@/lib/k8s/identity';

/** Files from one folder under `manifests/` that can be applied together, and alongside every other set. */
type ManifestSet = {
  folder: string;
  /** The default for objects that have no namespace. */
  namespace: string;
  /** Applied before the files of any set. */
  crds?: string[];
  files: string[];
  /** For a kustomize base: the label that its overlay puts on every object and selector. */
  commonLabels?: Record<string, string>;
};

export type AppliedSet = ManifestSet & {
  /** The files as applied, CRDs included: what `--desired` or `--from` should be given. */
  paths: string[];
  /** What the API server stored, CRDs aside. */
  objects: KubeObject[];
};

const inFolder = (folder: string, names: string[]): string[] => names.map((name) => `${folder}${name}.yaml`);
const GATEWAY_CRDS = 'crds/gateway.networking.k8s.io_';

const MANIFEST_SETS: ManifestSet[] = [
  { folder: 'datadog-agent', namespace: 'datadog-agent', files: ['default_all.yaml'] },
  {
    folder: 'external-snapshotter',
    namespace: 'snapshots',
    crds: ['crds'],
    files: ['controller', 'examples'],
  },
  {
    folder: 'gateway-api',
    namespace: 'gateways',
    crds: inFolder(GATEWAY_CRDS, [
      ...['gatewayclasses', 'gateways', 'listenersets', 'referencegrants', 'backendtlspolicies'],
      ...['httproutes', 'grpcroutes', 'tlsroutes', 'tcproutes', 'udproutes'],
    ]),
    files: [
      // This policy refuses the development CRDs beside it, so it must come after them.
      `${GATEWAY_CRDS}vap_safeupgrades.yaml`,
      ...inFolder('examples/', ['0-namespaces', 'basic-http', 'tls-cert-cross-namespace']),
      ...['cross-namespace-routing', 'http-routing', 'tcp-routing', 'udp-routing'].map((name) => `examples/${name}`),
    ],
  },
  {
    folder: 'istio-bookinfo',
    namespace: 'bookinfo',
    crds: ['crds/crd-all.gen.yaml'],
    files: [
      'kube/bookinfo.yaml',
      ...inFolder('networking/', ['bookinfo-gateway', 'destination-rule-all', 'virtual-service-reviews-80-20']),
    ],
  },
  {
    folder: 'metrics-server',
    namespace: 'kube-system',
    files: inFolder('', ['rbac', 'deployment', 'service', 'apiservice']),
    commonLabels: { 'k8s-app': 'metrics-server' },
  },
  {
    folder: 'microservices-demo',
    namespace: 'boutique',
    files: ['kubernetes-manifests.yaml', 'istio-manifests.yaml'],
  },
  {
    folder: 'vpa',
    namespace: 'kube-system',
    crds: ['vpa-v1-crd-gen.yaml'],
    files: inFolder('', [
      ...['vpa-rbac', 'recommender-deployment', 'updater-deployment'],
      ...['admission-controller-deployment', 'admission-controller-service'],
    ]),
  },
];

/**
 * Applies every set to a lab that has no shop (both bring a metrics API). It does not wait for pods. Afterwards no
 * namespace can be deleted, because the APIService of `metrics-server` never answers.
 */
export async function applyManifestSets(lab: Lab, corpus: string): Promise<AppliedSet[]> {
  const resolve = (set: ManifestSet, files: string[] = []): string[] =>
    files.map((file) => join(corpus, 'manifests', set.folder, file));
  const apply = (paths: string[], ...flags: string[]): Promise<string> =>
    lab.kubectl(['apply', ...flags, ...paths.flatMap((path) => ['--filename', path])]);

  // Server-side, since a CRD can be too big for the last-applied annotation.
  const crds = MANIFEST_SETS.flatMap((set) => resolve(set, set.crds));
  await apply(crds, '--server-side');
  await lab.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);

  const applied: AppliedSet[] = [];
  for (const set of MANIFEST_SETS) {
    if (set.namespace !== 'kube-system') await lab.kubectl(['create', 'namespace', set.namespace]);
    const files = resolve(set, set.files);
    const paths = set.commonLabels ? [await kustomized(lab, set, files)] : files;
    const list = await apply(paths, '--output=json', `--kubeconfig=${await kubeconfigIn(lab, set.namespace)}`);
    const { items: objects } = JSON.parse(list) as { items: KubeObject[] };
    applied.push({ ...set, objects, paths: [...resolve(set, set.crds), ...paths] });
  }
  return applied;
}

/** `--namespace` refuses the objects that name another one; a context's namespace is only a default. */
async function kubeconfigIn(lab: Lab, namespace: string): Promise<string> {
  const path = join(lab.folder, `${namespace}.kubeconfig`);
  await copyFile(lab.kubeconfig, path);
  await lab.kubectl([`--kubeconfig=${path}`, 'config', 'set-context', '--current', `--namespace=${namespace}`]);
  return path;
}

async function kustomized(lab: Lab, set: ManifestSet, files: string[]): Promise<string> {
  const overlay = join(lab.folder, set.folder);
  await mkdir(overlay);
  await Promise.all(files.map((file) => copyFile(file, join(overlay, basename(file)))));
  const kustomization = { resources: set.files, labels: [{ pairs: set.commonLabels, includeSelectors: true }] };
  await writeFile(join(overlay, 'kustomization.yaml'), JSON.stringify(kustomization));
  const built = `${overlay}.yaml`;
  await writeFile(built, await lab.kubectl(['kustomize', overlay]));
  return built;
}
