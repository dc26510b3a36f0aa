import { brokenCalls } from '@/lib/analysis/hazards/calls/broken-calls';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { isTraffic } from '@/lib/k8s/edge-types';
import { isIn, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';
import { isOldRevision, roleOf } from '@/lib/store/family';
import { edgesToAbsent } from './broken-calls';
import { workloadGroupCard } from './cards';
import { equivalentPodsAmong } from './equivalent-pods';
import type { Card } from './map-view';
import { membersOf, templateEdges, workloadGroupsOf, type WorkloadGroup } from './workload-groups';

/** The part of a namespace's map that depends only on references, so status changes do not invalidate it. */
type Plan = {
  groups: ReadonlyMap<ObjectId, WorkloadGroup>;
  /** The root of each member's group, which is its card's key. */
  cardOf: ReadonlyMap<ObjectId, string>;
  /** The objects that belong to no group. Their summaries hold references but no status. */
  loose: Summary[];
  /** The objects that get their own card unless they belong to a group. */
  standalone: ObjectId[];
  equivalentPods: ReadonlySet<ObjectId>;
  sent: Edge[];
};

export type Architecture = Pick<Plan, 'cardOf' | 'loose' | 'standalone'> & { cards: Card[]; traffic: Edge[] };

export function architectureOf(db: ClusterView, namespace: string): Architecture {
  const { groups, cardOf, loose, standalone, sent } = planOf(db, namespace);
  const cards = [...groups.keys()].flatMap((root) => cardOfGroup(db, `${namespace} ${root}`) ?? []);
  return {
    cards,
    cardOf,
    loose,
    standalone,
    traffic: [...sent, ...ofTroubled(db, namespace), ...inboundTo(db, namespace), ...toAbsent(db, namespace)],
  };
}

const planOf = query(({ wiring: db }: ClusterView, namespace: string): Plan => {
  const { topology } = db;
  const objects = topology.everythingIn(namespace);
  const equivalentPods = equivalentPodsAmong(db, objects);
  const current = objects.filter((summary) => !equivalentPods.has(summary.id) && !isOldRevision(topology, summary));
  const wired = current.map((summary) => ({
    summary,
    owning: topology.ownerEdges(summary.id).filter(({ from }) => topology.get(from)),
    declared: topology.declared(summary, equivalentPods),
  }));
  const standIns = templateEdges(topology, current);
  const groups = workloadGroupsOf(db, objects, [
    ...wired.flatMap(({ owning, declared }) => [...owning, ...declared]),
    ...standIns,
  ]);
  const cardOf = new Map(groups.flatMap((group) => membersOf(group).map((id) => [id, group.root] as const)));
  const loose = objects.filter(({ id }) => !cardOf.has(id));
  const standsAlone = ({ kindKey }: Summary): boolean =>
    kindKey === NODE || ['gateway', 'route', 'service'].includes(topology.definition(kindKey).role ?? '');
  const senders = wired.filter(({ summary }) => roleOf(topology, summary.id) !== 'bookkeeping');
  return {
    groups: new Map(groups.map((group) => [group.root, group])),
    cardOf,
    loose,
    standalone: loose.filter(standsAlone).map(({ id }) => id),
    equivalentPods,
    sent: [...senders.flatMap(({ declared }) => declared), ...standIns].filter(isTraffic),
  };
});

/** The key is the namespace and the group's root. */
const groupAt = query((db: ClusterView, key: string) => {
  const space = key.indexOf(' ');
  return planOf(db, key.slice(0, space)).groups.get(key.slice(space + 1));
});

const cardOfGroup = query((db: ClusterView, key: string) => {
  const group = groupAt(db, key);
  return group && workloadGroupCard(db, group);
});

/** The edges of failing replicas. They add no new link, but may mark a link as leading to a cause. */
const ofTroubled = query((db: ClusterView, namespace: string) => {
  const { equivalentPods } = planOf(db, namespace);
  return db
    .notable()
    .filter((id) => equivalentPods.has(id))
    .flatMap((id) => [...db.topology.incoming(id), ...db.topology.outgoing(id)])
    .filter((edge) => isIn(edge.from, namespace) && isTraffic(edge));
});

const toAbsent = query((db: ClusterView, namespace: string) =>
  edgesToAbsent(brokenCalls(db)).filter(({ from, to }) => isIn(from, namespace) || isIn(to, namespace)),
);

const inboundTo = query(({ wiring: { topology } }: ClusterView, namespace: string) =>
  topology
    .crossNamespaceReferrers()
    .filter((referrer) => referrer.namespace !== namespace && !isOldRevision(topology, referrer))
    .flatMap((referrer) => topology.declared(referrer))
    .filter((edge) => parseId(edge.to).namespace === namespace && isTraffic(edge)),
);
