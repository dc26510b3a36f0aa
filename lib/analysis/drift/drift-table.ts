import { AUDIT } from '@/lib/analysis/audit/attribution';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { NO_FINDINGS } from '@/lib/analysis/health/evaluate';
import { getOrCreate } from '@/lib/k8s/collections';
import { isOfKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import type { DependencyGraph } from '@/lib/query/dependency-graph';
import { EagerTable } from '@/lib/query/eager-table';
import { BODY, DECLARED, groupOf, SCHEMAS, SUMMARY } from '@/lib/store/inputs';
import type { GraphChange } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';
import { DriftComparer, whyIncomparable } from './comparer';
import { Declarations, policyOf } from './declarations';
import { driftFindings } from './findings';
import { declaredIds } from './providers';
import type { DeclarationSource, DriftResult } from './types';

/** What live objects are compared with: their declarations, or a baseline. The `db`'s variant selects which. */
export type DriftBasis = {
  /** Every object that may have drifted from this basis. */
  ids(topology: Topology): Iterable<ObjectId>;
  compare(topology: Topology, id: ObjectId): DriftResult | undefined;
  /** A shortcut for an object that is known to match. */
  matchedSource?(topology: Topology, id: ObjectId): DeclarationSource['type'] | undefined;
};

/** The cached outcome for one object. The full result is kept only if there is something to report. */
type Compared = Pick<DriftResult, 'isUnseen' | 'hasRun'> & {
  type: DeclarationSource['type'];
  /** Why the object, or one of its fields, could not be compared. */
  incomparable?: string;
  findings: readonly Finding[];
  result?: DriftResult;
};

/** Counts of compared objects by declaration type, and of Helm release members that could not be seen. */
type Sums = Record<DeclarationSource['type'] | 'unseenInReleases', number>;

const COMPARED = Symbol('compared');
const REPORTED = Symbol('reported');

const DECLARATIONS: DriftBasis = {
  ids(topology) {
    const namespaces = topology.graph.index(Declarations).desired.namespaces();
    return [
      ...declaredIds(topology.graph),
      ...namespaces.flatMap((name) => topology.everythingIn(name).map(({ id }) => id)),
    ];
  },
  compare: (topology, id) => new DriftComparer(topology).compare(id),
  matchedSource: (topology, id) => new DriftComparer(topology).matchedSource(id),
};

const create = (dependencies: DependencyGraph, basis?: object): DriftTable =>
  new DriftTable(dependencies, (basis as DriftBasis | undefined) ?? DECLARATIONS);

export function driftOf({ cache, variant }: ClusterView): DriftTable {
  return cache.table(create, variant && 'compare' in variant ? variant : undefined);
}

/** The drift of every object in one scope, with totals. */
export class DriftTable extends EagerTable<ClusterView, Compared, GraphChange> {
  readonly ownInputs = new Set([SUMMARY, BODY, DECLARED, AUDIT]);
  private readonly sumsByNamespace = new Map<string | null, Sums>();
  private readonly total = noSums();
  private readonly reportedIds = new Set<ObjectId>();

  constructor(
    dependencies: DependencyGraph,
    private readonly basis: DriftBasis,
  ) {
    super(dependencies);
  }

  get(id: ObjectId): Compared | undefined {
    this.graph.read(COMPARED, groupOf(id), id);
    return this.values.get(id);
  }

  all(): [ObjectId, Compared][] {
    this.graph.read(COMPARED);
    return [...this.values];
  }

  /** The few objects that have drift, an ignored difference, or a reason why they were not compared. */
  reported(): [ObjectId, Compared][] {
    this.graph.read(REPORTED);
    return [...this.reportedIds].sort().map((id) => [id, this.values.get(id) as Compared]);
  }

  /** A null namespace means the whole cluster. */
  sums(namespace: string | null): Sums {
    this.graph.read(COMPARED, namespace ?? undefined);
    return { ...(namespace === null ? this.total : (this.sumsByNamespace.get(namespace) ?? noSums())) };
  }

  resultOf({ topology }: ClusterView, id: ObjectId): DriftResult | undefined {
    const compared = this.get(id);
    if (compared === undefined || compared.result) return compared?.result;
    topology.read(SCHEMAS);
    topology.read(DECLARED, groupOf(id), id);
    return this.basis.compare(topology, id);
  }

  /** Waits for the schemas, which arrive after the initial list. Otherwise every object would be compared twice. */
  override drain(db: ClusterView, mustStop?: () => boolean): boolean {
    return db.topology.graph.isFilling || super.drain(db, mustStop);
  }

  notice(change: GraphChange): void {
    if (change.type === 'object') this.mark([change.id]);
    else if (change.type === 'input' && this.ownInputs.has(change.input)) this.mark(change.ids);
    // A baseline uses the schemas of two graphs. Schema changes are rare, so everything is compared again.
    else if (change.type === 'schema' && this.basis !== DECLARATIONS) this.markAll();
    else if (change.type === 'schema') {
      this.mark([...this.values.keys()].filter((id) => change.kinds.some((kind) => isOfKind(id, kind))));
    }
  }

  protected keys({ topology }: ClusterView): Iterable<ObjectId> {
    return this.basis.ids(topology);
  }

  protected compute({ topology }: ClusterView, id: ObjectId): Compared | undefined {
    const type = this.basis.matchedSource?.(topology, id);
    if (type) return getOrCreate(MATCHED, type, () => ({ type, findings: NO_FINDINGS }));
    const result = this.basis.compare(topology, id);
    if (result === undefined) return undefined;
    const { declaration, fields, ignored, isUnseen, hasRun } = result;
    const incomparable = whyIncomparable(policyOf(topology), id, result);
    const isKept = fields.length + ignored.length > 0 || incomparable !== undefined;
    const findings = fields.length > 0 ? driftFindings(id, result) : NO_FINDINGS;
    return { type: declaration.type, isUnseen, hasRun, incomparable, findings, result: isKept ? result : undefined };
  }

  protected onChange(id: ObjectId, before: Compared | undefined, after: Compared | undefined): void {
    const { namespace } = parseId(id);
    const sums = getOrCreate(this.sumsByNamespace, namespace, noSums);
    for (const [sum, step] of [[before && sumFor(before), -1] as const, [after && sumFor(after), 1] as const]) {
      if (sum) for (const each of [sums, this.total]) each[sum] += step;
    }
    if (!Object.values(sums).some(Boolean)) this.sumsByNamespace.delete(namespace);
    this.graph.invalidate(COMPARED, groupOf(id), id);
    const isReported = (after?.result ?? after?.isUnseen ?? after?.hasRun) !== undefined;
    if (isReported) this.reportedIds.add(id);
    if (isReported || this.reportedIds.delete(id)) this.graph.invalidate(REPORTED);
  }
}

/** One value for all the objects that match a type of declaration. */
const MATCHED = new Map<DeclarationSource['type'], Compared>();

function noSums(): Sums {
  return { file: 0, helm: 0, 'last-applied': 0, baseline: 0, none: 0, unseenInReleases: 0 };
}

function sumFor({ type, isUnseen, result }: Compared): keyof Sums | undefined {
  if (isUnseen) return type === 'helm' ? 'unseenInReleases' : undefined;
  if (type !== 'none') return type;
  const differences = [...(result?.fields ?? []), ...(result?.ignored ?? [])];
  return differences.some(({ change }) => change === 'edited') ? type : undefined;
}
