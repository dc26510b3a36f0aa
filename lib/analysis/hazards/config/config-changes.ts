import { restoredIn } from '@/lib/analysis/changes/change-log';
import type { Change } from '@/lib/analysis/changes/change';
import { holdsMask } from '@/lib/analysis/drift/restore/json-patch';
import { isObserved } from '@/lib/analysis/changes/observed';
import { WriteLog } from '@/lib/analysis/hazards/write-log';
import { fingerprint } from '@/lib/analysis/loops/writes';
import { writersBetween } from '@/lib/k8s/changes/field-changes';
import { Field, isWithin } from '@/lib/k8s/field';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import { CONFIG_MAP, POD, SECRET } from '@/lib/k8s/kind-keys';
import { latestFirst, Ownership } from '@/lib/k8s/managed-fields';
import type { Graph } from '@/lib/store/graph';
import { groupOf } from '@/lib/store/inputs';
import type { BorrowedWrite, Indexer, Write } from '@/lib/store/plugin';
import type { Topology } from '@/lib/store/topology';
import { entriesOf, provenEdits, SECTIONS, type ProvenEdit } from './entries';

/** A hash of each entry, by its field path. A Secret's is made from its digest. */
export type Contents = Record<string, number>;

export type ConfigChange = {
  /** When Driftmap saw the change. */
  at: number;
  /** By the API server's clock if known, and in whole seconds, so that it compares with a container's start time. */
  writtenAt: number;
  /** The uids of pods that were already running, although their start time may be the same second as the change. */
  justStarted: string[];
  before: Contents;
  /** Undefined for a deletion. */
  after?: Contents;
  /** Edits that the previous version's managedFields prove. */
  earlier: ProvenEdit[];
};

const CONFIG_CHANGES = Symbol('config changes');
const NEW_POD_MS = 5 * 60_000;

/** Records what each ConfigMap and Secret in use held before each change. Previews are ignored. */
export class ConfigChanges implements Indexer {
  private readonly log = new WriteLog<ConfigChange>((id) => this.graph.invalidate(CONFIG_CHANGES, groupOf(id), id));
  /** Those whose managedFields prove an edit. Noting this on arrival spares unpacking all the others. */
  private readonly edited = new Set<ObjectId>();

  constructor(private readonly graph: Graph) {}

  follow(write: Write): void {
    const kind = (write.after ?? write.before)?.kindKey;
    if (kind !== CONFIG_MAP && kind !== SECRET) return;
    const { id, object, at } = write;
    const isEdited = object !== undefined && provenEdits(object).length > 0;
    if (isEdited !== this.edited.has(id)) {
      this.edited[isEdited ? 'add' : 'delete'](id);
      this.graph.invalidate(CONFIG_CHANGES, groupOf(id), id);
    }
    if (!isObserved(this.graph, write)) return;
    if (!this.graph.references.byName.has(id)) {
      this.log.forget(id);
      return;
    }
    const old = write.previous();
    const was = old ? contentsOf(old) : {};
    const is = object && contentsOf(object);
    if (deepEqual(was, is)) return;
    const writtenAt = (object && writeTime(old, object)) ?? Math.floor(at / 1000) * 1000;
    const justStarted = this.newPodsUsing(id, writtenAt);
    this.log.add(id, { at, writtenAt, justStarted, before: was, after: is, earlier: old ? provenEdits(old) : [] });
  }

  borrow({ id }: BorrowedWrite, lender: ConfigChanges): void {
    if (lender.edited.has(id)) this.edited.add(id);
  }

  /** The ConfigMaps and Secrets of a namespace that were seen to change, or that prove an edit. */
  changedIn(topology: Topology, namespace: string): ObjectId[] {
    topology.read(CONFIG_CHANGES, namespace);
    const restored = new Set(restoredIn(topology, namespace));
    return [CONFIG_MAP, SECRET]
      .flatMap((kind) => topology.list(kind, namespace).map(({ id }) => id))
      .filter((id) => this.edited.has(id) || restored.has(id) || this.log.of(id).length > 0);
  }

  /** Oldest first. */
  of(topology: Topology, id: ObjectId): ConfigChange[] {
    topology.read(CONFIG_CHANGES, groupOf(id), id);
    return this.log.of(id).filter(({ at }) => topology.allowsAt(id, at));
  }

  private newPodsUsing(id: ObjectId, time: number): string[] {
    return [...this.graph.references.byName.get(id)].flatMap((referrer) => {
      const { kindKey, uid, facts, createdAt = -Infinity } = this.graph.get(referrer) ?? {};
      return kindKey === POD && facts?.ready && createdAt > time - NEW_POD_MS ? (uid ?? []) : [];
    });
  }
}

/** The changes from history, oldest first, reconstructed backwards from the contents after the last change. */
export function restoredChanges(changes: readonly Change[], last: Contents): ConfigChange[] {
  const found: ConfigChange[] = [];
  let after = last;
  for (const { at, type, fields } of changes.toReversed()) {
    if (type !== 'changed' && fields.length === 0) break;
    const edits = fields.filter(({ field }) => SECTIONS.some((section) => isWithin(field, section)));
    const kept = Object.entries(after).filter(([path]) => !edits.some(({ field }) => field === path));
    const earlier = edits.flatMap(({ field, before: value, clipped }): [string, number][] => {
      if (value === undefined) return [];
      // For a masked value, history shows only that it changed. Inverting the hash treats a second change as a revert.
      return [[field, clipped || holdsMask(value) ? ~(after[field] ?? 0) : fingerprint(value)]];
    });
    const before = Object.fromEntries([...kept, ...earlier]);
    if (edits.length > 0)
      found.unshift({ at, writtenAt: Math.floor(at / 1000) * 1000, justStarted: [], before, after, earlier: [] });
    after = before;
  }
  return found;
}

export function contentsOf(object: KubeObject): Contents {
  return Object.fromEntries(entriesOf(new Field(object)).map(({ path, value }) => [path, fingerprint(value)]));
}

function writeTime(old: KubeObject | undefined, object: KubeObject): number | undefined {
  if (old?.metadata.uid !== object.metadata.uid || !old) return new Field(object.metadata.creationTimestamp).time;
  return new Field(latestFirst(writersBetween(old, Ownership.of(object)))[0]?.time).time;
}
