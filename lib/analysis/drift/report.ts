import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { gitOpsStatus } from '@/lib/analysis/releases/gitops';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { blank } from './comparer';
import { driftOf } from './drift-table';
import { ToolIgnores } from './ignored/tool-ignores';
import { blameNotices, clusterNotices, objectNotices } from './notices';
import type { DriftNotice, DriftReport, DriftSummary } from './types';
import { undoOf } from './undo';

export type * from './types';

/** All that is known of one object's drift. Undefined for an object that is neither there nor declared. */
export function driftReport(db: ClusterView, id: ObjectId): DriftReport | undefined {
  const live = db.topology.body(id);
  const examination = driftOf(db).resultOf(db, id) ?? (live && blank());
  if (examination === undefined) return undefined;
  const { declaration, shown, ignored, restore, restoreNote } = examination;
  const gitOps = gitOpsStatus(id, db.topology);
  const fields = examination.fields.map((field) => {
    const undo = field.change === 'undeclared' ? undefined : undoOf(db.topology, id, { ...field, restore }, gitOps);
    return undo ? { ...field, undo } : field;
  });
  const unread = live && fields.length > 0 ? new ToolIgnores(db.topology, id, live).unread() : [];
  const notices = [
    ...objectNotices(db, id, live, examination),
    ...unread.map(({ expression, by }): DriftNotice => {
      const message = `${by} ignores ${expression}, which uses more of jq than Driftmap reads. It hides nothing here.`;
      return { code: 'unreadable', message };
    }),
  ];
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
