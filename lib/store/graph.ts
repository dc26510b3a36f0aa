import type { AuditTrail } from '@/lib/analysis/audit/trail';
import { ControlIndex } from '@/lib/analysis/controllers/index/control-index';
import { Declarations } from '@/lib/analysis/drift/declarations';
import type { DriftOptions } from '@/lib/analysis/drift/policy';
import { LoopDetector } from '@/lib/analysis/loops/detector';
import { DECODED_RELEASE } from '@/lib/k8s/declaration';
import { isEventId } from '@/lib/k8s/events';
import { idOf, kindKeyOf, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { SECRET } from '@/lib/k8s/kind-keys';
import { holdsDigest, maskDigestsIn } from '@/lib/k8s/redaction';
import { Schemas } from '@/lib/k8s/schemas/schemas';
import { share } from '@/lib/k8s/share';
import type { Connection, Problem, SourceEvent } from '@/lib/k8s/source-event';
import { KindCatalog } from '@/lib/kinds/catalog';
import type { Summary } from '@/lib/kinds/definition';
import { BodyStore, type Body, type Compressor } from './body-store';
import { CoverageTable } from './coverage-table';
import { EventLog } from './event-log';
import { ObjectIndex } from './object-index';
import { RecentChanges } from './recent-changes';
import { ReferenceIndex } from './reference-index';
import { summarize, summarizeMasked } from './summarize';

export type GraphOptions = {
  catalog?: KindCatalog;
  compressor?: Compressor;
  drift?: DriftOptions;
  hasHeartbeats?: boolean;
  audit?: AuditTrail;
};

/** `before` and `after` are the same object when only the body changed. */
export type GraphChange =
  | { type: 'object'; id: ObjectId; before?: Summary; after?: Summary }
  /** The Events about these objects have changed. */
  | { type: 'events'; ids: readonly ObjectId[] }
  | { type: 'coverage'; kind: KindKey }
  | { type: 'source' }
  /** The audit log has told of writes to these objects. */
  | { type: 'audit'; ids: readonly ObjectId[] }
  /** What is declared for these objects has changed, and so may what counts as undeclared in these namespaces. */
  | { type: 'declared'; ids: readonly ObjectId[]; namespaces: readonly string[] }
  | { type: 'schema'; kinds: readonly KindKey[] };

type Entry = { summary: Summary; body: Body; apiVersion: string; resourceVersion?: string };

/**
 * Every object that a source has told of. It stores summaries and indexes, never edges, so its content cannot depend
 * on the order of arrival. Read it through a Reading, which applies the viewer's scope.
 */
export class Graph {
  readonly catalog: KindCatalog;
  /** False where Lease renewals were left out, as they are from history and recordings. */
  readonly hasHeartbeats: boolean;
  readonly objects = new ObjectIndex();
  readonly references: ReferenceIndex;
  readonly coverage = new CoverageTable();
  readonly events = new EventLog();
  readonly recent = new RecentChanges();
  readonly declarations: Declarations;
  readonly loops: LoopDetector;
  readonly control: ControlIndex = new ControlIndex(this);
  readonly schemas = new Schemas((id) => this.body(id));
  readonly unreadable: Problem[] = [];
  /** Shared with the graphs of past times, which take from it only what was seen by their own `time`. */
  readonly audit?: AuditTrail;
  connection: Connection = { status: 'connecting' };
  /** Of the latest event. */
  time = -Infinity;

  private readonly bodies: BodyStore;
  private readonly entries = new Map<ObjectId, Entry>();
  /** When a named object was first found absent during a watch. Kinds arrive out of order, so it may yet come. */
  private readonly absences = new Map<ObjectId, number>();
  private readonly listeners = new Set<(change: GraphChange) => void>();

  constructor({ catalog = new KindCatalog(), compressor, drift, hasHeartbeats = true, audit }: GraphOptions = {}) {
    this.hasHeartbeats = hasHeartbeats;
    this.audit = audit;
    this.catalog = catalog;
    this.bodies = new BodyStore(compressor);
    this.references = new ReferenceIndex(catalog);
    this.declarations = new Declarations(catalog, drift);
    this.loops = new LoopDetector(this.declarations.policy, (id) => this.body(id));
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

  /** The JSON of the object as it is now, to be read at any later time. */
  laterText(id: ObjectId): (() => string) | undefined {
    const body = this.entries.get(id)?.body;
    return body && this.bodies.reader(body);
  }

  /** A token that is replaced at each write of the object. */
  stamp(id: ObjectId): WeakKey | undefined {
    return this.entries.get(id);
  }

  absentSince(id: ObjectId): number | undefined {
    return this.absences.get(id);
  }

  subscribe(listener: (change: GraphChange) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Objects must have been redacted by now. `json` is the text of an upsert's object, if that is at hand. */
  apply(event: SourceEvent, now: number, json?: string): void {
    this.time = now;
    const change = this.change(event, now, json);
    if (change === undefined) return;
    if (change.type === 'object' && this.isNews(change.before, change.after)) {
      this.recent.record(change.before, change.after, now);
    }
    const changes = [change];
    if (change.type === 'object') {
      const object = event.type === 'upsert' ? event.object : undefined;
      this.control.follow(change.before, change.after, object, now);
      changes.push(...this.followDeclarations(change.id, object, now));
    }
    for (const each of changes) this.announce(each);
  }

  announce(change: GraphChange): void {
    for (const listener of this.listeners) listener(change);
  }

  private parse({ body }: Entry): KubeObject {
    return JSON.parse(this.bodies.read(body)) as KubeObject;
  }

  /** An object may declare others, as a Helm record does, or define a kind. */
  private followDeclarations(id: ObjectId, object: KubeObject | undefined, now: number): GraphChange[] {
    const ids = this.declarations.follow(id, object, (kind, namespace) =>
      this.coverage.isSynced(kind, namespace) ? now : undefined,
    );
    if (ids.length > 0) return [{ type: 'declared', ids, namespaces: [] }];
    const kinds = this.schemas.follow(id, object);
    return kinds.length > 0 ? [{ type: 'schema', kinds }] : [];
  }

  /** A first list is not news, and nor is a heartbeat. Only configuration changes without its summary changing. */
  private isNews(before: Summary | undefined, after: Summary | undefined): boolean {
    const summary = after ?? before;
    if (summary === undefined || !this.coverage.isSynced(summary.kindKey, summary.namespace)) return false;
    const { role, category } = this.catalog.get(summary.kindKey);
    return role !== 'bookkeeping' && (before !== after || category === 'configuration');
  }

  private change(event: SourceEvent, now: number, json?: string): GraphChange | undefined {
    switch (event.type) {
      case 'upsert':
        return this.upsert(event.object, now, json);
      case 'delete':
        return this.delete(event.id, event.uid, now);
      case 'coverage':
        this.coverage.set(event.coverage);
        return { type: 'coverage', kind: event.coverage.kind };
      case 'connection':
        this.connection = event.connection;
        return { type: 'source' };
      case 'unreadable':
        this.unreadable.push(event.problem);
        return { type: 'source' };
      case 'desired':
        return { type: 'declared', ...this.declarations.desired.apply(event) };
      case 'schema':
        return { type: 'schema', kinds: this.schemas.set(event.apiVersion, event.schema) };
    }
  }

  private upsert(object: KubeObject, now: number, json?: string): GraphChange | undefined {
    const id = idOf(object);
    if (isEventId(id)) {
      // An Event of the same name may have been about another object before.
      const subjects = [this.events.delete(id), this.events.upsert(object)];
      return { type: 'events', ids: subjects.filter((subject) => subject !== undefined) };
    }

    const previous = this.entries.get(id);
    const before = previous?.summary;
    const { resourceVersion, uid } = object.metadata;
    const { apiVersion } = object;
    const isSameVersion = previous?.resourceVersion === resourceVersion && previous?.apiVersion === apiVersion;
    if (resourceVersion && isSameVersion && before?.uid === uid) return undefined;

    const text = servedText(object, json);
    const definition = this.catalog.get(kindKeyOf(object.apiVersion, object.kind));
    // No rule reads a Secret's values.
    const isMasked = definition.key !== SECRET && holdsDigest(text);
    const summary = isMasked ? summarizeMasked(text, definition) : summarize(object, definition);
    const after = share(summary, before ?? this.objects.mostLike(summary));
    const isListed = !this.coverage.isSynced(after.kindKey, after.namespace);
    const body = this.bodies.add(text, isListed);
    this.entries.set(after.id, { summary: after, body, apiVersion, resourceVersion });
    if (after !== before) this.reindex(before, after, now);
    this.absences.delete(id);
    this.noticeWrite(previous, after, object, now);
    if (previous) this.bodies.release(previous.body);
    return { type: 'object', id: after.id, before, after };
  }

  private delete(id: ObjectId, uid: string | undefined, now: number): GraphChange | undefined {
    if (isEventId(id)) {
      const about = this.events.delete(id);
      return about === undefined ? undefined : { type: 'events', ids: [about] };
    }
    const previous = this.entries.get(id);
    if (previous === undefined) return undefined;
    const before = previous.summary;
    if (uid !== undefined && before.uid !== undefined && before.uid !== uid) return undefined;
    this.noticeWrite(previous, undefined, undefined, now);
    this.bodies.release(previous.body);
    this.entries.delete(id);
    this.reindex(before, undefined, now);
    if (this.references.isNamed(id)) this.absences.set(id, now);
    return { type: 'object', id, before };
  }

  /** What a first list or a relist brings is nobody's doing at that moment, and a manifest is no write at all. */
  private noticeWrite(
    old: Entry | undefined,
    after: Summary | undefined,
    object: KubeObject | undefined,
    at: number,
  ): void {
    const summary = after ?? old?.summary;
    if (!summary?.applied || !this.coverage.isSynced(summary.kindKey, summary.namespace)) return;
    this.loops.notice({ before: old?.summary, after, object, previous: () => old && this.parse(old), at });
  }

  private reindex(before: Summary | undefined, after: Summary | undefined, now: number): void {
    const { references, objects } = this;
    if (after) objects.put(after);
    else if (before) objects.remove(before);
    if (before && before.references === after?.references && before.owners === after.owners) return;
    // What a first list names was absent all along, and needs no grace.
    if (after && this.coverage.isSynced(after.kindKey, after.namespace)) {
      for (const id of references.namedBy(after)) {
        if (!this.entries.has(id) && !references.isNamed(id)) this.absences.set(id, now);
      }
    }
    if (before) references.remove(before);
    if (after) references.add(after);
    if (before && this.absences.size > 0) {
      for (const id of references.namedBy(before)) if (!references.isNamed(id)) this.absences.delete(id);
    }
  }
}

function servedText(object: KubeObject, json: string | undefined): string {
  if (!(DECODED_RELEASE in object)) return json ?? JSON.stringify(object);
  const { [DECODED_RELEASE]: decoded, ...served } = object;
  return JSON.stringify(served);
}
