import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { nameWithKind } from '@/lib/k8s/identity';
import type { Problem } from '@/lib/k8s/source-event';
import { problemsFor } from '@/lib/store/problems';
import { Declarations, DESIRED } from './declarations';
import { driftOf } from './drift-table';
import { unseenProblems } from './unseen';

const ONLY_TRANSIENT: Problem = {
  message:
    'Nothing was compared with --desired, since it declares only hooks and Jobs that are gone once they have run.',
};

/** What keeps `--desired` from being checked in full. For a baseline, `baselineSummary` tells what was left out. */
export function driftProblems(db: ClusterView): Problem[] {
  const { topology } = db;
  const { desired } = topology.graph.index(Declarations);
  topology.read(DESIRED);
  if (desired.problems === undefined || db.variant !== undefined) return [];
  const reported = driftOf(db).reported();
  const inFiles = reported.filter(([, { type }]) => type === 'file');
  const finished = inFiles.filter(([, { hasRun }]) => hasRun).length;
  const failed = reported.filter(([id, { result }]) => result?.failure !== undefined && desired.has(id));
  const unseen = inFiles.flatMap(([id, { isUnseen }]) => (isUnseen ? [id] : []));
  return [
    ...problemsFor(
      topology,
      desired.problems.filter(({ level }) => level === undefined),
    ),
    ...(finished > 0 && finished === driftOf(db).sums(null).file ? [ONLY_TRANSIENT] : []),
    ...failed.map(([id]) => ({ message: `The declared ${nameWithKind(id)} could not be compared.` })),
    ...(db.connection.status === 'connecting' ? [] : unseenProblems(unseen, topology)),
  ];
}
