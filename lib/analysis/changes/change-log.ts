import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import { MultiMap } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { CLUSTER_SCOPE, parseId, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import type { Graph } from '@/lib/store/graph';
import { groupOf } from '@/lib/store/inputs';
import type { Indexer, Write } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';
import { changeBetween, replacedFields, type Change } from './change';
import { isObserved } from './observed';
import { isReplacement, joinReplacements } from './versions';

/** The log's size limit, in characters of JSON. Above it, the least recently changed objects are evicted. */
const MOST_KEPT = 8 << 20;
const MOST_PER_OBJECT = 16;
/** History and this log timestamp a write separately, so their times for one write can differ by this much. */
const SAME_WRITE_MS = 2000;

/** A query input. Its group is a namespace, and its key is an object's id or a kind. */
const CHANGES = Symbol('changes');
const RESTORED = Symbol('restored changes');
const WATCH_START = Symbol('watch start');

/** The logged changes of an object that the viewer may see, oldest first. */
export function loggedChanges(topology: Topology, id: ObjectId): Change[] {
  topology.read(CHANGES, groupOf(id), id);
  const changes = topology.graph.index(ChangeLog).of(id);
  const visible = changes.filter(({ at }) => topology.allowsAt(id, at));
  return visible.some((_, index) => isReplacement(visible, index))
    ? joinReplacements(topology.storedBody(id), visible)
    : visible;
}

/** The objects of a kind that have logged changes, deleted ones included. A null namespace is the cluster scope. */
export function changedObjects(topology: Topology, kind: KindKey, namespace: string | null): ObjectId[] {
  topology.read(CHANGES, namespace ?? CLUSTER_SCOPE, kind);
  return topology.scope.allows(kind, namespace) ? topology.graph.index(ChangeLog).inPlace(kind, namespace) : [];
}

/** The objects of a namespace, or of the cluster scope, that have changes from history. */
export function restoredIn(topology: Topology, group: string): ObjectId[] {
  topology.read(RESTORED, group);
  return [...topology.graph.index(ChangeLog).restored.get(group)];
}

/** The time at which watching began. Undefined for files, and for a source that was read once. */
export function watchedSince(topology: Topology): number | undefined {
  topology.read(WATCH_START);
  return topology.graph.index(ChangeLog).since;
}

/** The latest changes of each object, kept in memory so that a suspect is named as soon as its finding. */
export class ChangeLog implements Indexer {
  since?: number;
  /** The ids of objects with changes from history, by namespace. */
  readonly restored = new MultiMap<string, ObjectId>();
  /** In the order of each object's latest change. */
  private readonly byObject = new Map<ObjectId, { changes: Change[]; size: number }>();
  private readonly byPlace = new MultiMap<string, ObjectId>();
  private size = 0;

  constructor(
    private readonly graph: Graph,
    private readonly policy: () => DriftPolicy,
  ) {}

  of(id: ObjectId): readonly Change[] {
    return this.byObject.get(id)?.changes ?? [];
  }

  all(): Change[] {
    return [...this.byObject.values()].flatMap(({ changes }) => changes);
  }

  inPlace(kind: KindKey, namespace: string | null): ObjectId[] {
    return [...this.byPlace.get(placeOf(kind, namespace))].sort();
  }

  follow(write: Write): void {
    const summary = write.after ?? write.before;
    if (summary === undefined || !isObserved(this.graph, write)) return;
    const { id, object, previous, at } = write;
    // Most writes are to pods, and this check avoids decompressing their old bodies.
    if (summary.kindKey === POD && summary.owners.length > 0 && !this.hasPersonsFields(object)) return;
    const change = changeBetween(id, previous(), object, at, this.policy());
    if (change === undefined) return;
    const earlier = this.of(id);
    const former = change.type === 'created' ? earlier.at(-1)?.former : undefined;
    // A deletion followed by a creation, as by `kubectl replace --force`, is logged as one change.
    if (former && object)
      this.put(id, [
        ...earlier.slice(0, -1),
        { ...change, deletedAt: earlier.at(-1)?.at, fields: replacedFields(former, object) },
      ]);
    else this.put(id, [...earlier, change]);
  }

  /** Adds changes from history that this process did not see. `since` is when history begins. */
  restore(changes: readonly Change[], since = Infinity): void {
    for (const change of changes) {
      const id = change.object;
      if (this.of(id).some((logged) => isSameWrite(logged, change))) continue;
      this.restored.add(groupOf(id), id);
      this.graph.invalidate(RESTORED, groupOf(id));
      this.put(
        id,
        [...this.of(id), { ...change, isRestored: true as const }].sort((a, b) => a.at - b.at),
      );
    }
    if (since < (this.since ?? Infinity)) {
      this.since = since;
      this.graph.invalidate(WATCH_START);
    }
    // No object has changed, so nothing else would make the live views refresh.
    this.graph.announce({ type: 'input', input: CHANGES, ids: [] });
  }

  private hasPersonsFields(object: KubeObject | undefined): boolean {
    const entries = new Field(object).itemsAt('metadata', 'managedFields');
    return entries.some((entry) => this.policy().isPersonsTool(entry.get('manager').string ?? ''));
  }

  private put(id: ObjectId, all: Change[]): void {
    const changes = withinLimit(all);
    const size = JSON.stringify(changes).length;
    const { kindKey, namespace } = parseId(id);
    this.forget(id);
    this.byObject.set(id, { changes, size });
    this.byPlace.add(placeOf(kindKey, namespace), id);
    this.size += size;
    for (const oldest of this.byObject.keys()) {
      if (this.size <= MOST_KEPT) break;
      this.forget(oldest);
      this.restored.delete(groupOf(oldest), oldest);
    }
  }

  private forget(id: ObjectId): void {
    const { kindKey, namespace } = parseId(id);
    this.size -= this.byObject.get(id)?.size ?? 0;
    this.byObject.delete(id);
    this.byPlace.delete(placeOf(kindKey, namespace), id);
    for (const key of [id, kindKey]) this.graph.invalidate(CHANGES, groupOf(id), key);
  }
}

/** Detects duplicates: a change found by the relist after a broken watch is both in this log and in history. */
export function isSameWrite({ isRestored, at, deletedAt }: Change, stored: Change): boolean {
  return (
    !isRestored && [at, deletedAt].some((time) => time !== undefined && Math.abs(time - stored.at) < SAME_WRITE_MS)
  );
}

/** Evicts overwritten changes first, so that an autoscaler's writes cannot push out a change of image. */
function withinLimit(changes: Change[]): Change[] {
  if (changes.length <= MOST_PER_OBJECT) return changes;
  const isOverwritten = ({ type, fields }: Change, index: number): boolean =>
    type === 'changed' &&
    fields.every(({ field }) =>
      changes.slice(index + 1).some((later) => later.fields.some((it) => it.field === field)),
    );
  return changes.toSpliced(Math.max(0, changes.findIndex(isOverwritten)), 1);
}

function placeOf(kind: KindKey, namespace: string | null): string {
  return `${kind} ${namespace ?? CLUSTER_SCOPE}`;
}
