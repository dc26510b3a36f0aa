import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate, groupBy } from '@/lib/k8s/collections';
import { parseId, splitKindKey, type ObjectId } from '@/lib/k8s/identity';
import type { SourceInfo } from '@/lib/k8s/source-info';
import { compareText } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';
import { computedIncoming } from '@/lib/store/computed-edges';
import { caveatsOf, changeNotes, deletionNotes } from './caveats';
import { collection, type Fate } from './collection';
import { directDependents, indirectDependents } from './dependents';
import { effectOfDeletion, effectsOfChange } from './effect-of';
import { groupsOf, type ImpactGroup } from './groups';

export type Scenario = { notes: string[]; groups: ImpactGroup[] };

/** What depends on an object: what a change to it would do, and what its deletion would. */
export type Impact = {
  node: Node;
  change: Scenario;
  /** `deleted` counts every object that is deleted with the subject, including each pod. */
  deletion: Scenario & { deleted: { kind: string; count: number }[] };
  caveats: string[];
};

export function impact(db: ClusterView, subject: ObjectId, source: SourceInfo['type']): Impact {
  return {
    node: db.node(subject),
    change: ifChanged(db, subject),
    deletion: ifDeleted(db, subject),
    caveats: caveatsOf(db, source),
  };
}

/** The first lookup of the edges to a kind works them out for the whole cluster. This makes one step of each. */
export function impactSteps(db: ClusterView, subject: ObjectId): ((db: ClusterView) => void)[] {
  const gone = [subject, ...collection(db, subject).deleted.map(({ id }) => id)];
  return [...groupBy(gone, (id) => parseId(id).kindKey).values()].map(([id]) => (current) => {
    computedIncoming(current, id, () => false);
  });
}

function ifChanged(db: ClusterView, subject: ObjectId): Scenario {
  const { topology } = db;
  const origins = new Set([subject]);
  const direct = directDependents(db, origins, (dependency) => effectsOfChange(db, dependency, subject));
  // What happens to a ReplicaSet happens to its pods.
  const inherited = direct
    .filter(({ edge }) => edge?.type === 'owns')
    .flatMap((fate): Fate[] => {
      const owned = topology.get(fate.id);
      return (owned ? topology.descendants(owned) : []).map(({ id }) => ({ ...fate, id, through: fate.id }));
    });
  const firstHand = [...direct, ...inherited].filter(
    ({ id, edge }) => id !== subject && !(edge?.type === 'owns' && topology.get(id)?.facts.dormant),
  );
  const fates = [...firstHand, ...indirectDependents(db, origins, firstHand)];
  return { notes: changeNotes(db, subject), groups: groupsOf(db, subject, fates) };
}

function ifDeleted(db: ClusterView, subject: ObjectId): Impact['deletion'] {
  const { deleted, spared } = collection(db, subject);
  const gone = new Set([subject, ...deleted.map(({ id }) => id)]);
  const services = new Map<ObjectId, boolean>();
  const keepsPods = (service: ObjectId): boolean =>
    getOrCreate(services, service, () =>
      db
        .outgoing(service)
        .some(({ type, to }) => type === 'selects' && !gone.has(to) && db.topology.get(to)?.facts.ready),
    );
  const direct = directDependents(db, gone, (dependency) =>
    // `collection` has already handled these edge types.
    ['owns', 'defines', 'deploys'].includes(dependency.edge.type) ? [] : [effectOfDeletion(dependency, keepsPods)],
  );
  const fates = [...deleted, ...spared, ...direct, ...indirectDependents(db, gone, direct)];
  return {
    notes: deletionNotes(db, subject),
    groups: groupsOf(db, subject, fates),
    deleted: [...groupBy(deleted, ({ id }) => parseId(id).kindKey)]
      .map(([key, { length }]) => ({ kind: splitKindKey(key).kind, count: length }))
      .sort((a, b) => b.count - a.count || compareText(a.kind, b.kind)),
  };
}
