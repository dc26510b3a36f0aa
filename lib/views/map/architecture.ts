import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate } from '@/lib/k8s/collections';
import { isTraffic } from '@/lib/k8s/edge-types';
import { CLUSTER_SCOPE, isIn, parseId, type ObjectId } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import { NODE } from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';
import type { Reference, Summary } from '@/lib/kinds/definition';
import { isOldRevision, roleOf } from '@/lib/store/family';
import type { Topology } from '@/lib/store/topology';
import { ApplicationCards } from './application-cards';
import { equivalentPodsAmong } from './equivalent-pods';
import { workloadGroupsOf, templateEdges } from './workload-groups';

const MOST_KEPT = 32;

/** What a namespace's diagram is made of. The summaries in it may be outdated in all but their wiring. */
export type Architecture = {
  applications: ApplicationCards;
  /** The objects that no application has. */
  loose: Summary[];
  /** What gets a card of its own unless an application has it. */
  standalone: ObjectId[];
  traffic: Edge[];
};

/** All of it that follows from the wiring alone, which no change of state touches. */
type Plan = Omit<Architecture, 'traffic'> & {
  objects: readonly Summary[];
  /** The objects with an owner that is absent or elsewhere, and what was so of those owners. */
  strays: Summary[];
  strayOwners: unknown;
  equivalentPods: ReadonlySet<ObjectId>;
  /** Traffic that leaves the namespace is not kept. */
  senders: { summary: Summary; edges?: Edge[] }[];
  standIns: Edge[];
};

const plans = new WeakMap<Topology, Map<string, Plan>>();

/** `objects` is everything in the namespace. */
export function architectureOf(db: ClusterView, namespace: string, objects: readonly Summary[]): Architecture {
  const { topology } = db;
  const { applications, loose, standalone, equivalentPods, senders, standIns } = currentPlan(db, namespace, objects);
  // These add no link, but may put one on the way to a cause.
  const troubled = db
    .notable()
    .filter((id) => equivalentPods.has(id))
    .flatMap((id) => [...topology.incoming(id), ...topology.outgoing(id)])
    .filter(({ from }) => isIn(from, namespace));
  const sent = senders.flatMap(({ summary, edges }) => edges ?? topology.declared(summary, equivalentPods));
  const traffic = [...sent, ...standIns, ...troubled];
  return { applications, loose, standalone, traffic: traffic.filter(isTraffic) };
}

function currentPlan(db: ClusterView, namespace: string, objects: readonly Summary[]): Plan {
  // What a cluster-scoped object owns may be anywhere.
  if (namespace === CLUSTER_SCOPE) return planOf(db, namespace, objects);
  const kept = plans.get(db.topology) ?? new Map<string, Plan>();
  plans.set(db.topology, kept);
  const last = kept.get(namespace);
  kept.delete(namespace);
  const plan = getOrCreate(kept, namespace, () =>
    last && stillHolds(db, last, objects) ? { ...last, objects } : planOf(db, namespace, objects),
  );
  for (const oldest of [...kept.keys()].slice(0, -MOST_KEPT)) kept.delete(oldest);
  return plan;
}

function stillHolds(db: ClusterView, plan: Plan, objects: readonly Summary[]): boolean {
  return (
    plan.objects.length === objects.length &&
    objects.every((summary, at) => isWiredAlike(summary, plan.objects[at])) &&
    deepEqual(plan.strayOwners, ownersOf(db, plan.strays))
  );
}

function isWiredAlike(a: Summary, b: Summary | undefined): boolean {
  const wiring = ({ id, uid, labels, owners, references, facts }: Summary): unknown[] => [
    [id, uid, labels, owners, references],
    [facts.dormant, facts.templateLabels, facts.customWorkload],
  ];
  return a === b || (b !== undefined && deepEqual(wiring(a), wiring(b)));
}

function ownersOf(db: ClusterView, strays: readonly Summary[]): unknown {
  const { topology } = db;
  return strays.map(({ id }) =>
    topology.ownerEdges(id).map(({ from }) => [from, topology.get(from) ?? db.presence(from)]),
  );
}

function planOf(db: ClusterView, namespace: string, objects: readonly Summary[]): Plan {
  const { topology } = db;
  const equivalentPods = equivalentPodsAmong(db, objects);
  const current = objects.filter((summary) => !equivalentPods.has(summary.id) && !isOldRevision(topology, summary));
  const wired = current.map((summary) => ({
    summary,
    owning: topology.ownerEdges(summary.id).filter(({ from }) => topology.get(from)),
    declared: topology.declared(summary, equivalentPods),
  }));
  const standIns = templateEdges(topology, current);
  const edges = [...wired.flatMap(({ owning, declared }) => [...owning, ...declared]), ...standIns];
  const strays = wired
    .filter(({ summary, owning }) => owning.filter(({ from }) => isIn(from, namespace)).length < summary.owners.length)
    .map(({ summary }) => summary);
  const staysHere = (reference: Reference): boolean =>
    ('id' in reference ? parseId(reference.id) : reference).namespace === namespace;
  const standsAlone = ({ kindKey }: Summary): boolean =>
    kindKey === NODE || ['gateway', 'route', 'service'].includes(topology.definition(kindKey).role ?? '');
  const applications = new ApplicationCards(db, workloadGroupsOf(db, objects, edges));
  const loose = objects.filter(({ id }) => !applications.cardOf.has(id));
  return {
    objects,
    strays,
    strayOwners: ownersOf(db, strays),
    equivalentPods,
    applications,
    loose,
    standalone: loose.filter(standsAlone).map(({ id }) => id),
    senders: wired
      .filter(({ summary }) => summary.references.some(isTraffic) && roleOf(topology, summary.id) !== 'bookkeeping')
      .map(({ summary, declared }) => ({
        summary,
        edges: summary.references.filter(isTraffic).every(staysHere) ? declared.filter(isTraffic) : undefined,
      })),
    standIns,
  };
}
