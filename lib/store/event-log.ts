import { getOrCreate, MultiMap } from '@/lib/k8s/collections';
import { readEvent, type ObjectEvent } from '@/lib/k8s/events';
import type { KindKey, KubeObject, ObjectId } from '@/lib/k8s/identity';
import { compareText } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';

/** How many Events one component has reported on one kind. */
export type Report = { reporter: string; kind: KindKey; namespace: string | null; count: number };

/** Events live beside the graph: they are many, short-lived, and only ever looked up by their object. */
export class EventLog {
  readonly reports = new Map<string, Report>();
  private readonly byId = new Map<ObjectId, ObjectEvent>();
  private readonly byObject = new MultiMap<ObjectId, ObjectEvent>();

  /** Returns the object that the Event is about. */
  upsert(object: KubeObject): ObjectId {
    return this.put(readEvent(object));
  }

  all(): ObjectEvent[] {
    return [...this.byId.values()];
  }

  put(event: ObjectEvent): ObjectId {
    this.delete(event.id);
    this.byId.set(event.id, event);
    this.byObject.add(event.object, event);
    this.tally(event, 1);
    return event.object;
  }

  delete(id: ObjectId): ObjectId | undefined {
    const event = this.byId.get(id);
    if (event === undefined) return undefined;
    this.byId.delete(id);
    this.byObject.delete(event.object, event);
    this.tally(event, -1);
    return event.object;
  }

  /** Newest first, without those about an earlier object of the same name. */
  about({ id, uid, name }: Summary): ObjectEvent[] {
    // Kubelets put the Node's name where its uid belongs.
    const isSameObject = ({ objectUid }: ObjectEvent): boolean => !objectUid || !uid || [uid, name].includes(objectUid);
    return [...this.byObject.get(id)]
      .filter(isSameObject)
      .sort((a, b) => b.lastSeen - a.lastSeen || compareText(b.id, a.id));
  }

  private tally({ reporter, object, namespace }: ObjectEvent, step: 1 | -1): void {
    if (reporter === undefined) return;
    const kind = object.split('/', 2).join('/');
    const key = [reporter, kind, namespace].join();
    const report = getOrCreate(this.reports, key, () => ({ reporter, kind, namespace, count: 0 }));
    if ((report.count += step) === 0) this.reports.delete(key);
  }
}
