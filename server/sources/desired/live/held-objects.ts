import { idOf, isOfKind, parseId, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { EVERY_KIND, type SourceEvent } from '@/lib/k8s/source-event';
import type { ObjectReader } from './object-reader';

/** Files are read only once, so the objects that a render may need are kept in memory during that read. */
export class HeldObjects implements ObjectReader {
  private readonly objects = new Map<ObjectId, KubeObject>();
  private readonly asked = new Set<ObjectId>();
  private isComplete = false;
  private keepsOnlyAsked = false;

  notice(event: SourceEvent, kinds: readonly KindKey[]): void {
    if (event.type === 'delete') this.objects.delete(event.id);
    if (event.type === 'coverage')
      this.isComplete ||= event.coverage.kind === EVERY_KIND && event.coverage.namespace === null;
    if (event.type !== 'upsert') return;
    const id = idOf(event.object);
    if (kinds.includes(parseId(id).kindKey) && (!this.keepsOnlyAsked || this.asked.has(id)))
      this.objects.set(id, event.object);
  }

  /** Drops the Secrets that the first render did not use, so that they do not stay in memory. */
  forgetUnasked(): void {
    this.keepsOnlyAsked = true;
    for (const id of this.objects.keys()) if (!this.asked.has(id)) this.objects.delete(id);
  }

  get(id: ObjectId): Promise<KubeObject | undefined> {
    this.asked.add(id);
    const object = this.objects.get(id);
    const isKnown = object !== undefined || (this.isComplete && !this.keepsOnlyAsked);
    return isKnown ? Promise.resolve(object) : Promise.reject(new Error(`${id} is not in the files`));
  }

  list(kind: KindKey): Promise<KubeObject[]> {
    return Promise.resolve([...this.objects].flatMap(([id, object]) => (isOfKind(id, kind) ? [object] : [])));
  }
}
