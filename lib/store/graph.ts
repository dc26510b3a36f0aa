import { DECODED_CERTIFICATES, type CertificateInfo } from '@/lib/k8s/certificate';
import { helmRecordLabels } from '@/lib/k8s/declaration';
import { isEventId } from '@/lib/k8s/events';
import { idOf, kindKeyOf, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { CRD, SECRET } from '@/lib/k8s/kind-keys';
import { holdsDigest, maskDigestsIn } from '@/lib/k8s/redaction';
import { Schemas } from '@/lib/k8s/schemas/schemas';
import { share } from '@/lib/k8s/share';
import type { Connection, Problem, SourceEvent } from '@/lib/k8s/source-event';
import { KindCatalog } from '@/lib/kinds/catalog';
import type { Summary } from '@/lib/kinds/definition';
import type { QueryCache } from '@/lib/query/cache';
import type { Input } from '@/lib/query/inputs';
import { BodyStore, type Body, type Compressor } from './body-store';
import { CoverageTable } from './coverage-table';
import { EventLog } from './event-log';
import { EVENTS, groupOf, SUMMARY, WIRING } from './inputs';
import { invalidateFor } from './invalidation';
import { ObjectIndex } from './object-index';
import { BorrowedWrite, type GraphChange, type Indexer, type Write } from './plugin';
import { RecentChanges } from './recent-changes';
import { ReferenceIndex } from './reference-index';
import { servedText } from './stored-text';
import { summarize, summarizeMasked } from './summarize';

/**
 * The part of an analysis that the graph uses. `options` are the graph's options, including the analysis's settings.
 */
export type Plugin = { name: string; indexers?(graph: Graph, options: object): Indexer[] };

export type GraphOptions = {
  catalog?: KindCatalog;
  compressor?: Compressor;
  hasHeartbeats?: boolean;
  plugins?: readonly Plugin[];
};

/**
 * Temporary changes for a preview: objects to add or replace, which must already be redacted, and objects to delete.
 */
export type Overlay = { upsert?: readonly KubeObject[]; delete?: readonly ObjectId[] };

/** One version of an object. It never changes, and can be read after the object has. */
export type StoredObject = { readonly summary: Summary; readonly body: Body };

type Entry = StoredObject & { apiVersion: string; resourceVersion?: string };

/**
 * The cache of every object that a source has reported. It stores summaries and indexes, never edges, so its content
 * cannot depend on the order of arrival. Read it through a Topology, which applies the viewer's scope.
 */
export class Graph {
  readonly catalog: KindCatalog;
  /** False where Lease renewals were left out, as they are from history and recordings. */
  readonly hasHeartbeats: boolean;
  readonly plugins: readonly Plugin[];
  readonly objects = new ObjectIndex();
  readonly references: ReferenceIndex;
  readonly coverage = new CoverageTable();
  readonly events = new EventLog();
  readonly recent = new RecentChanges();
  readonly schemas = new Schemas((id) => this.body(id));
  readonly unreadable: Problem[] = [];
  /** One for each scope that reads the graph. */
  readonly caches = new Set<QueryCache>();
  connection: Connection = { status: 'connecting' };
  /** True during a large initial list. Drift evaluation is deferred, since it would have to be repeated afterwards. */
  isFilling = false;
  /** The time of the latest source event. */
  time = -Infinity;

  private readonly bodies: BodyStore;
  private readonly entries = new Map<ObjectId, Entry>();
  /**
   * When each referenced object was first found missing during a watch. Kinds arrive out of order, so it may still
   * appear.
   */
  private readonly absences = new Map<ObjectId, number>();
  private readonly indexers: Indexer[] = [];
  private readonly listeners = new Set<(change: GraphChange) => void>();
  private isOverlaid = false;
  /** Whether `borrow` was called. If so, some bodies belong to another graph and must not be released. */
  private hasBorrowed = false;

  constructor(options: GraphOptions = {}) {
    this.catalog = options.catalog ?? new KindCatalog();
    this.hasHeartbeats = options.hasHeartbeats ?? true;
    this.plugins = options.plugins ?? [];
    this.bodies = new BodyStore(options.compressor);
    this.references = new ReferenceIndex(this.catalog);
    for (const plugin of this.plugins) this.indexers.push(...(plugin.indexers?.(this, options) ?? []));
  }

  /** Returns the indexer of the given class. An analysis may use the indexers of analyses registered before it. */
  index<T extends Indexer>(type: abstract new (...args: never) => T): T {
    for (const indexer of this.indexers) if (indexer instanceof type) return indexer;
    throw new Error(`No analysis has registered ${type.name}.`);
  }

  get(id: ObjectId): Summary | undefined {
    return this.entries.get(id)?.summary;
  }

  ids(): Iterable<ObjectId> {
    return this.entries.keys();
  }

  /** With "(redacted)" in place of each digest. */
  maskedBody(id: ObjectId): KubeObject | undefined {
    const entry = this.entries.get(id);
    return entry && (JSON.parse(maskDigestsIn(this.bodies.read(entry.body))) as KubeObject);
  }

  /** As stored, with the digests of credentials. */
  body(id: ObjectId): KubeObject | undefined {
    const entry = this.entries.get(id);
    return entry && this.parse(entry);
  }

  stored(id: ObjectId): StoredObject | undefined {
    return this.entries.get(id);
  }

  textOf({ body }: StoredObject): string {
    return this.bodies.read(body);
  }

  absentSince(id: ObjectId): number | undefined {
    return this.absences.get(id);
  }

  subscribe(listener: (change: GraphChange) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /**
   * Objects must already be redacted. `json` is the upserted object's JSON, if available, to avoid serializing it
   * again.
   */
  apply(event: SourceEvent, now: number, json?: string): void {
    this.time = now;
    if (event.type === 'upsert') this.upsert(event.object, json);
    else if (event.type === 'delete') this.delete(event.id, event.uid);
    else {
      for (const indexer of this.indexers) indexer.apply?.(event);
      this.applyToSource(event);
    }
  }

  /**
   * Applies the overlay, runs `work`, and reverts the overlay. Nothing is copied, and only queries that read an
   * overlaid object are invalidated. `work` must be synchronous, so that no other reader sees the overlay.
   */
  withOverlay<T>({ upsert = [], delete: deleted = [] }: Overlay, work: () => T): T {
    const laid = new Map<ObjectId, Entry | undefined>(deleted.map((id) => [id, undefined]));
    for (const object of upsert) laid.set(idOf(object), this.entryOf(object, servedText(object), false));
    const real = new Map([...laid.keys()].map((id) => [id, this.entries.get(id)]));
    this.isOverlaid = true;
    try {
      for (const [id, entry] of laid) this.replace(id, entry, entry && this.parse(entry));
      return work();
    } finally {
      for (const [id, entry] of real) this.replace(id, entry, entry && this.parse(entry));
      for (const entry of laid.values()) if (entry) this.bodies.release(entry.body);
      this.isOverlaid = false;
    }
  }

  /**
   * Adds an object from another graph by sharing its summary and body, which is much cheaper than an upsert. Both
   * graphs must have the same kinds and plugins. Call it before this graph is read, and only for an object that it
   * lacks.
   */
  borrow(lender: Graph, id: ObjectId, now: number): void {
    const entry = lender.entries.get(id);
    if (entry === undefined) return;
    this.hasBorrowed = true;
    this.entries.set(id, entry);
    this.reindex(undefined, entry.summary, false);
    const write = new BorrowedWrite(entry.summary, now, () => this.parse(entry));
    if (entry.summary.kindKey === CRD) this.schemas.follow(id, write.object);
    this.indexers.forEach((indexer, position) => {
      if (indexer.borrow) indexer.borrow(write, lender.indexers[position] as never);
      else indexer.follow?.(write);
    });
  }

  /** Invalidates the queries that read this key. Omit `key` for the whole group, and `group` for the whole input. */
  readonly invalidate = (input: Input, group?: string, key?: string): void => {
    for (const cache of this.caches) cache.graph.invalidate(input, group, key);
  };

  announce(change: GraphChange): void {
    if (this.caches.size > 0) invalidateFor(change, this.references, this.invalidate);
    for (const cache of this.caches) cache.notice(change);
    if (!this.isOverlaid) for (const listener of this.listeners) listener(change);
  }

  private applyToSource(event: SourceEvent): void {
    if (event.type === 'coverage') {
      this.coverage.set(event.coverage);
      this.announce({ type: 'coverage', kind: event.coverage.kind });
    } else if (event.type === 'schema') {
      this.announce({ type: 'schema', kinds: this.schemas.set(event.apiVersion, event.schema) });
    } else if (event.type === 'connection' || event.type === 'unreadable') {
      if (event.type === 'connection') this.connection = event.connection;
      else this.unreadable.push(event.problem);
      this.announce({ type: 'source' });
    }
  }

  private upsert(object: KubeObject, json: string | undefined): void {
    const id = idOf(object);
    if (isEventId(id)) {
      // An Event of the same name may have been about another object before.
      const subjects = [this.events.delete(id), this.events.upsert(object)];
      this.announce({ type: 'input', input: EVENTS, ids: subjects.filter((subject) => subject !== undefined) });
      return;
    }
    const previous = this.entries.get(id);
    const { resourceVersion, uid, namespace = null } = object.metadata;
    const isSameVersion = previous?.resourceVersion === resourceVersion && previous?.apiVersion === object.apiVersion;
    if (resourceVersion && isSameVersion && previous.summary.uid === uid) return;
    const isListed = !this.coverage.isSynced(kindKeyOf(object.apiVersion, object.kind), namespace || null);
    const entry = this.entryOf(object, servedText(object, json), isListed, previous?.summary);
    this.absences.delete(id);
    this.replace(entry.summary.id, entry, object);
  }

  private delete(id: ObjectId, uid: string | undefined): void {
    if (isEventId(id)) {
      const about = this.events.delete(id);
      if (about !== undefined) this.announce({ type: 'input', input: EVENTS, ids: [about] });
      return;
    }
    const known = this.entries.get(id)?.summary;
    if (known && (uid ?? known.uid) === (known.uid ?? uid)) this.replace(id, undefined, undefined);
  }

  private entryOf(object: KubeObject, text: string, isListed: boolean, before?: Summary): Entry {
    const { apiVersion, kind, metadata } = object;
    const definition = this.catalog.get(kindKeyOf(apiVersion, kind));
    // No rule reads a Secret's values.
    const isMasked = definition.key !== SECRET && holdsDigest(text);
    const fresh = isMasked ? summarizeMasked(text, definition) : summarize(object, definition);
    if (DECODED_CERTIFICATES in object)
      fresh.facts = { ...fresh.facts, certificates: object[DECODED_CERTIFICATES] as CertificateInfo[] };
    const summary = share(fresh, before ?? this.objects.mostLike(fresh));
    return { summary, body: this.bodies.add(text, isListed), apiVersion, resourceVersion: metadata.resourceVersion };
  }

  private replace(id: ObjectId, entry: Entry | undefined, object: KubeObject | undefined): void {
    const old = this.entries.get(id);
    const [before, after, summary] = [old?.summary, entry?.summary, (entry ?? old)?.summary];
    if (summary === undefined) return;
    if (entry) this.entries.set(id, entry);
    else this.entries.delete(id);
    const isWatched = !this.isOverlaid && this.coverage.isSynced(summary.kindKey, summary.namespace);
    if (before !== after) this.reindex(before, after, isWatched);
    if (!after && !this.isOverlaid && this.references.isNamed(id)) this.absences.set(id, this.time);
    if (isWatched && this.isNews(summary, before !== after)) this.recent.record(before, after, this.time);
    const kinds = this.schemas.follow(id, object);

    let previous: KubeObject | undefined;
    const write: Write = {
      id,
      before,
      after,
      object,
      previous: () => (previous ??= old && this.parse(old)),
      at: this.time,
      isWatched,
    };
    for (const indexer of this.indexers) indexer[this.isOverlaid ? 'followOverlay' : 'follow']?.(write);
    if (old && !this.isOverlaid && !this.hasBorrowed) this.bodies.release(old.body);
    this.announce({ type: 'object', id, before, after });
    if (kinds.length > 0) this.announce({ type: 'schema', kinds });
  }

  private parse({ body }: Entry): KubeObject {
    return JSON.parse(this.bodies.read(body)) as KubeObject;
  }

  /**
   * Whether a write counts as a recent change. Bookkeeping kinds, such as Leases, and Helm release records never do. A
   * write that leaves the summary unchanged counts only for configuration kinds, such as ConfigMaps.
   */
  private isNews({ kindKey, labels }: Summary, hasNewSummary: boolean): boolean {
    const { role, category } = this.catalog.get(kindKey);
    return role !== 'bookkeeping' && !helmRecordLabels(labels) && (hasNewSummary || category === 'configuration');
  }

  private reindex(before: Summary | undefined, after: Summary | undefined, isWatched: boolean): void {
    const { references, objects } = this;
    if (after) objects.put(after);
    else if (before) objects.remove(before);
    if (before && before.references === after?.references && before.owners === after.owners) return;
    // Only references added by a watch event get a grace period. A target missing at list time was missing all along.
    for (const id of after && isWatched ? references.namedBy(after) : []) {
      if (!this.entries.has(id) && !references.isNamed(id)) this.setAbsence(id, this.time);
    }
    if (before) references.remove(before);
    if (after) references.add(after);
    for (const id of before && this.absences.size > 0 && !this.isOverlaid ? references.namedBy(before) : []) {
      if (!references.isNamed(id)) this.setAbsence(id, undefined);
    }
  }

  private setAbsence(id: ObjectId, since: number | undefined): void {
    if (since !== undefined) this.absences.set(id, since);
    else if (!this.absences.delete(id)) return;
    this.invalidate(SUMMARY, groupOf(id), id);
    this.invalidate(WIRING, groupOf(id), id);
  }
}
