import type { FieldChange } from '@/lib/k8s/changes/field-changes';
import { Field } from '@/lib/k8s/field';
import { objectId, parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { POD, SERVICE } from '@/lib/k8s/kind-keys';
import type { State } from '@/lib/k8s/vocabulary';

const ENDPOINT_KINDS = new Set(['core/Endpoints', 'discovery.k8s.io/EndpointSlice']);
/** The longest owner chain: Event, pod, ReplicaSet, workload, an operator's resource. */
const MOST_STEPS_UP = 4;

/** `owner` is as in the `items` table: `group/Kind/name`. */
export type Step = {
  key: ObjectId;
  kind: KindKey;
  namespace: string;
  owner: string | null;
  state?: State;
  fields: readonly FieldChange[];
  /** The object after the step. */
  json?: string;
};

type Owners = { ownerOf(key: ObjectId): Promise<string | null> };

export function ownerKey(id: ObjectId): string {
  const { kindKey, name } = parseId(id);
  return `${kindKey}/${name}`;
}

/** The object and its owners, nearest first. A Service's endpoints change with its pods, so they have a pod's owners too. */
export async function lineageOf(db: Owners, { key, kind, namespace, owner, json }: Step): Promise<ObjectId[]> {
  const own = await withOwners(db, key, namespace, owner);
  if (json === undefined || !ENDPOINT_KINDS.has(kind)) return own;
  if (kind === 'core/Endpoints') own.push(objectId(SERVICE, namespace, parseId(key).name));
  const object = new Field(JSON.parse(json) as Json);
  const subsets = object.itemsAt('subsets');
  const lists = [
    object.get('endpoints'),
    ...subsets.flatMap((each) => [each.get('addresses'), each.get('notReadyAddresses')]),
  ];
  const name = lists
    .flatMap((list) => list.items())
    .map((entry) => entry.get('targetRef', 'name').string)
    .find(Boolean);
  if (name === undefined) return own;
  const pod = objectId(POD, namespace, name);
  return [...own, ...(await withOwners(db, pod, namespace, await db.ownerOf(pod)))];
}

async function withOwners(db: Owners, key: ObjectId, namespace: string, first: string | null): Promise<ObjectId[]> {
  const ids = [key];
  for (let owner = first; owner !== null && ids.length <= MOST_STEPS_UP;) {
    const [group, kind, ...name] = owner.split('/');
    const id = objectId(`${group ?? ''}/${kind ?? ''}`, namespace, name.join('/'));
    ids.push(id);
    owner = await db.ownerOf(id);
  }
  return ids;
}
