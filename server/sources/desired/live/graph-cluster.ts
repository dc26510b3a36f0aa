import { getOrCreate, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import {
  apiGroupOf,
  idOf,
  parseId,
  splitKindKey,
  type KindKey,
  type KubeObject,
  type ObjectId,
} from '@/lib/k8s/identity';
import { CRD, NODE } from '@/lib/k8s/kind-keys';
import { holdsDigest } from '@/lib/k8s/redaction';
import type { Labels } from '@/lib/k8s/selector';
import type { Summary } from '@/lib/kinds/definition';
import type { Graph } from '@/lib/store/graph';
import type { GraphChange } from '@/lib/store/plugin';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import type { LiveCluster } from '@/server/sources/desired/repository/session';
import type { ObjectReader } from './object-reader';
import type { OutsideReleases } from './outside-releases';

/** Answers a render's questions from the graph, and notices when an answer may have changed. */
export class GraphCluster {
  private hasGraphChanged = false;
  private outsideRevision = 0;
  /** The objects read in this pass. Caching them keeps the answers consistent while the pass waits for a program. */
  private readonly objects = new Map<ObjectId, KubeObject | undefined>();
  private readonly kinds = new Set<KindKey>();
  private readonly secrets = new Map<ObjectId, ReturnType<LiveCluster['readSecret']>>();
  private served?: ReturnType<LiveCluster['capabilities']>;
  private version?: string;

  readonly cluster: LiveCluster;

  constructor(
    private readonly graph: Graph,
    private readonly api: ClusterClient | undefined,
    reader: ObjectReader,
    private readonly outside: OutsideReleases,
  ) {
    graph.subscribe((change) => this.notice(change));
    const live = (id: ObjectId): KubeObject | undefined =>
      getOrCreate(this.objects, id, () => graph.body(id) ?? outside.get(id));
    this.cluster = {
      server: api?.target.server,
      live,
      list: (kind, labels = {}) => {
        this.kinds.add(kind);
        const isWanted = (has: Labels): boolean => Object.entries(labels).every(([key, value]) => has[key] === value);
        return [
          ...this.all(kind).flatMap((summary) => (isWanted(summary.labels) ? (live(summary.id) ?? []) : [])),
          ...outside
            .list(kind)
            .filter(
              (object) => !graph.get(idOf(object)) && isWanted(new Field(object.metadata).get('labels').stringMap),
            ),
        ];
      },
      isMissing: (id) =>
        live(id) === undefined &&
        (outside.isMissing(id) || graph.coverage.isSynced(parseId(id).kindKey, parseId(id).namespace)),
      readSecret: (id) => getOrCreate(this.secrets, id, () => reader.get(id).then(valuesOf, () => undefined)),
      isRefused: (kind) => graph.coverage.all().some((entry) => entry.kind === kind && entry.status !== 'synced'),
      isNamespaced: (kind) => this.isNamespaced(kind),
      capabilities: () => (this.served ??= this.capabilities()),
    };
  }

  get hasChanged(): boolean {
    return this.hasGraphChanged || this.outsideRevision !== this.outside.revision;
  }

  /** Charts choose API versions by the Kubernetes version. If it cannot be fetched, a Node's version is used. */
  async fetchVersion(signal: AbortSignal): Promise<void> {
    const answer = await this.api?.json('/version', { signal }).catch(() => undefined);
    this.version = new Field(answer).get('gitVersion').string;
  }

  beginPass(): void {
    this.hasGraphChanged = false;
    this.outsideRevision = this.outside.revision;
    this.objects.clear();
    this.kinds.clear();
    this.served = undefined;
  }

  endPass(): void {
    this.secrets.clear();
  }

  private notice(change: GraphChange): void {
    if (change.type === 'coverage') this.hasGraphChanged = true;
    if (change.type !== 'object') return;
    const kind = (change.after ?? change.before)?.kindKey ?? '';
    if (this.objects.has(change.id) || this.kinds.has(kind)) this.hasGraphChanged = true;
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

  /** From API discovery. For a dump, which has none, they are inferred from its objects and CRDs. */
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

/** Undefined for a Secret of a recording, which has only digests. */
function valuesOf(secret: KubeObject | undefined): Record<string, string> | undefined {
  if (secret === undefined || holdsDigest([secret.data ?? null, secret.stringData ?? null])) return undefined;
  const encoded = Object.entries(new Field(secret.data).stringMap);
  const decoded = encoded.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()] as const);
  return { ...Object.fromEntries(decoded), ...new Field(secret.stringData).stringMap };
}
