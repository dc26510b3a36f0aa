// A release's revisions, with what each one changed.
import { helmOutcome, type RevisionOutcome } from '@/lib/analysis/releases/attempts';
import { fieldChanges } from '@/lib/k8s/changes/field-changes';
import { shownFields, type ShownField } from '@/lib/k8s/changes/shown-fields';
import { unique } from '@/lib/k8s/collections';
import type { HelmRevision } from '@/lib/k8s/declaration';
import type { Field } from '@/lib/k8s/field';
import { idOf, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { revisionsAt } from '@/lib/kinds/vendors/argo-cd';
import type { ObjectChange } from '@/lib/views/timeline/timeline';

export const MOST_REVISIONS = 10;
export const MOST_CHANGES = 200;

export type MemberChange = { object: ObjectId; type: ObjectChange['type']; fields: ShownField[]; moreFields?: number };

export type Revision = {
  /** A Helm revision number, or a commit. */
  name: string;
  outcome: RevisionOutcome;
  /** In milliseconds. */
  at?: number;
  /** The chart, or who asked for the sync. */
  note?: string;
  /** The tool's own message. */
  message?: string;
  /** Absent if the changes are not known, and `unknown` then says why. */
  changes?: MemberChange[];
  moreChanges?: number;
  unknown?: string;
};

/** Newest first. */
export type Revisions = { revisions: Revision[] };

/** A record that could not be read has its labels alone. */
export type HelmVersion = Omit<HelmRevision, 'objects'> & { objects?: KubeObject[] };

/** `versions` are newest first. An upgrade starts from the last revision that did not fail. */
export function helmRevisions(versions: readonly HelmVersion[]): Revision[] {
  return versions.slice(0, MOST_REVISIONS).map((version, index) => {
    const { revision, status, chart, description, deployedAt, objects, problem } = version;
    const earlier = versions.slice(index + 1);
    const base = earlier.find((each) => helmOutcome(each.status) === 'deployed') ?? earlier[0];
    const before = revision === 1 ? [] : base?.problem === undefined ? base?.objects : undefined;
    const header = {
      name: String(revision),
      outcome: helmOutcome(status),
      at: Date.parse(deployedAt ?? '') || undefined,
      note: chart,
      message: /^(Install|Upgrade) complete$/.test(description ?? '') ? undefined : description,
    };
    if (objects === undefined || problem)
      return { ...header, unknown: `Its record cannot be read${problem ? `: ${problem}` : ' here'}.` };
    if (before === undefined)
      return { ...header, unknown: 'The record of the revision before it is gone, or cannot be read here.' };
    return { ...header, ...limited(manifestChanges(before, objects)) };
  });
}

function manifestChanges(before: readonly KubeObject[], after: readonly KubeObject[]): MemberChange[] {
  const [old, now] = [before, after].map((objects) => new Map(objects.map((object) => [idOf(object), object])));
  return unique<ObjectId>([...after, ...before].map(idOf))
    .sort()
    .flatMap((object): MemberChange[] => {
      const [was, is] = [old?.get(object), now?.get(object)];
      if (was === undefined || is === undefined) return [{ object, type: is ? 'created' : 'deleted', fields: [] }];
      const fields = fieldChanges(was, is);
      return fields.length > 0 ? [{ object, type: 'changed', ...shownFields(fields) }] : [];
    });
}

function limited(changes: MemberChange[]): Pick<Revision, 'changes' | 'moreChanges'> {
  return {
    changes: changes.slice(0, MOST_CHANGES),
    moreChanges: changes.length > MOST_CHANGES ? changes.length - MOST_CHANGES : undefined,
  };
}

/** The revisions in the status of an Application, Kustomization or HelmRelease. A status holds no manifests. */
export function listedRevisions(status: Field): Revision[] {
  const listed = status
    .get('history')
    .items()
    .flatMap((item): Revision[] => {
      const {
        version,
        status: helm,
        lastReconciledStatus: flux = 'Succeeded',
        chartName,
        chartVersion,
      } = item.stringMap;
      const name = revisionsAt(item) ?? item.get('metadata', 'revision').string ?? version;
      const at = ['deployedAt', 'lastDeployed', 'firstReconciled'].map((key) => item.get(key).time).find(Boolean);
      const user = item.get('initiatedBy', 'username').string;
      const outcome = helm === undefined ? (flux.endsWith('Succeeded') ? 'deployed' : 'failed') : helmOutcome(helm);
      const note = chartName ? `${chartName}-${chartVersion ?? ''}` : user && `by ${user}`;
      return name === undefined ? [] : [{ name, outcome, at, note }];
    });
  const current = status.get('lastAppliedRevision').string;
  if (listed.length === 0 && current !== undefined) return [{ name: current, outcome: 'deployed' }];
  return listed.sort((a, b) => (b.at ?? 0) - (a.at ?? 0));
}
