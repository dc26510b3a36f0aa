import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { kindKeyOf, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { deepEqual, isRecord } from '@/lib/k8s/json';
import { NODE } from '@/lib/k8s/kind-keys';
import { Ownership } from '@/lib/k8s/managed-fields';
import type { SourceEvent } from '@/lib/k8s/source-event';
import type { Graph } from '@/lib/store/graph';
import { DECLARED } from '@/lib/store/inputs';
import type { BorrowedWrite, Indexer, Write } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';
import { isAsApplied } from './as-applied';
import { isApplier, isHandEdit, wasReplaced } from './compare/writers';
import { DesiredIndex } from './desired-index';
import { DriftPolicy, type DriftOptions } from './policy';
import type { DriftSettings } from './settings';

/** The cache key for all of `--desired`. */
export const DESIRED = Symbol('desired');

/** Indexes what `--desired` and the objects themselves declare. A viewer's scope is applied later, at query time. */
export class Declarations implements Indexer {
  readonly policy: DriftPolicy;
  readonly desired: DesiredIndex;
  readonly digest: DriftOptions['digest'];
  readonly hash: DriftOptions['hash'];
  /**
   * The objects that carry their own evidence: a last-applied annotation, or hand edits beside an applier. The value is
   * true if the object is known to match its annotation.
   */
  readonly selfDeclared = new Map<ObjectId, boolean>();

  constructor(
    private readonly graph: Graph,
    options?: DriftOptions,
  ) {
    this.digest = options?.digest;
    this.hash = options?.hash;
    this.policy = new DriftPolicy(options);
    this.desired = new DesiredIndex(graph.catalog);
  }

  follow({ id, object }: Pick<Write, 'id' | 'object'>): void {
    if (object && this.carriesEvidence(object)) this.selfDeclared.set(id, isAsApplied(object, this.policy));
    else this.selfDeclared.delete(id);
  }

  /** Applies new settings. True if the set of people's tools changed, and only then are all objects read again. */
  configure(settings: DriftSettings, before: DriftSettings): boolean {
    this.policy.configure(settings);
    if (deepEqual({ ...settings, ignore: [] }, { ...before, ignore: [] })) return false;
    for (const id of this.graph.ids()) this.follow({ id, object: this.graph.body(id) });
    return true;
  }

  borrow({ id }: BorrowedWrite, lender: Declarations): void {
    const isMatched = lender.selfDeclared.get(id);
    if (isMatched !== undefined) this.selfDeclared.set(id, isMatched);
  }

  followOverlay(write: Write): void {
    this.follow(write);
  }

  apply(event: SourceEvent): void {
    if (event.type !== 'desired') return;
    const { graph } = this;
    const { ids, namespaces } = this.desired.apply(event);
    // In these namespaces, it has changed whether objects can be reported as undeclared.
    const runs = namespaces.flatMap((name) =>
      graph.objects.kinds().flatMap((kind) => graph.objects.select(kind, name, [])),
    );
    graph.invalidate(DESIRED);
    graph.announce({ type: 'input', input: DECLARED, ids: [...ids, ...runs.flat().map(({ id }) => id)] });
  }

  private carriesEvidence(object: KubeObject): boolean {
    const { annotations, managedFields } = object.metadata;
    if (isRecord(annotations) && LAST_APPLIED in annotations) return true;
    // This runs for every pod, so check the manager names before allocating anything.
    const byTool = (entry: unknown): boolean =>
      isRecord(entry) && typeof entry.manager === 'string' && this.policy.isPersonsTool(entry.manager);
    return Array.isArray(managedFields) && managedFields.some(byTool) && hasHandEdits(object, this.policy);
  }
}

export function policyOf({ graph }: Topology): DriftPolicy {
  return graph.index(Declarations).policy;
}

/** Nodes are skipped: no manifest declares them, and cordoning or labelling one is routine. */
export function hasHandEdits(object: KubeObject, policy: DriftPolicy): boolean {
  if (kindKeyOf(object.apiVersion, object.kind) === NODE) return false;
  const ownership = Ownership.of(object);
  const { writers, contentWriters } = ownership;
  return (
    (contentWriters.some(isApplier) || wasReplaced(ownership)) && writers.some((writer) => isHandEdit(writer, policy))
  );
}
