import { MultiMap, unique } from '@/lib/k8s/collections';
import { DECODED_RELEASE, SUPERSEDED, type HelmRevision } from '@/lib/k8s/declaration';
import { objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { compareText } from '@/lib/k8s/text';
import type { Graph } from '@/lib/store/graph';
import { DECLARED, groupOf } from '@/lib/store/inputs';
import type { BorrowedWrite, Indexer, Write } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';
import { candidateIdsOf, resolvedId } from './candidate-ids';

export type HelmRecord = Omit<HelmRevision, 'objects'> & {
  /** The Secret or ConfigMap that stores the record. */
  id: ObjectId;
  namespace: string;
  /** When the watch delivered the record. Unset for the initial list. */
  watchedAt?: number;
  /** Keyed by each candidate id. Manifests are kept as text, which takes a third of the memory. */
  manifests: Map<ObjectId, { candidateIds: ObjectId[]; text: string }>;
};

/** The cache key for a release's records, grouped by release id. */
const RELEASES = Symbol('releases');
/** The cache key for the records whose manifests include an object. */
const RECORDS = Symbol('records');

export function releaseIdOf({ namespace, release }: Pick<HelmRecord, 'namespace' | 'release'>): ObjectId {
  return objectId(HELM_RELEASE, namespace, release);
}

/** Every decoded record of a release that the viewer may see, newest first. */
export function recordsOf(topology: Topology, release: ObjectId): HelmRecord[] {
  topology.read(RELEASES, release);
  return topology.graph
    .index(HelmIndex)
    .revisionsOf(release)
    .filter(({ id }) => topology.allows(id));
}

/** The newest record and the last deployed one, whose objects remain during a failed or pending upgrade. */
export function activeRecordsOf(topology: Topology, release: ObjectId): HelmRecord[] {
  const records = recordsOf(topology, release).filter(({ status }) => status !== SUPERSEDED);
  const [newest] = records;
  if (newest === undefined || newest.status === 'uninstalled') return [];
  return unique([newest, records.find(({ status }) => status === 'deployed') ?? newest]);
}

export function recordsDeploying(topology: Topology, id: ObjectId): HelmRecord[] {
  topology.read(RECORDS, groupOf(id), id);
  return topology.graph
    .index(HelmIndex)
    .listing(id)
    .filter((record) => activeRecordsOf(topology, releaseIdOf(record)).includes(record))
    .filter(({ manifests }) => resolvedId(manifests.get(id)?.candidateIds ?? [], topology) === id);
}

/** The current revision of every release, or of one, whose record the viewer may see. */
export function helmReleases(topology: Topology, named?: { namespace: string; release: string }): HelmRecord[] {
  const helm = topology.graph.index(HelmIndex);
  topology.read(RELEASES, named && releaseIdOf(named));
  const records = named ? [helm.find(named.namespace, named.release) ?? []].flat() : helm.current();
  return records.filter(({ id }) => topology.allows(id));
}

/** The decoded revisions of Helm releases. Superseded ones are decoded only from files, and declare nothing. */
export class HelmIndex implements Indexer {
  private readonly records = new Map<ObjectId, HelmRecord>();
  private readonly byRelease = new MultiMap<string, HelmRecord>();
  private readonly byMember = new MultiMap<ObjectId, HelmRecord>();

  constructor(private readonly graph: Graph) {}

  follow({ id, object, at, isWatched }: Write): void {
    const decoded = object?.[DECODED_RELEASE];
    if (decoded === undefined && !this.records.has(id)) return;
    const ids = [...this.remove(id), ...(decoded ? this.add(id, decoded, isWatched ? at : undefined) : [])];
    for (const member of ids) this.graph.invalidate(RECORDS, groupOf(member), member);
    this.graph.announce({ type: 'input', input: DECLARED, ids });
  }

  borrow({ id }: BorrowedWrite, lender: HelmIndex): void {
    const lent = lender.records.get(id);
    if (lent === undefined) return;
    const record = { ...lent, watchedAt: undefined };
    this.records.set(id, record);
    this.index('add', record);
  }

  has(id: ObjectId): boolean {
    return this.byMember.has(id);
  }

  ids(): ObjectId[] {
    return [...this.byMember.keys()];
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
    return this.revisionsOf(releaseIdOf({ namespace, release })).find(({ status }) => status !== SUPERSEDED);
  }

  revisionsOf(release: ObjectId): HelmRecord[] {
    return [...this.byRelease.get(release)].sort(newestFirst);
  }

  listing(id: ObjectId): HelmRecord[] {
    return [...this.byMember.get(id)].sort(newestFirst);
  }

  /**
   * `decoded` was validated during redaction. Returns the objects whose declaration may have changed, as `remove` does.
   */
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
    const release = releaseIdOf(record);
    this.byRelease[operation](release, record);
    this.graph.invalidate(RELEASES, release);
    if (record.status === SUPERSEDED) return [];
    for (const member of record.manifests.keys()) this.byMember[operation](member, record);
    return unique([record, ...this.byRelease.get(release)].flatMap(({ manifests }) => [...manifests.keys()]));
  }
}

function newestFirst(a: HelmRecord, b: HelmRecord): number {
  return b.revision - a.revision || compareText(a.id, b.id);
}
