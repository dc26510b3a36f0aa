import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import type { Edge, Node } from '@/lib/k8s/wire';
import { workloadsAbove } from '@/lib/store/family';
import type { Fate } from './collection';
import { EFFECTS, type Effect } from './effects';

const MOST_ENTRIES = 200;
const MOST_EDGES = 10;
const HARMLESS_AT_START = new Set<Effect>(['optional', 'unmounted', 'still-named']);

export type ImpactEntry = {
  node: Node;
  /** How many of the workload's pods are affected. */
  pods: number;
  /** The objects between the subject and this one, nearest the subject first. */
  via: ObjectId[];
  /** The fields that make the last step. */
  edges: Edge[];
  /** A step of the path is inferred. */
  inferred?: true;
};

/** `total` counts the entries, of which only the first are given. */
export type ImpactGroup = (typeof EFFECTS)[Effect] & { effect: Effect; total: number; entries: ImpactEntry[] };

/** Groups fates by effect, and folds pods and revisions into their workloads. An object's first fate gives its path. */
export function groupsOf(db: ClusterView, subject: ObjectId, fates: readonly Fate[]): ImpactGroup[] {
  const { topology } = db;
  const ownChain = new Set([subject, ...workloadsAbove(topology, subject)]);
  const holderOf = (id: ObjectId): ObjectId =>
    workloadsAbove(topology, id).findLast((above) => !ownChain.has(above)) ?? id;
  const byObject = groupBy(fates, ({ id }) => id);
  const pathTo = (fate: Fate): Fate[] => {
    const path = new Set([fate]);
    for (const { through } of path) {
      const steps = byObject.get(through) ?? [];
      const step = steps.find(({ edge }) => !edge?.inferred) ?? steps[0];
      if (step) path.add(step);
    }
    return [...path].reverse();
  };

  const entryOf = (holder: ObjectId, members: [Fate, ...Fate[]]): ImpactEntry => {
    // The workload's own field is the one to edit. Its pods only repeat it.
    const telling = members.find(({ id }) => id === holder) ?? members[0];
    const path = pathTo(telling);
    const own = members.filter(({ id }) => id === telling.id).flatMap(({ edge }) => edge ?? []);
    const byField = groupBy(own, ({ field, note }) => `${field} ${note ?? ''}`);
    return {
      node: db.node(holder),
      pods: unique(members.map(({ id }) => id)).filter((id) => id !== holder && parseId(id).kindKey === POD).length,
      via: unique(path.map(({ id }) => holderOf(id))).filter(
        (id) => id !== holder && !workloadsAbove(topology, id).includes(subject),
      ),
      edges: [...byField.values()].slice(0, MOST_EDGES).map(([edge]) => edge),
      ...(path.some(({ edge }) => edge?.inferred) && { inferred: true }),
    };
  };

  // A workload that is directly affected is not listed again for its old revisions, or for an indirect effect.
  const isFaint = ({ effect }: Fate): boolean => effect === 'dormant' || effect === 'downstream';
  const firstHand = new Set(fates.filter((fate) => !isFaint(fate)).map(({ id }) => holderOf(id)));
  // One required reference stops a workload from starting, whatever its optional references allow.
  const stopped = new Set(fates.flatMap(({ id, effect }) => (effect === 'cannot-start' ? holderOf(id) : [])));
  const isOutdone = ({ id, effect }: Fate): boolean => HARMLESS_AT_START.has(effect) && stopped.has(holderOf(id));
  // When a release prunes a workload, the workload's pods are listed with it.
  const pruned = new Set(fates.flatMap(({ id, effect }) => (effect === 'pruned' ? id : [])));
  const byEffect = groupBy(
    fates.filter((fate) => !isOutdone(fate) && (!isFaint(fate) || !firstHand.has(holderOf(fate.id)))),
    ({ id, effect }) => (effect === 'collected' && pruned.has(holderOf(id)) ? 'pruned' : effect),
  );
  return (Object.keys(EFFECTS) as Effect[]).flatMap((effect) => {
    const holders = [...groupBy(byEffect.get(effect) ?? [], ({ id }) => holderOf(id))];
    const entries = holders.slice(0, MOST_ENTRIES).map(([holder, members]) => entryOf(holder, members));
    return entries.length === 0 ? [] : [{ effect, ...EFFECTS[effect], total: holders.length, entries }];
  });
}
