// Pairs the objects of one side with those of the other.
import { groupBy } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { CONFIG_MAP, NAMESPACE, SECRET } from '@/lib/k8s/kind-keys';
import { compareText } from '@/lib/k8s/text';
import { hasFullList } from './sight';
import type { Snapshot, SnapshotObject } from './snapshot';

/** Kustomize appends ten characters of a hash of the content, in an alphabet that cannot spell words. */
const HASH_SUFFIX = /-[2456789bcdfghkmt]{10}$/;
const HASH = '-<hash>';
export const OWN_NAMESPACE = '<namespace>';

/** A side's objects by a key that their counterparts on the other side share. */
export class KeyedSide {
  readonly objects = new Map<string, SnapshotObject>();
  private readonly owned: ReadonlySet<string>;
  /** The hashed ConfigMaps and Secrets that pair without their hash. */
  private readonly current = new Set<ObjectId>();
  private readonly scaled = new Set<string>();

  constructor(readonly snapshot: Snapshot) {
    const leftovers = this.chooseGenerations();
    for (const object of snapshot.objects) {
      if (!leftovers.has(object.id)) this.objects.set(this.keyOf(object.id), object);
      const { kind = 'Deployment', name } = new Field(object.body).get('spec', 'scaleTargetRef').stringMap;
      if (name !== undefined) this.scaled.add(`${kind}/${parseId(object.id).namespace ?? ''}/${name}`);
    }
    this.owned = new Set(snapshot.owned.map((id) => this.keyOf(id)));
  }

  keyOf(id: ObjectId): string {
    const { kindKey, namespace, name } = parseId(id);
    const home = this.snapshot.info.namespace;
    if (kindKey === NAMESPACE && name === home) return objectId(kindKey, null, OWN_NAMESPACE);
    const stem = this.current.has(id) ? name.replace(HASH_SUFFIX, HASH) : name;
    return objectId(kindKey, namespace === home ? OWN_NAMESPACE : namespace, stem);
  }

  hasOwned(key: string): boolean {
    return this.owned.has(key);
  }

  isAutoscaled(id: ObjectId): boolean {
    const { kind, namespace, name } = parseId(id);
    return this.scaled.has(`${kind}/${namespace ?? ''}/${name}`);
  }

  /**
   * Strips a reference's hash suffix. A reference to a provably absent generation keeps it, so that the fault shows.
   */
  withoutHash(name: string, namespace: string | null): string {
    if (!HASH_SUFFIX.test(name)) return name;
    const mayBeCurrent = (kind: string): boolean =>
      this.current.has(objectId(kind, namespace, name)) ||
      (!hasFullList(this.snapshot.sight, kind, namespace) &&
        !this.objects.has(this.keyOf(objectId(kind, namespace, name))));
    return [CONFIG_MAP, SECRET].some(mayBeCurrent) ? name.replace(HASH_SUFFIX, HASH) : name;
  }

  /**
   * `kubectl apply -k` leaves old generations behind. Marks the newest one in use as current, and returns the unused
   * ones.
   */
  private chooseGenerations(): Set<ObjectId> {
    const { objects } = this.snapshot;
    const used = new Set(objects.flatMap(({ uses }) => uses));
    const hashed = objects.filter(
      ({ id }) => [CONFIG_MAP, SECRET].includes(parseId(id).kindKey) && HASH_SUFFIX.test(id),
    );
    const createdAt = ({ body }: SnapshotObject): string =>
      new Field(body).get('metadata', 'creationTimestamp').string ?? '';
    const leftovers = new Set<ObjectId>();
    for (const generations of groupBy(hashed, ({ id }) => id.replace(HASH_SUFFIX, '')).values()) {
      const [newest, ...older] = generations.sort(
        (a, b) => Number(used.has(b.id)) - Number(used.has(a.id)) || compareText(createdAt(b), createdAt(a)),
      );
      this.current.add(newest.id);
      for (const { id } of older) if (!used.has(id)) leftovers.add(id);
    }
    return leftovers;
  }
}
