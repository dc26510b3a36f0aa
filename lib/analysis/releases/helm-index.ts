import { MultiMap } from '@/lib/k8s/collections';
import type { HelmRevision } from '@/lib/k8s/declaration';
import { parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { compareText } from '@/lib/k8s/text';
import type { KindCatalog } from '@/lib/kinds/catalog';
import { candidateIdsOf } from './candidate-ids';

export type HelmRecord = Omit<HelmRevision, 'objects'> & {
  /** The Secret or ConfigMap that holds it. */
  id: ObjectId;
  namespace: string;
  /** When it arrived, unless that was in a first list. */
  watchedAt?: number;
  /** By each possible home. They are kept as text, which is a third of the size. */
  manifests: Map<ObjectId, { candidateIds: ObjectId[]; text: string }>;
};

/** The revisions of Helm releases that are not superseded. */
export class HelmIndex {
  private readonly records = new Map<ObjectId, HelmRecord>();
  private readonly byRelease = new MultiMap<string, HelmRecord>();
  private readonly byHome = new MultiMap<ObjectId, HelmRecord>();

  constructor(private readonly catalog: KindCatalog) {}

  has(id: ObjectId): boolean {
    return this.byHome.has(id);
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
    return this.newest([...this.byHome.get(id)]);
  }

  /** The newest revision of one release. */
  find(namespace: string, release: string): HelmRecord | undefined {
    return [...this.byRelease.get(releaseKey({ namespace, release }))].sort(
      (a, b) => b.revision - a.revision || compareText(a.id, b.id),
    )[0];
  }

  /** Redaction has checked `decoded`. Returns the objects whose declaration may have changed, as `remove` does. */
  add(id: ObjectId, decoded: Json, watchedAt: number | undefined): ObjectId[] {
    const { objects, ...revision } = decoded as HelmRevision;
    const manifests = new Map(objects.flatMap((object) => this.entriesOf(object)));
    const record = { ...revision, id, namespace: parseId(id).namespace ?? '', watchedAt, manifests };
    this.records.set(id, record);
    return this.index('add', record);
  }

  remove(id: ObjectId): ObjectId[] {
    const record = this.records.get(id);
    return record && this.records.delete(id) ? this.index('delete', record) : [];
  }

  private entriesOf(object: KubeObject): [ObjectId, { candidateIds: ObjectId[]; text: string }][] {
    const manifest = { candidateIds: candidateIdsOf(object, this.catalog), text: JSON.stringify(object) };
    return manifest.candidateIds.map((home) => [home, manifest]);
  }

  private newest(records: HelmRecord[]): HelmRecord[] {
    return records
      .filter((record) => this.find(record.namespace, record.release) === record)
      .sort((a, b) => compareText(a.id, b.id));
  }

  private index(operation: 'add' | 'delete', record: HelmRecord): ObjectId[] {
    this.byRelease[operation](releaseKey(record), record);
    for (const home of record.manifests.keys()) this.byHome[operation](home, record);
    return [record, ...this.byRelease.get(releaseKey(record))].flatMap(({ manifests }) => [...manifests.keys()]);
  }
}

function releaseKey({ namespace, release }: Pick<HelmRecord, 'namespace' | 'release'>): string {
  return `${namespace}/${release}`;
}
