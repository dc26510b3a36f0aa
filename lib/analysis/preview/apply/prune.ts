// Finds the objects that a repository's releases would prune, because the repository no longer declares them.
import { Declarations } from '@/lib/analysis/drift/declarations';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { whyKept } from '@/lib/analysis/releases/deletion';
import { deployedBy, memberEdges } from '@/lib/analysis/releases/membership';
import { groupBy, unique } from '@/lib/k8s/collections';
import { isHook } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { ARGO_APPLICATION, FLUX_KUSTOMIZATION, HELM_RELEASE } from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';

/** `left` are no longer declared, and stay because their release does not prune them. */
export function pruning(db: ClusterView): { pruned: ObjectId[]; left: ObjectId[] } {
  const { topology } = db;
  const { desired } = topology.graph.index(Declarations);
  // An unreadable file could declare anything, so nothing is pruned.
  if (desired.problems?.some(({ level }) => level === undefined)) return { pruned: [], left: [] };
  const entries = desired.ids().flatMap((id) => desired.at(id).map((entry) => ({ id, ...entry })));
  const charts = [
    ...groupBy(
      entries.filter(({ file }) => file.endsWith('Chart.yaml')),
      ({ file }) => file,
    ).values(),
  ];
  const releases = unique([
    ...entries.flatMap(({ release }) => release ?? []),
    ...charts.flatMap(
      (chart) =>
        chart.flatMap(({ id }) => deployedBy(topology, id)).find(({ from }) => isOfKind(from, HELM_RELEASE))?.from ??
        [],
    ),
  ]);
  const undeclared = releases
    .flatMap((release) => memberEdges(topology, release))
    .filter(({ to }) => topology.get(to) && !desired.has(to) && !isHook(new Field(topology.body(to))));
  const [pruned, left] = [true, false].map((goes) =>
    unique(undeclared.filter((edge) => isPruned(db, edge) === goes).map(({ to }) => to)),
  );
  return { pruned: pruned ?? [], left: left ?? [] };
}

function isPruned({ topology }: ClusterView, edge: Edge): boolean {
  const [spec, member] = [new Field(topology.body(edge.from)).get('spec'), new Field(topology.body(edge.to))];
  if (isOfKind(edge.from, ARGO_APPLICATION)) {
    const options = member.get('metadata', 'annotations', 'argocd.argoproj.io/sync-options').string ?? '';
    return spec.get('syncPolicy', 'automated', 'prune').isTrue && !/Prune=(false|confirm)/.test(options);
  }
  return (!isOfKind(edge.from, FLUX_KUSTOMIZATION) || spec.get('prune').isTrue) && whyKept(edge, member) === undefined;
}
