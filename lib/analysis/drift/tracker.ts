import type { HelmRecord } from '@/lib/analysis/releases/helm-index';
import { nameWithKind, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { HPA } from '@/lib/k8s/kind-keys';
import { EVERY_KIND, type Problem } from '@/lib/k8s/source-event';
import type { Finding } from '@/lib/k8s/wire';
import type { Graph, GraphChange } from '@/lib/store/graph';
import { problemsFor } from '@/lib/store/problems';
import type { Topology } from '@/lib/store/topology';
import { scaledBy } from './autoscalers';
import { DriftComparer, whyIncomparable, type DriftResult } from './comparer';
import { driftFindings } from './findings';
import { Tallies } from './tallies';
import { unseenProblems } from './unseen';

export type DriftReading = Omit<DriftTracker, 'notice' | 'advanceTo'>;

const ONLY_TRANSIENT: Problem = {
  message:
    'Nothing was compared with --desired, since it declares only hooks and Jobs that are gone once they have run.',
};

/** Keeps drift current for one scope. A change marks the objects that it bears on; they are compared at the next read. */
export class DriftTracker {
  /** The objects that have a finding. */
  readonly notable = new Set<ObjectId>();
  readonly tallies = new Tallies();
  /** The declared objects that are not there, of which some cannot be seen and some are given a moment. */
  private readonly absent = new Set<ObjectId>();
  private readonly differing = new Set<ObjectId>();
  private readonly failed = new Set<ObjectId>();
  /** The objects of `--desired` that run once, and have gone. */
  private readonly finished = new Set<ObjectId>();
  /** The objects whose restore rests on the other objects of `--desired`, and whether one of those came or went. */
  private readonly readingOthers = new Set<ObjectId>();
  private isDesiredDirty = false;
  private readonly deadlines = new Map<ObjectId, number>();
  private readonly examiner: DriftComparer;
  private readonly dirty: Set<ObjectId>;
  private readonly dirtyKinds = new Set<KindKey>();
  private readonly dirtyNamespaces: Set<string>;
  private readonly coverageChanged = new Set<KindKey>();
  private now = -Infinity;

  constructor(
    private readonly graph: Graph,
    private readonly topology: Topology,
  ) {
    this.examiner = new DriftComparer(graph, topology);
    this.dirty = new Set(graph.declarations.ids());
    this.dirtyNamespaces = new Set(graph.declarations.desired.namespaces());
  }

  get nextDeadline(): number {
    return [...this.deadlines.values()].reduce((a, b) => Math.min(a, b), Infinity);
  }

  findingsOf(id: ObjectId): readonly Finding[] {
    return this.tallies.get(id)?.findings ?? [];
  }

  examination(id: ObjectId): DriftResult | undefined {
    const tally = this.tallies.get(id);
    return tally && (tally.examination ?? this.examiner.examine(id, this.now));
  }

  /** The current revision of every release, or of one, whose record the viewer may see. */
  releases(named?: { namespace: string; release: string }): HelmRecord[] {
    const { helm } = this.graph.declarations;
    const records = named ? [helm.find(named.namespace, named.release) ?? []].flat() : helm.current();
    return records.filter(({ id }) => this.topology.get(id));
  }

  /** What keeps `--desired` from being checked in full. */
  problems(): Problem[] {
    const { problems } = this.graph.declarations.desired;
    if (problems === undefined) return [];
    const unseen = [...this.absent].filter(
      (id) => this.tallies.get(id)?.isUnseen && this.tallies.get(id)?.type === 'file',
    );
    const failed = [...this.failed].filter((id) => this.graph.declarations.desired.has(id));
    return [
      ...problemsFor(this.topology, problems),
      ...(this.finished.size > 0 && this.finished.size === this.tallies.sums(null).file ? [ONLY_TRANSIENT] : []),
      ...failed.sort().map((id) => ({ message: `The declared ${nameWithKind(id)} could not be compared.` })),
      ...(this.graph.connection.status === 'connecting' ? [] : unseenProblems(unseen, this.topology)),
    ];
  }

  notice(change: GraphChange): void {
    if (change.type === 'coverage') this.coverageChanged.add(change.kind);
    else if (change.type === 'audit') this.mark(change.ids.filter((id) => this.notable.has(id)));
    else if (change.type === 'schema') for (const kind of change.kinds) this.dirtyKinds.add(kind);
    else if (change.type === 'declared') {
      this.mark(change.ids);
      this.isDesiredDirty = true;
      for (const namespace of change.namespaces) this.dirtyNamespaces.add(namespace);
    } else if (change.type === 'object') {
      const { id, before, after } = change;
      if (after?.owners.length === 0 || this.tallies.has(id) || this.graph.declarations.concern(id)) this.dirty.add(id);
      if (!(before && after) && this.graph.declarations.desired.has(id)) this.isDesiredDirty = true;
      if (before === after) return;
      for (const summary of [before, after]) if (summary) this.mark(scaledBy(summary));
      // A cluster-scoped object shows where its declaration is at home.
      if ((before ?? after)?.namespace === null && !(before && after))
        this.mark(this.graph.declarations.candidateIdsWith(id));
    }
  }

  /** False when it stopped early because `mustStop` said so. */
  advanceTo(now: number, mustStop?: () => boolean): boolean {
    if (now < this.now) this.mark(this.absent);
    this.now = now;
    for (const [id, deadline] of this.deadlines) if (deadline <= now) this.dirty.add(id);
    this.markInBulk();
    for (const id of this.dirty) {
      if (mustStop?.()) return false;
      this.dirty.delete(id);
      this.update(id);
    }
    return true;
  }

  /** Done at a read rather than for each event, since a first sync brings hundreds of them. */
  private markInBulk(): void {
    const { coverageChanged, dirtyKinds, dirtyNamespaces, topology } = this;
    if (this.isDesiredDirty) this.mark(this.readingOthers);
    this.isDesiredDirty = false;
    for (const namespace of dirtyNamespaces) this.mark(topology.everythingIn(namespace).map(({ id }) => id));
    if (coverageChanged.size + dirtyKinds.size > 0) {
      const isEverywhere = coverageChanged.has(EVERY_KIND);
      for (const id of dirtyKinds.size > 0 ? this.graph.declarations.ids() : this.boundByCoverage()) {
        const kind = id.slice(0, id.indexOf('/', id.indexOf('/') + 1));
        if (dirtyKinds.has(kind) || isEverywhere || coverageChanged.has(kind)) this.dirty.add(id);
        else if (coverageChanged.has(HPA) && topology.definition(kind).role === 'workload') this.dirty.add(id);
      }
    }
    for (const set of [coverageChanged, dirtyKinds, dirtyNamespaces]) set.clear();
  }

  /** An object that equals its own annotation does so whatever else can be seen. */
  private boundByCoverage(): ObjectId[] {
    const { desired, helm } = this.graph.declarations;
    return [...this.differing, ...desired.ids(), ...helm.ids()];
  }

  private mark(ids: Iterable<ObjectId>): void {
    for (const id of ids) this.dirty.add(id);
  }

  private update(id: ObjectId): void {
    for (const index of [
      this.tallies,
      this.absent,
      this.differing,
      this.failed,
      this.finished,
      this.readingOthers,
      this.deadlines,
      this.notable,
    ])
      index.delete(id);
    const examination = this.examiner.examine(id, this.now);
    if (examination === undefined) return;
    const { declaration, fields, ignored, isUnseen = false, wakeAt } = examination;
    this.tallies.set(id, {
      type: declaration.type,
      isUnseen,
      incomparable: whyIncomparable(this.graph.declarations.policy, id, examination),
      findings: driftFindings(id, examination),
      ignored: ignored.length,
      examination: fields.length + ignored.length > 0 ? examination : undefined,
    });
    if (fields.length > 0) this.notable.add(id);
    if (fields.length + ignored.length + examination.shown.length > 0) this.differing.add(id);
    if (examination.failure !== undefined) this.failed.add(id);
    if (examination.hasRun && declaration.type === 'file') this.finished.add(id);
    if (examination.readsOthers) this.readingOthers.add(id);
    if (!this.topology.get(id)) this.absent.add(id);
    if (wakeAt !== undefined) this.deadlines.set(id, wakeAt);
  }
}
