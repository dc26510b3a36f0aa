import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { Declarations } from '@/lib/analysis/drift/declarations';
import { keyOf } from '@/lib/k8s/changes/items';
import type { DesiredObject } from '@/lib/k8s/declaration';
import { eventObject } from '@/lib/k8s/events';
import { idOf, kindKeyOf, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import type { Coverage, SourceEvent } from '@/lib/k8s/source-event';
import type { State } from '@/lib/k8s/vocabulary';
import type { Graph, StoredObject } from '@/lib/store/graph';
import { holdsDecoded } from '@/lib/store/stored-text';

type Listener = (event: SourceEvent, at: number) => void;

/** Exposes an engine's graph as redacted source events, either as a live stream or as a full snapshot. */
export class EventFeed {
  private readonly listeners = new Set<Listener>();
  /** Data that cannot be rebuilt from the graph: Helm records with their manifests, and schemas. Compressed, by key. */
  private readonly kept = new Map<string, Buffer>();
  private readonly desired = new Map<ObjectId, DesiredObject>();

  constructor(readonly graph: Graph) {}

  /** Every kind has been listed, or is known to be unavailable. */
  get isListed(): boolean {
    const { connection, coverage } = this.graph;
    return connection.status === 'connected' && coverage.all().every(({ status }) => status !== 'syncing');
  }

  get isConnected(): boolean {
    return this.graph.connection.status === 'connected';
  }

  get coverage(): readonly Coverage[] {
    return this.graph.coverage.all();
  }

  /** The state according to the object's own spec and status, ignoring related objects. */
  stateOf(id: ObjectId): State | undefined {
    return this.graph.get(id)?.health.state;
  }

  /** Whether the object comes from a list that is not yet complete. */
  isBeingListed({ apiVersion, kind, metadata }: KubeObject): boolean {
    return !this.graph.coverage.isSynced(kindKeyOf(apiVersion, kind), metadata.namespace ?? null);
  }

  /** The object's current version. Undefined unless the graph stores all of it. */
  stored(id: ObjectId): StoredObject | undefined {
    return this.kept.has(id) ? undefined : this.graph.stored(id);
  }

  /** A `desired` event holds all that is desired, not only what changed. */
  subscribe(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Call with each event after it has been applied to the graph. */
  note(event: SourceEvent, at: number): void {
    if (event.type === 'schema' || (event.type === 'upsert' && holdsDecoded(event.object))) {
      this.kept.set(keyOf(event), deflateRawSync(JSON.stringify(event), { level: 1 }));
    } else if (this.kept.size > 0 && event.type === 'upsert') this.kept.delete(keyOf(event));
    else if (event.type === 'delete' && !this.graph.get(event.id)) this.kept.delete(event.id);
    else if (event.type === 'desired') {
      for (const id of event.removed) this.desired.delete(id);
      for (const each of event.changed) this.desired.set(idOf(each.object), each);
    }
    const whole = event.type === 'desired' ? this.allDesired() : event;
    for (const listener of this.listeners) listener(whole, at);
  }

  /**
   * A snapshot, objects first, as in an initial list. It may be consumed in slices: each event is current when yielded.
   */
  *events(): Generator<SourceEvent> {
    const { graph } = this;
    for (const id of graph.ids()) {
      if (!this.kept.has(id)) yield { type: 'upsert', object: graph.body(id) as KubeObject };
      const summary = graph.get(id);
      for (const event of summary ? graph.events.about(summary) : []) {
        yield { type: 'upsert', object: eventObject(event) };
      }
    }
    for (const packed of this.kept.values()) yield JSON.parse(inflateRawSync(packed).toString()) as SourceEvent;
    if (graph.index(Declarations).desired.problems) yield this.allDesired();
    for (const problem of graph.unreadable) yield { type: 'unreadable', problem };
    for (const { kind, namespace } of graph.coverage.all()) {
      const coverage = graph.coverage.lookup(kind, namespace);
      if (coverage) yield { type: 'coverage', coverage };
    }
    yield { type: 'connection', connection: graph.connection };
  }

  private allDesired(): SourceEvent {
    const problems = [...(this.graph.index(Declarations).desired.problems ?? [])];
    return { type: 'desired', changed: [...this.desired.values()], removed: [], problems };
  }
}
