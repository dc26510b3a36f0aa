import { getOrCreate, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { apiGroupOf, parseId, splitKindKey, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { CRD, NODE } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import type { Graph } from '@/lib/store/graph';
import type { GraphChange } from '@/lib/store/plugin';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import type { LiveCluster } from './repository/session';

/** Answers a render's questions from the graph, and notices when an answer may have changed. */
export class GraphCluster {
  hasChanged = false;
  /** What was read in this pass. It also keeps the answers steady while the pass waits for a program. */
  private readonly objects = new Map<ObjectId, KubeObject | undefined>();
  private readonly kinds = new Set<KindKey>();
  private served?: ReturnType<LiveCluster['capabilities']>;
  private version?: string;

  readonly cluster: LiveCluster;

  constructor(
    private readonly graph: Graph,
    private readonly api?: ClusterClient,
  ) {
    graph.subscribe((change) => this.notice(change));
    const live = (id: ObjectId): KubeObject | undefined => getOrCreate(this.objects, id, () => graph.body(id));
    this.cluster = {
      server: api?.target.server,
      live,
      list: (kind, labels = {}) => {
        this.kinds.add(kind);
        const isWanted = (summary: Summary): boolean =>
          Object.entries(labels).every(([key, value]) => summary.labels[key] === value);
        return this.all(kind).flatMap((summary) => (isWanted(summary) ? (live(summary.id) ?? []) : []));
      },
      isMissing: (id) => live(id) === undefined && graph.coverage.isSynced(parseId(id).kindKey, parseId(id).namespace),
      isRefused: (kind) => graph.coverage.all().some((entry) => entry.kind === kind && entry.status !== 'synced'),
      isNamespaced: (kind) => this.isNamespaced(kind),
      capabilities: () => (this.served ??= this.capabilities()),
    };
  }

  /** Charts choose API versions by it. Without it, a Node's version is taken. */
  async fetchVersion(signal: AbortSignal): Promise<void> {
    const answer = await this.api?.json('/version', { signal }).catch(() => undefined);
    this.version = new Field(answer).get('gitVersion').string;
  }

  beginPass(): void {
    this.hasChanged = false;
    this.objects.clear();
    this.kinds.clear();
    this.served = undefined;
  }

  private notice(change: GraphChange): void {
    if (change.type === 'coverage') this.hasChanged = true;
    if (change.type !== 'object') return;
    const kind = (change.after ?? change.before)?.kindKey ?? '';
    if (this.objects.has(change.id) || this.kinds.has(kind)) this.hasChanged = true;
  }

  private all(kind: KindKey): Summary[] {
    return this.graph.objects.select(kind, null, []).flat();
  }

  private first(kind: KindKey): Summary | undefined {
    return this.graph.objects.select(kind, null, [])[0]?.[0];
  }

  private isNamespaced(kind: KindKey): boolean | undefined {
    const { coverage, catalog } = this.graph;
    const described = coverage.resourceOf(kind)?.namespaced ?? catalog.find(kind)?.namespaced;
    if (described !== undefined) return described;
    const example = this.first(kind);
    return example && example.namespace !== null;
  }

  /** By discovery. A dump has none, so there the objects and the CRDs in it tell. */
  private capabilities(): ReturnType<LiveCluster['capabilities']> {
    const { graph } = this;
    const discovered = graph.coverage
      .all()
      .flatMap(({ kind, resource }) =>
        resource ? [[[apiGroupOf(kind), resource.version].filter(Boolean).join('/'), splitKindKey(kind).kind]] : [],
      );
    const shown = (discovered.length > 0 ? [] : graph.objects.kinds()).flatMap((kind) => {
      const object = graph.body(this.first(kind)?.id ?? '');
      return object ? [[object.apiVersion, object.kind]] : [];
    });
    const defined = (discovered.length > 0 ? [] : this.all(CRD)).flatMap(({ id }) => {
      const spec = new Field(graph.body(id)).get('spec');
      const [group = '', kind = ''] = [spec.get('group').string, spec.get('names', 'kind').string];
      return spec
        .get('versions')
        .items()
        .map((version) => [`${group}/${version.get('name').string ?? ''}`, kind]);
    });
    const node = new Field(graph.body(this.first(NODE)?.id ?? '')).get('status', 'nodeInfo', 'kubeletVersion').string;
    return {
      kubeVersion: /^v?\d+\.\d+\.\d+/.exec(this.version ?? node ?? '')?.[0],
      apiVersions: unique(
        [...discovered, ...shown, ...defined].flatMap(([version = '', kind = '']) => [version, `${version}/${kind}`]),
      ).sort(),
    };
  }
}
