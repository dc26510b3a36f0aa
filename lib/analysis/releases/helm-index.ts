import { MultiMap } from '@/lib/k8s/collections';
import { DECODED_RELEASE, type HelmRevision } from '@/lib/k8s/declaration';
import { parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { compareText } from '@/lib/k8s/text';
import type { Graph } from '@/lib/store/graph';
import { DECLARED } from '@/lib/store/inputs';
import type { Indexer, Write } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';
import { candidateIdsOf } from './candidate-ids';

export type HelmRecord = Omit<HelmRevision, 'objects'> & {
  /** The Secret or ConfigMap that holds it. */
  id: ObjectId;
  namespace: string;
  /** When it arrived, unless that was in a first list. */
  watchedAt?: number;
  /** By each id that it may have. They are kept as text, which is a third of the size. */
  manifests: Map<ObjectId, { candidateIds: ObjectId[]; text: string }>;
};

const RELEASES = Symbol('releases');

/** The current revision of every release, or of one, whose record the viewer may see. */
export function helmReleases(topology: Topology, named?: { namespace: string; release: string }): HelmRecord[] {
  const helm = topology.graph.index(HelmIndex);
  topology.read(RELEASES);
  const records = named ? [helm.find(named.namespace, named.release) ?? []].flat() : helm.current();
  return records.filter(({ id }) => topology.allows(id));
}

/** The revisions of Helm releases that are not superseded. */
export class HelmIndex implements Indexer {
  private readonly records = new Map<ObjectId, HelmRecord>();
  private readonly byRelease = new MultiMap<string, HelmRecord>();
  private readonly byMember = new MultiMap<ObjectId, HelmRecord>();

  constructor(private readonly graph: Graph) {}

  follow({ id, object, at, isWatched }: Write): void {
    const decoded = object?.[DECODED_RELEASE];
    if (decoded === undefined && !this.records.has(id)) return;
    const ids = [...this.remove(id), ...(decoded ? this.add(id, decoded, isWatched ? at : undefined) : [])];
    this.graph.invalidate(RELEASES);
    this.graph.announce({ type: 'input', input: DECLARED, ids });
  }

  has(id: ObjectId): boolean {
    return this.byMember.has(id);
  }

  ids(): ObjectId[] {
    return [...this.records.values()].flatMap(({ manifests }) => [...manifests.keys()]);
  }

  /** The newest revision of each release. */
  current(): HelmRecord[] {
    return this.newest([...this.records.values()]);
  }

  /** The current revisions that may declare that id. */
  at(id: ObjectId): HelmRecord[] {
    return this.newest([...this.byMember.get(id)]);
  }

  /** The newest revision of one release. */
  find(namespace: string, release: string): HelmRecord | undefined {
    return [...this.byRelease.get(releaseKey({ namespace, release }))].sort(
      (a, b) => b.revision - a.revision || compareText(a.id, b.id),
    )[0];
  }

  /** Redaction has checked `decoded`. Returns the objects whose declaration may have changed, as `remove` does. */
  private add(id: ObjectId, decoded: Json, watchedAt: number | undefined): ObjectId[] {
    const { objects, ...revision } = decoded as HelmRevision;
    const manifests = new Map(objects.flatMap((object) => this.entriesOf(object)));
    const record = { ...revision, id, namespace: parseId(id).namespace ?? '', watchedAt, manifests };
    this.records.set(id, record);
    return this.index('add', record);
  }

  private remove(id: ObjectId): ObjectId[] {
    const record = this.records.get(id);
    return record && this.records.delete(id) ? this.index('delete', record) : [];
  }

  private entriesOf(object: KubeObject): [ObjectId, { candidateIds: ObjectId[]; text: string }][] {
    const manifest = { candidateIds: candidateIdsOf(object, this.graph.catalog), text: JSON.stringify(object) };
    return manifest.candidateIds.map((member) => [member, manifest]);
  }

  private newest(records: HelmRecord[]): HelmRecord[] {
    return records
      .filter((record) => this.find(record.namespace, record.release) === record)
      .sort((a, b) => compareText(a.id, b.id));
  }

  private index(operation: 'add' | 'delete', record: HelmRecord): ObjectId[] {
    this.byRelease[operation](releaseKey(record), record);
    for (const member of record.manifests.keys()) this.byMember[operation](member, record);
    return [record, ...this.byRelease.get(releaseKey(record))].flatMap(({ manifests }) => [...manifests.keys()]);
  }
}

function releaseKey({ namespace, release }: Pick<HelmRecord, 'namespace' | 'release'>): string {
  return `${namespace}/${release}`;
}
