import { Field } from '@/lib/k8s/field';
import { objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Topology } from '@/lib/store/topology';

/** What Argo CD or Flux itself says of the object. Without `owner`, its own resource cannot be seen. */
export type GitOpsStatus = {
  tool: 'Argo CD' | 'Flux';
  kind: 'Application' | 'Kustomization' | 'HelmRelease';
  name: string;
  owner?: ObjectId;
  sources: { url?: string; path?: string; chart?: string; targetRevision?: string }[];
  /** The revision last synced. */
  revision?: string;
  /** In the tool's own word: Synced, OutOfSync, Ready, Suspended, BuildFailed. */
  sync?: string;
  message?: string;
  /** It puts its own source back over hand edits. */
  selfHeals: boolean;
};

const APPLICATION = 'argoproj.io/Application';
const FLUX_OWNERS = [
  { kind: 'HelmRelease', group: 'helm.toolkit.fluxcd.io' },
  { kind: 'Kustomization', group: 'kustomize.toolkit.fluxcd.io' },
] as const;

/** What Argo CD or Flux says of an object that bears its mark. */
export function gitOpsStatus(id: ObjectId, live: KubeObject, topology: Topology): GitOpsStatus | undefined {
  const metadata = new Field(live).get('metadata');
  return fluxStatus(metadata, topology) ?? argoStatus(id, metadata, topology);
}

/** The same from each tool, since both may claim it. */
export function gitOpsClaims(id: ObjectId, live: KubeObject, topology: Topology): GitOpsStatus[] {
  const metadata = new Field(live).get('metadata');
  return [argoStatus(id, metadata, topology), fluxStatus(metadata, topology)].filter((claim) => claim !== undefined);
}

/** "Argo CD Application shop", for sentences. */
export function gitOpsName({ tool, kind, name }: GitOpsStatus): string {
  return `${tool} ${kind} ${name}`;
}

function argoStatus(id: ObjectId, metadata: Field, topology: Topology): GitOpsStatus | undefined {
  const self = parseId(id);
  // The annotation names its object, so that a copy on another object claims nothing.
  const [, tracked, kind, trackedName] =
    /^([^:]+):[^/]*\/([^:]+):[^/]*\/(.+)$/.exec(
      metadata.get('annotations', 'argocd.argoproj.io/tracking-id').string ?? '',
    ) ?? [];
  const isTracked = kind === self.kind && trackedName === self.name;
  const { 'argocd.argoproj.io/instance': own, 'app.kubernetes.io/instance': common } = metadata.get('labels').stringMap;
  const instance = isTracked ? tracked : (own ?? common);
  if (instance === undefined) return undefined;

  for (const candidate of topology.list(APPLICATION, null)) {
    if (instance !== candidate.name && instance !== `${candidate.namespace ?? ''}_${candidate.name}`) continue;
    const application = new Field(topology.body(candidate.id));
    const entry = application
      .get('status', 'resources')
      .items()
      .find((resource) => {
        const { group, kind, namespace = null, name } = resource.stringMap;
        return (
          (group || 'core') === self.group &&
          kind === self.kind &&
          name === self.name &&
          (self.namespace ?? namespace) === namespace
        );
      });
    // Helm charts set the common label too, so that alone proves nothing.
    if (entry || isTracked) return fromApplication(candidate.id, application, entry);
  }
  return isTracked
    ? { tool: 'Argo CD', kind: 'Application', name: instance, sources: [], selfHeals: false }
    : undefined;
}

function fromApplication(owner: ObjectId, application: Field, entry: Field | undefined): GitOpsStatus {
  const [spec, sync] = [application.get('spec'), application.get('status', 'sync')];
  const several = spec.get('sources').items();
  const automated = spec.get('syncPolicy', 'automated');
  return {
    tool: 'Argo CD',
    kind: 'Application',
    name: parseId(owner).name,
    owner,
    sources: (several.length > 0 ? several : [spec.get('source')]).map((source) => {
      const { repoURL, path, chart, targetRevision } = source.stringMap;
      return { url: withoutCredentials(repoURL), path, chart, targetRevision };
    }),
    revision: sync.get('revision').string ?? sync.get('revisions').strings[0],
    sync: entry?.get('status').string ?? sync.get('status').string,
    message: application.get('status', 'conditions').items()[0]?.get('message').string,
    selfHeals: automated.get('selfHeal').isTrue && automated.get('enabled').value !== false,
  };
}

function fluxStatus(metadata: Field, topology: Topology): GitOpsStatus | undefined {
  for (const { kind, group } of FLUX_OWNERS) {
    const name = metadata.get('labels', `${group}/name`).string;
    const namespace = metadata.get('labels', `${group}/namespace`).string;
    if (name === undefined || namespace === undefined) continue;
    const owner = objectId(`${group}/${kind}`, namespace, name);
    const status: GitOpsStatus = { tool: 'Flux', kind, name, sources: [], selfHeals: false };
    const body = new Field(topology.body(owner));
    if (!body.exists) return status;

    const spec = body.get('spec');
    const ready = body
      .get('status', 'conditions')
      .items()
      .find((condition) => condition.get('type').string === 'Ready');
    const isReady = ready?.get('status').string === 'True';
    const isSuspended = spec.get('suspend').isTrue;
    const isExempt =
      metadata.get('annotations', `${group}/${kind === 'HelmRelease' ? 'driftDetection' : 'reconcile'}`).string ===
      'disabled';
    const corrects = kind === 'Kustomization' || spec.get('driftDetection', 'mode').string === 'enabled';
    return {
      ...status,
      owner,
      sources: [fluxSource(spec, namespace, topology)],
      revision: body.get('status', 'lastAppliedRevision').string ?? body.get('status', 'lastAttemptedRevision').string,
      sync: isSuspended ? 'Suspended' : isReady ? 'Ready' : ready?.get('reason').string,
      // On success it only repeats the revision.
      message: isReady ? undefined : ready?.get('message').string,
      selfHeals: corrects && !isSuspended && !isExempt,
    };
  }
  return undefined;
}

function fluxSource(spec: Field, home: string, topology: Topology): GitOpsStatus['sources'][number] {
  const chart = spec.get('chart', 'spec');
  const reference = [spec.get('sourceRef'), chart.get('sourceRef'), spec.get('chartRef')].find(({ exists }) => exists);
  const { kind = '', name = '', namespace = home } = reference?.stringMap ?? {};
  const source = new Field(topology.body(objectId(`source.toolkit.fluxcd.io/${kind}`, namespace, name))).get('spec');
  const { commit, semver, tag, branch } = source.get('ref').stringMap;
  return {
    url: withoutCredentials(source.get('url').string),
    path: spec.get('path').string,
    chart: chart.get('chart').string,
    targetRevision: chart.get('version').string ?? commit ?? semver ?? tag ?? branch,
  };
}

function withoutCredentials(url: string | undefined): string | undefined {
  return url?.replace(/^(https?:\/\/)[^/]*@/, '$1');
}
