import { CLUSTER_SCOPE, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { EVENT } from '@/lib/k8s/kind-keys';
import type { Scope } from '@/lib/k8s/scope';
import { compareText } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import type { Report } from '@/lib/store/event-log';
import type { Graph } from '@/lib/store/graph';
import type { Cohort } from './cohorts';
import type { DanglingGroup } from './dangling-owners';
import type { Lease } from './leases';
import type { Rivalry } from './rivals';
import type { WriteRate } from './write-rates';

/** What objects of a cohort have in common. */
export type Pattern = Omit<Cohort, 'members'>;
export type SeenCohort = { pattern: Pattern; count: number; places: ReadonlySet<ObjectId>[] };

/** The control index as one scope sees it. Where namespaces are given, only those count. */
export class ControlReading {
  constructor(
    private readonly graph: Graph,
    private readonly scope: Scope,
  ) {}

  get revision(): number {
    return this.graph.control.revision;
  }

  /** Undefined where renewals are not kept. */
  get leaseClock(): number | undefined {
    return this.graph.hasHeartbeats ? this.graph.control.leases.clock : undefined;
  }

  isSource(manager: string): boolean {
    return this.graph.control.isSource(manager);
  }

  cohorts(namespaces: readonly string[], includes: (pattern: Pattern) => boolean = () => true): SeenCohort[] {
    return this.graph.control.cohorts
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
    return this.graph.control.cohorts.of(summary);
  }

  filedUnder(hint: string): Summary[] {
    return [...this.graph.control.hints.byHint.get(hint)].sort().flatMap((id) => this.visible(id) ?? []);
  }

  leases(): Lease[] {
    return [...this.graph.control.leases.byId.values()]
      .filter(({ summary }) => this.visible(summary.id))
      .sort((a, b) => compareText(a.summary.id, b.summary.id));
  }

  lease(id: ObjectId): Lease | undefined {
    return this.visible(id) && this.graph.control.leases.byId.get(id);
  }

  rates(namespaces: readonly string[], now: number): WriteRate[] | undefined {
    return this.graph.control.rates.at(now)?.filter(({ kind, namespace }) => this.sees(kind, namespace, namespaces));
  }

  reports(namespaces: readonly string[]): Report[] {
    return [...this.graph.events.reports.values()].filter(({ namespace }) => this.sees(EVENT, namespace, namespaces));
  }

  /** Its members may be of kinds that the viewer cannot see. */
  danglingOwners(): DanglingGroup[] {
    return [...this.graph.control.danglingOwners.groups.values()].filter(({ owner, namespace }) =>
      this.scope.allows(owner, namespace),
    );
  }

  contested(): { summary: Summary; rivalry?: Rivalry }[] {
    return [...this.graph.control.contested].flatMap(([id, rivalry]) => {
      const summary = this.visible(id);
      return summary ? [{ summary, rivalry }] : [];
    });
  }

  private sees(kind: KindKey, namespace: string | null, namespaces: readonly string[]): boolean {
    return (
      (namespaces.length === 0 || namespaces.includes(namespace ?? CLUSTER_SCOPE)) && this.scope.allows(kind, namespace)
    );
  }

  private visible(id: ObjectId): Summary | undefined {
    const summary = this.graph.get(id);
    return summary && this.scope.allows(summary.kindKey, summary.namespace) ? summary : undefined;
  }
}
