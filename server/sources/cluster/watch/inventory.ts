import { getOrCreate } from '@/lib/k8s/collections';
import { objectId, type KindKey, type KubeObject } from '@/lib/k8s/identity';
import { withinDepth } from '@/lib/k8s/nesting';
import type { Emit, Redacted } from '@/server/sources/source';

/** `mark` is the count of lists begun when the object was last seen. */
type Stamp = { uid?: string; resourceVersion?: string; mark: number };

/** What has been emitted of one kind, so that a new list can be told as the changes since the last. */
export class Inventory {
  private readonly namespaces = new Map<string, Map<string, Stamp>>();
  private mark = 0;

  constructor(
    private readonly kind: KindKey,
    private readonly emit: Emit,
  ) {}

  stampOf({ metadata }: KubeObject): Readonly<Stamp> | undefined {
    return this.namespaces.get(metadata.namespace ?? '')?.get(metadata.name);
  }

  upsert(object: KubeObject, json?: string, redacted?: Redacted): void {
    const { namespace = '', name, uid, resourceVersion } = object.metadata;
    const known = this.stampOf(object);
    const isReplaced = known !== undefined && known.uid !== uid;
    if (isReplaced) this.delete(namespace, name);
    if (isReplaced || !resourceVersion || known?.resourceVersion !== resourceVersion) {
      const kept = redacted ? object : withinDepth(object);
      this.emit({ type: 'upsert', object: kept }, kept === object ? json : undefined, redacted);
    }
    getOrCreate(this.namespaces, namespace, () => new Map()).set(name, { uid, resourceVersion, mark: this.mark });
  }

  delete(namespace: string, name: string): void {
    const stamps = this.namespaces.get(namespace);
    const known = stamps?.get(name);
    if (stamps === undefined || known === undefined) return;
    stamps.delete(name);
    if (stamps.size === 0) this.namespaces.delete(namespace);
    this.emit({ type: 'delete', id: objectId(this.kind, namespace, name), uid: known.uid });
  }

  /** Begins a list. Pass the result to `unmarkedSince` when it is complete. */
  nextMark(): number {
    return ++this.mark;
  }

  /** The namespace and name of each object not upserted since the mark. They may be deleted along the way. */
  *unmarkedSince(mark: number, within: (namespace: string) => boolean): Generator<[string, string]> {
    for (const [namespace, stamps] of this.namespaces) {
      if (!within(namespace)) continue;
      for (const [name, stamp] of stamps) if (stamp.mark < mark) yield [namespace, name];
    }
  }

  /** In another API version the same resourceVersion has another body, so the next list must emit them all. */
  forgetVersions(): void {
    for (const stamps of this.namespaces.values()) {
      for (const stamp of stamps.values()) stamp.resourceVersion = undefined;
    }
  }
}
