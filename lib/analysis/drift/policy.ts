import { globPattern, globSource } from '@/lib/k8s/glob';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { DEFAULT_DRIFT_SETTINGS, type DriftSettings, type IgnoreRule } from './settings';

/** A manager is named after its client's user agent, so a browser is "Mozilla" and Lens is "node-fetch". */
const HAND_MANAGERS = [
  ...['kubectl', 'kubectl-*', 'kubectl.exe', 'oc', 'k9s', 'k9s.exe', 'curl'],
  ...['dashboard', 'dashboard-api', 'headlamp*', 'lens', 'freelens', 'node-fetch', 'Mozilla', 'GoogleCloudConsole'],
  // The CLIs and UIs of Argo CD and Flux. Flux's docs suggest the last name for manual edits that Flux should keep.
  ...[
    'argocd',
    'argocd.exe',
    'argocd-server',
    'flux',
    'flux.exe',
    'gitops-server',
    'capacitor',
    'flux-client-side-apply',
  ],
];

/** Installers write only when someone runs them, so they are not controllers. */
const INSTALLER =
  /^(helm|helmfile|terraform.*|tofu|pulumi.*|kapp|tanka|skaffold|tilt|kustomize|kubeadm|minikube|kops|eksctl|istioctl|before-first-apply)$/i;

export type DriftOptions = {
  settings?: DriftSettings;
  /** What makes kubectl reach this cluster and no other, such as `--context=prod`. */
  kubectlFlags?: readonly string[];
  /** The digest that a Secret's key would have with this value. */
  digest?: (secret: ObjectId, key: string, value: string) => string;
  /** An unkeyed hash, for text that is already masked. */
  hash?: (text: string) => string;
};

type Matcher = (id: ObjectId, field: string | undefined, managers: readonly string[]) => boolean;

/** What the settings say about managers and differences. */
export class DriftPolicy {
  readonly kubectlFlags: readonly string[];
  private hands = globPattern([]);
  private controllers = globPattern([]);
  private rules: { rule: IgnoreRule; matches: Matcher }[] = [];

  constructor({ settings = DEFAULT_DRIFT_SETTINGS, kubectlFlags = [] }: DriftOptions = {}) {
    this.kubectlFlags = kubectlFlags;
    this.configure(settings);
  }

  /** The caller must invalidate whatever was computed under the old settings. */
  configure(settings: DriftSettings): void {
    this.hands = globPattern([...HAND_MANAGERS, ...settings.handManagers]);
    this.controllers = globPattern(settings.controllerManagers);
    this.rules = settings.ignore.map((rule) => ({ rule, matches: matcherOf(rule) }));
  }

  isPersonsTool(manager: string): boolean {
    return this.hands.test(manager) && !this.controllers.test(manager);
  }

  /** True for a person's tool or an installer. These are sources of desired state, not controllers. */
  isSource(manager: string): boolean {
    return (this.hands.test(manager) || INSTALLER.test(manager)) && !this.controllers.test(manager);
  }

  /** The first ignore rule that matches. `field` is undefined for a difference in the whole object. */
  ruleHiding(id: ObjectId, field: string | undefined, managers: readonly string[]): IgnoreRule | undefined {
    return this.rules.find(({ matches }) => matches(id, field, managers))?.rule;
  }
}

export function matcherOf(rule: IgnoreRule): Matcher {
  const glob = (pattern = '*'): RegExp => globPattern([pattern]);
  const [kinds, namespaces, names, writers] = [
    glob(rule.kind),
    glob(rule.namespace),
    glob(rule.name),
    glob(rule.manager),
  ] as const;
  // A rule's field also matches everything below it.
  const fields = rule.field === undefined ? undefined : new RegExp(`^${globSource(rule.field)}($|[.[])`, 's');
  return (id, field, managers) => {
    const { kind, kindKey, namespace, name } = parseId(id);
    return (
      (kinds.test(kind) || kinds.test(kindKey)) &&
      namespaces.test(namespace ?? '') &&
      names.test(name) &&
      (fields === undefined || (field !== undefined && fields.test(field))) &&
      (rule.manager === undefined || managers.some((manager) => writers.test(manager)))
    );
  };
}
