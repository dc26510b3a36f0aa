import { Acceptances, type StoredAcceptance } from '@/lib/analysis/acceptances/acceptances';
import { hasEnded } from '@/lib/analysis/acceptances/settings';
import { ControlIndex } from '@/lib/analysis/controllers/index/control-index';
import { Declarations } from '@/lib/analysis/drift/declarations';
import type { GraphReader } from '@/lib/analysis/health/reader';
import { catalogFor } from '@/lib/config/catalog-for';
import type { Config } from '@/lib/config/schema';
import { deepEqual } from '@/lib/k8s/json';
import type { Problem } from '@/lib/k8s/source-event';
import type { Graph } from '@/lib/store/graph';
import type { Redactor } from '@/server/sources/redaction/redactor';

/** Applies `driftmap.yaml` and acceptances to a running engine's graph. */
export class LiveSettings {
  private config: Config;
  private stored: readonly StoredAcceptance[] = [];

  constructor(
    /** `driftmap.yaml` as it was at startup. */
    readonly initial: Config,
    private readonly graph: Graph,
    private readonly reader: GraphReader,
    private readonly redactor: Redactor,
  ) {
    this.config = initial;
    if (initial.accept.length > 0) this.accept();
  }

  /** `driftmap.yaml` as last reloaded. */
  get current(): Config {
    return this.config;
  }

  /** Applies the acceptances that have not expired: those of `driftmap.yaml`, and the stored ones. */
  accept(stored = this.stored): void {
    this.stored = stored;
    const isOn = (each: { until?: string }): boolean => !hasEnded(each, Date.now());
    this.graph.index(Acceptances).replace({ rules: this.config.accept.filter(isOn), stored: stored.filter(isOn) });
  }

  /** Applies an edited `driftmap.yaml`, except `kinds` and `masking`, which the cached objects were built with. */
  reconfigure(config: Config): void {
    const { config: before, graph } = this;
    this.config = config;
    this.accept();
    if (deepEqual(config.drift, before.drift) && config.stalledAfter === before.stalledAfter) return;
    if (graph.index(Declarations).configure(config.drift, before.drift)) graph.index(ControlIndex).reconsider();
    graph.catalog.become(catalogFor({ ...this.initial, stalledAfter: config.stalledAfter }));
    this.reader.reset();
    graph.announce({ type: 'source' });
  }

  /** Shows on every page why the file was not applied. Undefined clears the message. */
  showProblem(problem: Problem | undefined): void {
    const acceptances = this.graph.index(Acceptances);
    if (deepEqual(problem, acceptances.settingsProblem)) return;
    acceptances.settingsProblem = problem && { ...problem, message: this.redactor.message(problem.message) };
    this.graph.announce({ type: 'source' });
  }
}
