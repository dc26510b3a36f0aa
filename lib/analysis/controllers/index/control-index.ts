import { isCustomKind } from '@/lib/analysis/controllers/built-in';
import { Declarations } from '@/lib/analysis/drift/declarations';
import type { KindKey, KubeObject, ObjectId } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { CLUSTER_ROLE_BINDING, CRD, DAEMON_SET, LEASE, ROLE_BINDING } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import type { Graph } from '@/lib/store/graph';
import type { BorrowedWrite, Indexer, Write } from '@/lib/store/plugin';
import { claimsOf, Cohorts, entriesOf, ownerKindOf, type ManagedPart } from './cohorts';
import { DanglingOwners } from './dangling-owners';
import { Leases } from './leases';
import { OperatorHints } from './operator-hints';
import { rivalryAmong, type Rivalry } from './rivals';
import { WriteRates } from './write-rates';

/** The cache key for a custom kind's operators and their workloads. */
export const OPERATORS = Symbol('operators');
export const LEASES = Symbol('leases');
export const CONTESTED = Symbol('contested');

const IDENTIFYING = new Set([CRD, ROLE_BINDING, CLUSTER_ROLE_BINDING]);

/** Indexes each object on arrival, so that queries about controllers never scan or parse objects. */
export class ControlIndex implements Indexer {
  readonly cohorts = new Cohorts();
  readonly hints = new OperatorHints();
  readonly leases = new Leases();
  readonly rates = new WriteRates();
  readonly danglingOwners: DanglingOwners;
  /** The objects with two controlling owners, or with a field that two controllers own. */
  readonly contested = new Map<ObjectId, Rivalry | undefined>();
  private readonly managers = new Set<string>();

  constructor(private readonly graph: Graph) {
    this.danglingOwners = new DanglingOwners(graph);
  }

  isSource(manager: string): boolean {
    return this.graph.index(Declarations).policy.isSource(manager);
  }

  follow({ before, after, object, at: now }: Write): void {
    const summary = after ?? before;
    if (summary === undefined) return;
    const { kindKey } = summary;
    if (kindKey === LEASE && this.leases.follow(summary, object)) this.graph.invalidate(OPERATORS);
    if (before !== after && (this.hints.follow(summary.id, after) || IDENTIFYING.has(kindKey)))
      this.graph.invalidate(OPERATORS);
    this.danglingOwners.follow(before, after, now);
    if (kindKey === LEASE) this.graph.invalidate(LEASES);
    const wasContested = this.contested.delete(summary.id);
    const hasMoved =
      object && summary.applied
        ? this.file(summary, object, before !== undefined, now)
        : before !== undefined && this.cohorts.remove(before);
    if (wasContested || this.contested.has(summary.id)) this.graph.invalidate(CONTESTED);
    if (hasMoved && [kindKey, ownerKindOf(summary), before && ownerKindOf(before)].some(isTelling))
      this.graph.invalidate(OPERATORS);
  }

  /**
   * This index ignores a preview's overlay, but the controller directory reads CRDs and bindings from the graph itself.
   */
  followOverlay(): void {
    this.graph.invalidate(OPERATORS);
  }

  borrow(write: BorrowedWrite, lender: ControlIndex): void {
    const { id, after: summary, at } = write;
    if (summary.kindKey === LEASE) this.leases.follow(summary, write.object);
    this.hints.follow(id, summary);
    this.danglingOwners.follow(undefined, summary, at);
    if (lender.contested.has(id)) this.contested.set(id, lender.contested.get(id));
    const claims = lender.cohorts.of(summary)?.claims;
    if (claims && this.cohorts.put(summary, claims, false))
      for (const { manager } of claims) this.managers.add(manager);
  }

  /** Call after the settings have changed which managers are people's tools. The caller invalidates every query. */
  reconsider(): void {
    for (const { claims, members } of this.cohorts.all().filter((cohort) => sharesSpec(cohort.claims))) {
      for (const id of [...members.values()].flatMap((ids) => [...ids])) {
        const [summary, object] = [this.graph.get(id), this.graph.body(id)];
        this.contested.delete(id);
        if (summary && object) this.noteContest(summary, entriesOf(object), claims);
      }
    }
  }

  private file(summary: Summary, object: KubeObject, isKnown: boolean, now: number): boolean {
    const { kindKey, namespace } = summary;
    const entries = entriesOf(object);
    const claims = entries.flatMap(claimsOf);
    // A Lease renewal is not counted as a write, but it proves that the watch is delivering writes.
    if (this.graph.coverage.isSynced(kindKey, namespace))
      this.rates.notice(summary, kindKey === LEASE ? [] : entries, now);

    this.noteContest(summary, entries, claims);
    const hasMoved = this.cohorts.put(summary, claims, isKnown);
    for (const { manager } of hasMoved ? claims : []) {
      if (!this.managers.has(manager)) this.graph.invalidate(OPERATORS);
      this.managers.add(manager);
    }
    return hasMoved;
  }

  private noteContest({ id, owners }: Summary, entries: readonly JsonObject[], claims: readonly ManagedPart[]): void {
    if (owners.length > 1 && owners.filter(({ controller }) => controller).length > 1)
      this.contested.set(id, undefined);
    else if (sharesSpec(claims)) {
      const rivalry = rivalryAmong(
        entries.filter(({ manager }) => typeof manager === 'string' && !this.isSource(manager)),
      );
      if (rivalry) this.contested.set(id, rivalry);
    }
  }
}

function sharesSpec(claims: readonly ManagedPart[]): boolean {
  return claims.filter(({ part }) => part === 'spec').length > 1;
}

/** A DaemonSet that is not visible is inferred from its pods. */
function isTelling(kind: KindKey | undefined): boolean {
  return kind === DAEMON_SET || isCustomKind(kind);
}
