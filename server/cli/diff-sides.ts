// Reads the two environments that `driftmap diff` compares.
import { unwatchedProblem } from '@/lib/analysis/diff/caveats';
import { momentOf, type Side } from '@/lib/analysis/diff/side';
import { snapshotOf, snapshotOfBaseline, type Snapshot, type SnapshotRequest } from '@/lib/analysis/diff/snapshot';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate, unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import { errorMessage } from '@/lib/k8s/text';
import type { Graph } from '@/lib/store/graph';
import { gapAt } from '@/lib/views/timeline/gaps';
import type { Engine } from '@/server/engine/engine';
import { History } from '@/server/history/history';
import { readMoment, type Moment } from '@/server/history/read-moment';
import { forOtherContexts } from '@/server/sources/cluster/connect/overrides';
import { SourceError } from '@/server/sources/source-error';
import { overridesOf } from './kubectl-options';
import { openEngine, readOnce, requireObjects } from './read-once';
import { usingBaselines, type BaselineOptions } from './using-baselines';

/** `graph` supplies the OpenAPI schemas of this side's cluster. */
type ReadSide = { snapshot: Snapshot; graph: Graph };

export class SideSources {
  /** Two namespaces of one source are read together, so that a cluster is listed once and stdin is read once. */
  private readonly present = new Map<string, Promise<{ engine: Engine; db: ClusterView }>>();

  constructor(
    private readonly sides: readonly Side[],
    private readonly options: BaselineOptions,
  ) {}

  async read(side: Side): Promise<ReadSide> {
    const options = this.optionsFor(side);
    const namespaces = side.namespace === undefined ? unique(this.options.namespace ?? []) : [side.namespace];
    const requestTo = ({ source: { info } }: Engine): SnapshotRequest => ({
      source: info.type === 'files' ? (info.location ?? info.name) : info.name,
      namespaces,
    });
    const { baseline: name } = side;
    if (name !== undefined) {
      return usingBaselines(options, async (baselines, engine) => {
        const baseline = await baselines.open(name, engine);
        return { snapshot: snapshotOfBaseline(baseline, EVERYTHING, requestTo(engine)), graph: baseline.graph };
      });
    }
    if (momentOf(side, 0) !== undefined) {
      const engine = await openEngine(options);
      const { db, isWatched } = await readPast(engine, options, side, namespaces.length > 0 ? namespaces : undefined);
      const request = requestTo(engine);
      const problems = isWatched ? [] : [unwatchedProblem(request.source, db.now)];
      return { snapshot: snapshotOf(db, { ...request, at: db.now, problems }), graph: db.topology.graph };
    }
    const { engine, db } = await getOrCreate(this.present, this.sourceKey(side), async () => {
      const opened = await openEngine(options);
      return { engine: opened, db: requireObjects(await readOnce(options, opened)) };
    });
    const problems = db.unreadable.map(({ message }) => message);
    const snapshot = snapshotOf(db, { ...requestTo(engine), problems });
    if (side.namespace !== undefined && snapshot.objects.length + snapshot.owned.length === 0) {
      throw new SourceError({
        message: `No object can be seen in a namespace called ${side.namespace} in ${snapshot.info.source}.`,
        fix: 'Check its name, and what these credentials may list there.',
      });
    }
    return { snapshot, graph: db.topology.graph };
  }

  private sourceKey({ context, from }: Side): string {
    return JSON.stringify([context, from]);
  }

  /** A side's `context=` or `from=` replaces the source of the flags. */
  private optionsFor(side: Side): BaselineOptions {
    const { kubeconfig, serviceAccountDir, config, context, from, demo, complete } = this.options;
    const named = this.sides
      .filter((each) => this.sourceKey(each) === this.sourceKey(side))
      .flatMap(({ namespace }) => namespace ?? this.options.namespace ?? []);
    const { dataDir, historyUrl, digestKeyFile } = this.options;
    const shared = { kubeconfig, serviceAccountDir, config, dataDir, historyUrl, digestKeyFile };
    const namespace = named.includes(CLUSTER_SCOPE) ? [] : unique(named);
    if (side.from !== undefined) return { ...shared, namespace, from: [side.from], complete };
    if (side.context !== undefined)
      return { ...shared, ...forOtherContexts(this.options), namespace, context: side.context };
    return { ...shared, ...overridesOf(this.options), namespace, context, from, demo, complete: from && complete };
  }
}

/** A cluster's past is in the data folder. A recording's is replayed into memory. */
async function readPast(engine: Engine, options: BaselineOptions, side: Side, namespaces?: string[]): Promise<Moment> {
  const { api, info } = engine.source;
  if (info.type === 'files') {
    throw new SourceError({ message: 'Files show one moment.', fix: 'Use at= with a cluster or a recording.' });
  }
  const timeAsked = (): number => momentOf(side, engine.source.now()) ?? engine.source.now();
  const replay = async (): Promise<Moment> => {
    const history = new History(engine);
    try {
      await readOnce(options, engine);
      const at = timeAsked();
      const db = await history.read({ at, scope: EVERYTHING, namespaces });
      return { db, isWatched: gapAt(await history.gaps(at, at, EVERYTHING), at) === undefined };
    } finally {
      await history.close();
    }
  };
  try {
    return await (api ? readMoment(engine, { api, storage: options }, timeAsked(), namespaces) : replay());
  } catch (error) {
    if (error instanceof SourceError) throw error;
    throw new SourceError({ message: `The past of ${info.name} cannot be read. ${errorMessage(error)}` });
  }
}
