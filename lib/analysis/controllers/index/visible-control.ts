import { CLUSTER_SCOPE, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { EVENT } from '@/lib/k8s/kind-keys';
import { compareText } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import type { Report } from '@/lib/store/event-log';
import { BODY, EVENTS, groupOf } from '@/lib/store/inputs';
import type { Topology } from '@/lib/store/topology';
import type { Cohort } from './cohorts';
import { CONTESTED, ControlIndex, LEASES, OPERATORS } from './control-index';
import { DANGLING, type DanglingGroup } from './dangling-owners';
import type { Lease } from './leases';
import type { Rivalry } from './rivals';
import type { WriteRate } from './write-rates';

/** A cohort's kind, owner kind and writers, without its members. */
export type Pattern = Omit<Cohort, 'members'>;
export type SeenCohort = { pattern: Pattern; count: number; places: ReadonlySet<ObjectId>[] };

export function controlOf(topology: Topology): VisibleControl {
  return new VisibleControl(topology);
}

/** The control index, filtered to a viewer's scope and to the given namespaces, if any. */
class VisibleControl {
  private readonly index: ControlIndex;

  constructor(private readonly topology: Topology) {
    this.index = topology.graph.index(ControlIndex);
  }

  /** Undefined for sources that keep no Lease renewals, such as history and recordings. */
  get leaseClock(): number | undefined {
    this.topology.read(LEASES);
    return this.topology.graph.hasHeartbeats ? this.index.leases.clock : undefined;
  }

  isSource(manager: string): boolean {
    return this.index.isSource(manager);
  }

  cohorts(namespaces: readonly string[], includes: (pattern: Pattern) => boolean = () => true): SeenCohort[] {
    this.topology.read(BODY);
    return this.index.cohorts
      .all()
      .filter(includes)
      .flatMap((cohort) => {
        const places: ReadonlySet<ObjectId>[] = [];
        let count = 0;
        for (const [namespace, ids] of cohort.members) {
          if (!this.sees(cohort.kind, namespace, namespaces)) continue;
          places.push(ids);
          count += ids.size;
        }
        return count === 0 ? [] : [{ pattern: cohort, count, places }];
      });
  }

  patternOf(summary: Summary): Pattern | undefined {
    this.topology.read(BODY, groupOf(summary.id), summary.id);
    return this.index.cohorts.of(summary);
  }

  filedUnder(hint: string): Summary[] {
    this.topology.read(OPERATORS);
    return [...this.index.hints.byHint.get(hint)].sort().flatMap((id) => this.topology.get(id) ?? []);
  }

  leases(): Lease[] {
    this.topology.read(LEASES);
    return [...this.index.leases.byId.values()]
      .filter(({ summary }) => this.topology.get(summary.id))
      .sort((a, b) => compareText(a.summary.id, b.summary.id));
  }

  lease(id: ObjectId): Lease | undefined {
    this.topology.read(LEASES);
    return this.topology.get(id) && this.index.leases.byId.get(id);
  }

  rates(namespaces: readonly string[], now: number): WriteRate[] | undefined {
    this.topology.read(BODY);
    return this.index.rates.at(now)?.filter(({ kind, namespace }) => this.sees(kind, namespace, namespaces));
  }

  reports(namespaces: readonly string[]): Report[] {
    this.topology.read(EVENTS);
    return [...this.topology.graph.events.reports.values()].filter(({ namespace }) =>
      this.sees(EVENT, namespace, namespaces),
    );
  }

  /** A group's members may be of kinds that the viewer may not see. */
  danglingOwners(): DanglingGroup[] {
    this.topology.read(DANGLING);
    return [...this.index.danglingOwners.groups.values()].filter(({ owner, namespace }) =>
      this.topology.scope.allows(owner, namespace),
    );
  }

  contested(): { summary: Summary; rivalry?: Rivalry }[] {
    this.topology.read(CONTESTED);
    return [...this.index.contested].flatMap(([id, rivalry]) => {
      const summary = this.topology.get(id);
      return summary ? [{ summary, rivalry }] : [];
    });
  }

  private sees(kind: KindKey, namespace: string | null, namespaces: readonly string[]): boolean {
    return (
      (namespaces.length === 0 || namespaces.includes(namespace ?? CLUSTER_SCOPE)) &&
      this.topology.scope.allows(kind, namespace)
    );
  }
}
