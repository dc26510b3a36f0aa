import type { DriftBasis } from '@/lib/analysis/drift/drift-table';
import { ClusterView } from '@/lib/analysis/health/cluster-view';
import { prepare } from '@/lib/analysis/health/reader';
import type { Baseline } from './baseline';
import { BaselineComparer } from './comparer';

/** One basis for each baseline, because the query cache is keyed by the basis. */
const bases = new WeakMap<Baseline, DriftBasis & { baseline: Baseline }>();

/** The same view, with drift measured from the baseline instead of from declarations. */
export function against(db: ClusterView, baseline: Baseline | undefined): ClusterView {
  if (baseline === undefined) return db;
  const basis = bases.get(baseline) ?? {
    baseline,
    ids: ({ graph }) => [...baseline.graph.ids(), ...graph.ids()],
    compare: (topology, id) => new BaselineComparer(baseline, topology).compare(id),
  };
  bases.set(baseline, basis);
  const view = new ClusterView(db.topology, basis);
  prepare(view);
  return view;
}

export function baselineOf({ variant }: ClusterView): Baseline | undefined {
  return variant && 'baseline' in variant ? (variant.baseline as Baseline) : undefined;
}
