import { getOrCreate } from '@/lib/k8s/collections';
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import type { Selector } from '@/lib/k8s/selector';
import type { Summary } from '@/lib/kinds/definition';
import { ANY } from '@/lib/query/inputs';
import { WIRING } from './inputs';
import type { Labelled } from './object-index';
import { Topology } from './topology';
import { wiringOf } from './wiring';

/**
 * A Topology whose summaries omit status-derived fields. A query that reads through it is not invalidated by status
 * updates, and cannot depend on status by mistake. Create one for each computation.
 */
export class WiringTopology extends Topology {
  private readonly wirings = new Map<Summary, Summary>();

  override get(id: ObjectId): Summary | undefined {
    const summary = super.get(id);
    return summary && this.project(summary);
  }

  protected override readSummary(group: string, id: ObjectId): void {
    this.read(WIRING, group, id);
  }

  protected override readList(_: KindKey, namespace: string | null): void {
    this.read(WIRING, namespace ?? ANY);
  }

  protected override select(
    kind: KindKey,
    namespace: string | null,
    selector: Selector,
    labelled?: Labelled,
  ): Summary[][] {
    return super.select(kind, namespace, selector, labelled).map((run) => run.map((summary) => this.project(summary)));
  }

  private project(summary: Summary): Summary {
    return getOrCreate(this.wirings, summary, () => wiringOf(summary));
  }
}
