import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { deletionOf } from '@/lib/analysis/releases/deletion';
import { Field } from '@/lib/k8s/field';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import {
  CLAIM,
  CRD,
  NAMESPACE,
  NODE,
  POD,
  RELEASE_KINDS,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  STATEFUL_SET,
  VOLUME,
} from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { ENDPOINTS } from '@/lib/kinds/networking/keys';
import type { Effect } from './effects';

/** What happens to one object, because of which other object, and through which edge. */
export type Fate = { id: ObjectId; effect: Effect; through: ObjectId; edge?: Edge };

export type Collection = {
  /** Everything that is deleted with the subject, nearest first. */
  deleted: Fate[];
  /** Objects that one might expect to be deleted, but that stay or may stay. */
  spared: Fate[];
};

/** What Kubernetes and releases remove after an ordinary, cascading delete of the subject. */
export function collection(db: ClusterView, ...subjects: ObjectId[]): Collection {
  const gone = new Set(subjects);
  const deleted: Fate[] = [];
  const spared = new Map<ObjectId, Fate>();
  for (const id of gone) {
    const summary = db.topology.get(id);
    const byKubernetes = summary ? [...owned(db, summary, gone), ...followers(db, summary)] : [];
    for (const fate of [...byKubernetes, ...members(db, id)]) {
      if (gone.has(fate.id)) continue;
      if (SPARING.has(fate.effect)) {
        spared.set(fate.id, fate);
      } else {
        gone.add(fate.id);
        deleted.push(fate);
      }
    }
  }
  return { deleted, spared: [...spared.values()].filter(({ id }) => !gone.has(id)) };
}

const SPARING = new Set<Effect>([
  'other-owner',
  'unseen-owner',
  'retained',
  'recycled',
  'unseen-volume',
  'claim-kept',
  'unpruned',
]);

/** The garbage collector deletes an object only when all its owners are gone, so this reruns for each deleted owner. */
function owned(db: ClusterView, owner: Summary, gone: ReadonlySet<ObjectId>): Fate[] {
  return db.topology.dependents(owner.id).map(({ id, owners }) => {
    const edges = db.topology.ownerEdges(id);
    const left = owners.length > 1 ? edges.filter(({ from }) => !gone.has(from)) : [];
    const present = left.find(({ from }) => db.presence(from) === 'present');
    const unseen = left.find(({ from }) => db.presence(from) === 'unseen');
    const effect = present ? 'other-owner' : unseen ? 'unseen-owner' : 'collected';
    return { id, effect, through: owner.id, edge: present ?? unseen ?? edges.find(({ from }) => from === owner.id) };
  });
}

function members({ topology }: ClusterView, release: ObjectId): Fate[] {
  if (!RELEASE_KINDS.includes(parseId(release).kindKey)) return [];
  return deletionOf(topology, release).map(({ edge, isDeleted }) => {
    return { id: edge.to, effect: isDeleted ? 'pruned' : 'unpruned', through: release, edge };
  });
}

/** Objects that other controllers delete without an owner reference, such as a Service's Endpoints. */
function followers(db: ClusterView, { id: through, kindKey, name }: Summary): Fate[] {
  const { topology } = db;
  const naming = (kind: string, type: Edge['type'], effect: Effect): Fate[] =>
    topology
      .incoming(through)
      .filter((edge) => edge.type === type && topology.get(edge.from)?.kindKey === kind)
      .map((edge) => ({ id: edge.from, effect, through, edge }));
  const defined = (effect: Effect): Fate[] =>
    db
      .outgoing(through)
      .filter(({ type }) => type === 'defines')
      .map((edge) => ({ id: edge.to, effect, through, edge }));
  switch (kindKey) {
    case NAMESPACE:
      return topology.everythingIn(name).map(({ id }) => ({ id, effect: 'contained', through }));
    case CRD:
      return defined('instance');
    case STATEFUL_SET:
      return defined('claim-kept');
    case CLAIM:
      return topology.outgoing(through).flatMap((edge) => (edge.type === 'binds' ? reclaimed(db, edge) : []));
    case NODE:
      return naming(POD, 'runs-on', 'stranded');
    case SERVICE:
      return naming(ENDPOINTS, 'binds', 'cleaned-up');
    case SERVICE_ACCOUNT:
      return naming(SECRET, 'binds', 'cleaned-up');
    default:
      return [];
  }
}

function reclaimed(db: ClusterView, edge: Edge): Fate[] {
  const { from: through, to: id } = edge;
  if (db.presence(id) === 'unseen') return [{ id, effect: 'unseen-volume', through, edge }];
  if (db.topology.get(id)?.kindKey !== VOLUME) return [];
  const spec = new Field(db.topology.body(id)).get('spec');
  // A claim may name a volume that another claim holds.
  const holder = spec.get('claimRef').stringMap;
  const claim = db.topology.get(through);
  if (holder.name !== undefined && (holder.name !== claim?.name || holder.namespace !== claim.namespace)) return [];
  const policy = spec.get('persistentVolumeReclaimPolicy').string;
  const effect = policy === 'Delete' ? 'reclaimed' : policy === 'Recycle' ? 'recycled' : 'retained';
  return [{ id, effect, through, edge: { ...edge, note: `reclaim policy ${policy ?? 'Retain'}` } }];
}
