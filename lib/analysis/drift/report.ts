import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { gitOpsName, gitOpsStatus, type GitOpsStatus } from '@/lib/analysis/releases/gitops';
import { nameWithKind, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { isGitOps, usualName } from '@/lib/k8s/managers';
import { blank } from './comparer';
import { policyOf } from './declarations';
import { driftOf } from './drift-table';
import { blameNotices, clusterNotices, objectNotices } from './notices';
import type { DriftReport, DriftSummary, FieldDrift } from './types';

export type * from './types';

/** The names of clients that give none, which are mostly scripts. */
const UNNAMED_MANAGER = /^(OpenAPI-Generator|unknown)$/i;

/** All that is known of one object's drift. Undefined for an object that is neither there nor declared. */
export function driftReport(db: ClusterView, id: ObjectId): DriftReport | undefined {
  const live = db.topology.body(id);
  const examination = driftOf(db).resultOf(db, id) ?? (live && blank());
  if (examination === undefined) return undefined;
  const { declaration, shown, ignored, restore, restoreNote } = examination;
  const gitOps = live && gitOpsStatus(id, live, db.topology);
  const fields = examination.fields.map((field) => {
    const undo = field.change === 'undeclared' ? undefined : undoOf(db, id, { ...field, restore }, gitOps);
    return undo ? { ...field, undo } : field;
  });
  const notices = objectNotices(db, id, live, examination);
  return {
    id,
    declaration,
    fields,
    shown,
    ignored,
    notices,
    ...(restore && { restore }),
    ...(restoreNote && { restoreNote }),
    ...(gitOps && { gitOps }),
  };
}

/** For one namespace, or for the whole cluster without one. */
export function driftSummary(db: ClusterView, namespace?: string | null): DriftSummary {
  const table = driftOf(db);
  const { unseenInReleases, ...compared } = table.sums(namespace || null);
  const asked = table.reported().filter(([id]) => !namespace || parseId(id).namespace === namespace);
  const drifted = asked.filter(([, { findings }]) => findings.length > 0).map(([id]) => id);
  const objects = asked.flatMap(([id, { result }]) =>
    result?.ignored.length ? { id, fields: result.ignored.length } : [],
  );
  return {
    compared,
    drifted,
    ignored: {
      fields: objects.reduce((sum, { fields }) => sum + fields, 0),
      objects,
    },
    notices: [...clusterNotices(db, namespace || null, unseenInReleases), ...blameNotices(db, drifted)],
  };
}

function undoOf(
  db: ClusterView,
  id: ObjectId,
  { managers, restore }: FieldDrift,
  gitOps: GitOpsStatus | undefined,
): FieldDrift['undo'] {
  const writer = managers.find((manager) => !policyOf(db.topology).isSource(manager) && !UNNAMED_MANAGER.test(manager));
  if (gitOps && writer !== undefined && isGitOps(usualName(writer))) {
    const by = gitOpsName(gitOps);
    const when = gitOps.selfHeals ? 'and will put it back' : 'and will put it back at its next sync';
    return { by, reason: `${by} set the live value from its own source, ${when}. Change it there.` };
  }
  if (writer !== undefined) {
    return { by: writer, reason: `${writer} wrote the live value. If it is a controller, it will write it again.` };
  }
  if (gitOps?.selfHeals) {
    const by = gitOpsName(gitOps);
    return {
      by,
      reason: `${by} puts its own source back over any edit${restore ? ', so the restore lasts only if that source agrees' : ''}.`,
    };
  }
  const controller = db.topology.get(id)?.owners.find((owner) => owner.controller);
  if (controller === undefined) return undefined;
  const by = nameWithKind(objectId(controller.kind, null, controller.name));
  return { by, reason: `${by} controls this object, and may overwrite any edit. Change it there.` };
}
