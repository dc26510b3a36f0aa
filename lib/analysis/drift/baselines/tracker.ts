import { scaledBy } from '@/lib/analysis/drift/autoscalers';
import { whyIncomparable, type DriftResult } from '@/lib/analysis/drift/comparer';
import { driftFindings } from '@/lib/analysis/drift/findings';
import { Tallies } from '@/lib/analysis/drift/tallies';
import type { DriftReading } from '@/lib/analysis/drift/tracker';
import type { HelmRecord } from '@/lib/analysis/releases/helm-index';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Problem } from '@/lib/k8s/source-event';
import type { Finding } from '@/lib/k8s/wire';
import type { Graph, GraphChange } from '@/lib/store/graph';
import type { Topology } from '@/lib/store/topology';
import type { Baseline } from './baseline';
import { BaselineComparer } from './comparer';

/** Keeps drift from one baseline current for one scope, in place of drift from declarations. */
export class BaselineTracker implements DriftReading {
  readonly notable = new Set<ObjectId>();
  readonly tallies = new Tallies();
  readonly nextDeadline = Infinity;
  private readonly examiner: BaselineComparer;
  private readonly dirty = new Set<ObjectId>();
  private isAllDirty = true;

  constructor(
    readonly baseline: Baseline,
    private readonly graph: Graph,
    topology: Topology,
    private readonly declared: DriftReading,
  ) {
    this.examiner = new BaselineComparer(baseline, graph, topology);
  }

  findingsOf(id: ObjectId): readonly Finding[] {
    return this.tallies.get(id)?.findings ?? [];
  }

  examination(id: ObjectId): DriftResult | undefined {
    return this.tallies.get(id)?.examination;
  }

  releases(named?: { namespace: string; release: string }): HelmRecord[] {
    return this.declared.releases(named);
  }

  /** What could not be compared depends on the namespaces asked about, so `baselineSummary` tells it. */
  problems(): Problem[] {
    return [];
  }

  notice(change: GraphChange): void {
    if (change.type === 'coverage' || change.type === 'schema') this.isAllDirty = true;
    if (change.type === 'audit') for (const id of change.ids) if (this.notable.has(id)) this.dirty.add(id);
    if (change.type !== 'object') return;
    const { id, before, after } = change;
    if (after?.owners.length === 0 || this.tallies.has(id)) this.dirty.add(id);
    else if (!after && !this.baseline.get(id)) this.dirty.delete(id);
    for (const summary of [before, after])
      for (const scaled of summary ? scaledBy(summary) : []) this.dirty.add(scaled);
  }

  catchUp(): void {
    const all = this.isAllDirty ? [...this.baseline.graph.ids(), ...this.graph.ids()] : [];
    for (const id of new Set([...this.dirty, ...all])) this.update(id);
    this.dirty.clear();
    this.isAllDirty = false;
  }

  private update(id: ObjectId): void {
    this.tallies.delete(id);
    this.notable.delete(id);
    const examination = this.examiner.examine(id);
    if (examination === undefined) return;
    const { declaration, ignored, isUnseen = false } = examination;
    const findings = driftFindings(id, examination);
    const incomparable = whyIncomparable(this.graph.declarations.policy, id, examination);
    this.tallies.set(id, {
      type: declaration.type,
      isUnseen,
      incomparable,
      findings,
      ignored: ignored.length,
      examination,
    });
    if (findings.length > 0) this.notable.add(id);
  }
}
