import { controlOf } from '@/lib/analysis/controllers/index/visible-control';
import { releaseNamedBy } from '@/lib/analysis/drift/declaration-of';
import { driftOf } from '@/lib/analysis/drift/drift-table';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { gitOpsStatus, type GitOpsStatus } from '@/lib/analysis/releases/gitops';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import { NODE, POD } from '@/lib/k8s/kind-keys';
import { latestFirst, Ownership } from '@/lib/k8s/managed-fields';
import { isGitOps } from '@/lib/k8s/managers';
import { claimsOf, entriesOf } from './index/cohorts';
import type { Profile } from './profile';
import { sharesOf } from './shares';

/** Where the top owner of a chain of control gets its desired state. */
export type DesiredSource =
  | ({ type: 'gitops' } & GitOpsStatus)
  | { type: 'helm'; release: string; namespace: string; revision?: number }
  | { type: 'file'; file: string; line: number; commit?: string }
  /** A person's tool or an installer. `applied` means that it applied a manifest. */
  | { type: 'tool'; manager: string; applied: boolean }
  | { type: 'controller'; name: string; isBuiltIn: boolean }
  /** A field manager that matches no visible controller, such as a script. */
  | { type: 'program'; name: string }
  /** A static pod's manifest. */
  | { type: 'node'; node: string }
  /** The object was read from a file, and never reached a cluster. */
  | { type: 'manifest' }
  /**
   * `unseen` means that `managedFields` is missing or an owner is not visible. `nobody` means that there is no source.
   */
  | { type: 'unseen' | 'nobody' };

export function sourceOf(db: ClusterView, id: ObjectId): DesiredSource {
  const { topology } = db;
  const summary = topology.get(id);
  const object = topology.body(id);
  if (summary === undefined || object === undefined)
    return { type: db.presence(id) === 'missing' ? 'nobody' : 'unseen' };
  const node = summary.kindKey === POD ? summary.owners.find(({ kind }) => kind === NODE)?.name : undefined;
  if (node !== undefined) return { type: 'node', node };

  // Examining an object repeats its comparison, which is useful only for a file or a Helm release.
  const isNamed = ['file', 'helm'].includes(driftOf(db).get(id)?.type ?? '');
  const declared = isNamed ? driftOf(db).resultOf(db, id)?.declaration : undefined;
  const shares = sharesOf(topology, summary).filter(({ part }) => part === 'spec');
  const pattern = controlOf(topology).patternOf(summary);
  const hasSourceWriter = pattern?.claims.some(({ manager }) => controlOf(topology).isSource(manager)) ?? false;
  // Controllers copy labels and annotations to the objects that they create, including Helm's and GitOps tracking
  // labels.
  const maker =
    hasSourceWriter || shares.some(({ profile }) => isGitOps(profile.name)) ? undefined : shares[0]?.profile;
  if (maker && declared?.type !== 'file' && declared?.type !== 'helm') return madeBy(maker);

  const gitOps = gitOpsStatus(id, topology);
  if (gitOps) return { type: 'gitops', ...gitOps };
  if (declared?.type === 'file')
    return { type: 'file', file: declared.file, line: declared.line, commit: declared.commit };
  const release = declared?.type === 'helm' ? declared : releaseNamedBy(object);
  if (release) {
    const revision = declared?.type === 'helm' ? declared.revision : undefined;
    return { type: 'helm', release: release.release, namespace: release.namespace, revision };
  }
  if (!summary.applied) return { type: 'manifest' };
  return (
    toolBehind(db, object) ??
    (shares[0] ? madeBy(shares[0].profile) : { type: entriesOf(object).length === 0 ? 'unseen' : 'nobody' })
  );
}

function madeBy({ name, process, workloads, leases, kinds }: Profile): DesiredSource {
  if (process === undefined && workloads.length + leases.length + kinds.length === 0) return { type: 'program', name };
  return { type: 'controller', name, isBuiltIn: process !== undefined };
}

/** The tool that applied the object, or else first wrote it. A hand edit of a controller's object does not count. */
function toolBehind({ topology }: ClusterView, object: KubeObject): DesiredSource | undefined {
  const tools = latestFirst(Ownership.of(object).writers).filter(
    (each) => !each.subresource && controlOf(topology).isSource(each.manager),
  );
  const applier = tools.find(({ manager, operation }) => operation === 'Apply' || manager.endsWith('-apply'));
  if (applier || new Field(object).get('metadata', 'annotations', LAST_APPLIED).exists) {
    return { type: 'tool', manager: applier?.manager ?? 'kubectl', applied: true };
  }
  const claims = entriesOf(object).flatMap(claimsOf);
  const isAnothers = claims.some(({ manager, part }) => part === 'spec' && !controlOf(topology).isSource(manager));
  const first = tools.findLast(
    ({ manager }) => !isAnothers || !/^kubectl-(edit|patch|label|annotate|set|rollout)/.test(manager),
  );
  return first && { type: 'tool', manager: first.manager, applied: false };
}
