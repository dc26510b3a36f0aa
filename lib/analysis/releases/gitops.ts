// What Argo CD or Flux itself says of one of its releases, or of a member.
import { Field } from '@/lib/k8s/field';
import { isOfKind, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { ARGO_APPLICATION, FLUX_KUSTOMIZATION, HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { conditionOf } from '@/lib/kinds/conditions';
import { revisionsAt } from '@/lib/kinds/vendors/argo-cd';
import { query } from '@/lib/query/query';
import type { Topology, TopologyDb } from '@/lib/store/topology';
import { isExempt } from './exemptions';
import { MemberIndex } from './member-index';
import { deployedBy } from './membership';

export type ReleaseSource = { url?: string; path?: string; chart?: string; targetRevision?: string };

/** `owner` is absent if the release's own resource is not visible. */
export type GitOpsStatus = {
  tool: 'Argo CD' | 'Flux';
  kind: 'Application' | 'Kustomization' | 'HelmRelease';
  name: string;
  owner?: ObjectId;
  sources: ReleaseSource[];
  /** The revision last synced. */
  revision?: string;
  /** In the tool's own word: Synced, OutOfSync, Ready, Suspended, BuildFailed. */
  sync?: string;
  message?: string;
  /** The tool reverts hand edits automatically. */
  selfHeals: boolean;
};

/** With these reasons Flux has nothing to apply, or one failed dry run holds back the other objects too. */
const CANNOT_APPLY =
  /^(BuildFailed|ArtifactFailed|DependencyNotReady|SourceNotReady|AccessDenied|ReconciliationFailed)$/;

/** The status of the release that deploys an object. */
export function gitOpsStatus(id: ObjectId, topology: Topology): GitOpsStatus | undefined {
  return gitOpsClaims(id, topology).at(-1);
}

/** The status of every release that claims the object, Argo CD's first. */
export function gitOpsClaims(id: ObjectId, topology: Topology): GitOpsStatus[] {
  const { marks, listings } = MemberIndex.of(topology).claimsOn(topology, id);
  const releases = deployedBy(topology, id).flatMap(({ from }) => (isOfKind(from, HELM_RELEASE) ? [] : from));
  const hasApplication = releases.some((release) => isOfKind(release, ARGO_APPLICATION));
  // If the release's inventory is not visible, the object's labels are the only evidence.
  const unchecked = [marks.kustomization, marks.fluxHelmRelease].filter(
    (release): release is ObjectId =>
      release !== undefined &&
      releases.length === Number(hasApplication) &&
      topology.get(id)?.owners.length === 0 &&
      !hasInventory(topology, release),
  );
  const claims = [...releases, ...unchecked].map((release) => {
    const status = statusOf(topology, release);
    const sync = listings.find((listing) => listing.release === release)?.status ?? status.sync;
    return { ...status, sync, selfHeals: status.selfHeals && !isExempt(release, new Field(topology.body(id))) };
  });
  if (hasApplication || !marks.application) return claims;
  return [{ tool: 'Argo CD', kind: 'Application', name: marks.application, sources: [], selfHeals: false }, ...claims];
}

/** "Argo CD Application shop", for sentences. */
export function gitOpsName({ tool, kind, name }: GitOpsStatus): string {
  return `${tool} ${kind} ${name}`;
}

const hasInventory = query(({ topology }: TopologyDb, release: ObjectId) => {
  const body = new Field(topology.body(release));
  return isOfKind(release, FLUX_KUSTOMIZATION) ? body.get('status', 'inventory').exists : body.exists;
});

/** The status of an Application, a Kustomization or a HelmRelease. */
export const statusOf = query(({ topology }: TopologyDb, release: ObjectId): GitOpsStatus => {
  const { kind, name } = parseId(release);
  const body = new Field(topology.body(release));
  if (kind === 'Application') return { tool: 'Argo CD', kind, name, owner: release, ...argoStatus(body) };
  const identity = { tool: 'Flux', kind: kind === 'HelmRelease' ? kind : 'Kustomization', name } as const;
  if (!body.exists) return { ...identity, sources: [], selfHeals: false };
  return { ...identity, owner: release, ...fluxStatus(release, body, topology) };
});

type Status = Omit<GitOpsStatus, 'tool' | 'kind' | 'name' | 'owner'>;

function argoStatus(application: Field): Status {
  const [spec, sync] = [application.get('spec'), application.get('status', 'sync')];
  const several = spec.get('sources').items();
  const automated = spec.get('syncPolicy', 'automated');
  const isSkipped = application.get('metadata', 'annotations', 'argocd.argoproj.io/skip-reconcile').string === 'true';
  const isAutomated = automated.get('enabled').value !== false && !isSkipped && sync.get('status').string !== 'Unknown';
  return {
    sources: (several.length > 0 ? several : [spec.get('source')]).map((source) => {
      const { repoURL, path, chart, targetRevision } = source.stringMap;
      return { url: withoutCredentials(repoURL), path, chart, targetRevision };
    }),
    // While an Application is out of sync, `status.sync` holds the target revision, not the deployed one.
    revision: (sync.get('status').string === 'Synced' ? undefined : lastDeployed(application)) ?? revisionsAt(sync),
    sync: sync.get('status').string,
    message: application.get('status', 'conditions').items()[0]?.get('message').string,
    selfHeals: automated.get('selfHeal').isTrue && isAutomated && !hasFailedAt(application, revisionsAt(sync)),
  };
}

/** Argo CD does not automatically retry a revision whose sync has failed. */
function hasFailedAt(application: Field, revision: string | undefined): boolean {
  const operation = application.get('status', 'operationState');
  const hasFailed = /^(Failed|Error)$/.test(operation.get('phase').string ?? '');
  return hasFailed && (revisionsAt(operation.get('syncResult')) ?? revision) === revision;
}

function lastDeployed(application: Field): string | undefined {
  const last = application.get('status', 'history').items().at(-1);
  return last && revisionsAt(last);
}

function fluxStatus(release: ObjectId, body: Field, topology: Topology): Status {
  const [spec, status] = [body.get('spec'), body.get('status')];
  const ready = conditionOf(body, 'Ready');
  const isReady = ready?.status === 'True';
  const isSuspended = spec.get('suspend').isTrue;
  // helm-controller looks for drift only while the newest revision is deployed.
  const isDeployed = (status.get('history').items()[0]?.get('status').string ?? 'deployed') === 'deployed';
  const corrects =
    isOfKind(release, FLUX_KUSTOMIZATION) || (spec.get('driftDetection', 'mode').string === 'enabled' && isDeployed);
  return {
    sources: [fluxSource(spec, parseId(release).namespace ?? '', topology)],
    revision: status.get('lastAppliedRevision').string ?? status.get('lastAttemptedRevision').string,
    sync: isSuspended ? 'Suspended' : isReady ? 'Ready' : ready?.reason,
    // On success, the message only repeats the revision.
    message: isReady ? undefined : ready?.message,
    selfHeals: corrects && !isSuspended && !CANNOT_APPLY.test(ready?.reason ?? ''),
  };
}

function fluxSource(spec: Field, home: string, topology: Topology): ReleaseSource {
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
