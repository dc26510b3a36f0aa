import type { ClusterView, Observation, Rule } from '@/lib/analysis/health/cluster-view';
import { readinessOf } from '@/lib/analysis/health/readiness';
import { cachedBackingOf, selectedPods } from '@/lib/analysis/posture/network/backing';
import { groupByWorkload } from '@/lib/analysis/posture/workloads';
import { unique } from '@/lib/k8s/collections';
import { isOfKind, nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { DAEMON_SET, HPA, POD } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import type { FindingEvidence } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { membersOf } from '@/lib/kinds/networking/service-backing';
import { selectorOf } from '@/lib/kinds/targets';
import { disruptionBudget } from '@/lib/kinds/workloads/disruption-budget';
import { query } from '@/lib/query/query';
import { inEveryNamespace } from './by-namespace';

const BUDGET = disruptionBudget.key;

export const blockedEvictionsIn = query((db: ClusterView, namespace: string): Observation[] =>
  db.topology.list(BUDGET, namespace).flatMap(({ id }) => findingsOn(db, id)),
);

export const blockedEviction: Rule = {
  id: 'blocked-eviction',
  severity: 'warning',
  level: 'object',
  title: 'Disruption budgets that allow no eviction',
  summary: 'A PodDisruptionBudget can never allow an eviction, so draining a Node of its pods never ends.',
  help: 'Add a replica, or let one pod be unavailable. Keep each pod under one budget.',
  find: inEveryNamespace(blockedEvictionsIn),
};

const limitsOf = query((db: ClusterView, id: ObjectId) => {
  const spec = db.context().body(id).get('spec');
  return { least: spec.get('minAvailable').intOrString, most: spec.get('maxUnavailable').intOrString };
});

const findingsOn = query((db: ClusterView, id: ObjectId): Observation[] => {
  const budget = db.topology.get(id);
  const selector = budget && selectorOf(budget);
  if (!budget || !selector || leavesRoom(db, id)) return [];
  const backing = cachedBackingOf(db, budget, selector);
  const members = membersOf(backing);
  const workloads = [...groupByWorkload(db.topology, members).keys()]
    // A drain leaves a DaemonSet's pods alone, and a Job's pods end by themselves.
    .filter(({ kindKey, group, facts }) => !facts.wantsNoPods && kindKey !== DAEMON_SET && group !== 'batch');
  const cause = workloads.length > 0 ? (byLimit(db, budget, workloads) ?? byRival(db, budget, members)) : undefined;
  if (cause === undefined) return [];
  return [
    {
      object: id,
      // An operator that owns such a budget, as for a database's primary, moves the pod itself during a drain.
      severity: budget.owners.length > 0 ? 'info' : 'warning',
      message: `${nameWithKind(id)} can never allow an eviction: ${cause.reason}`,
      related: workloads.map((workload) => workload.id),
      evidence: [{ object: id }, ...cause.evidence],
    },
  ];
});

/** A fast path that clears most budgets after looking at only one pod. */
function leavesRoom(db: ClusterView, id: ObjectId): boolean {
  const { least, most } = limitsOf(db, id);
  const [pod] = selectedPods(db, id);
  return least === undefined && !isZero(most) && (pod === undefined || rivalsAt(db, id, pod.id).length === 0);
}

function isZero(limit: number | string | undefined): boolean {
  return limit === 0 || limit === '0%';
}

function rivalsAt({ topology }: ClusterView, budget: ObjectId, pod: ObjectId): ObjectId[] {
  return topology
    .incoming(pod, (type) => type === 'governs')
    .flatMap(({ from }) => (from !== budget && isOfKind(from, BUDGET) ? from : []));
}

type Cause = { reason: string; evidence: FindingEvidence[] };

function byLimit(db: ClusterView, { id, namespace }: Summary, workloads: readonly Summary[]): Cause | undefined {
  const { least, most } = limitsOf(db, id);
  if (isZero(most)) return { reason: `its maxUnavailable is ${String(most)}`, evidence: [] };
  if (least === '100%') return { reason: 'its minAvailable is 100%', evidence: [] };
  if (least === undefined || !db.topology.covers(POD, namespace)) return undefined;
  const sizes = workloads.map((workload) => largestSize(db, workload));
  const total = sizes.reduce((sum, { pods }) => sum + pods, 0);
  // The controller rounds a percentage up.
  const needed = typeof least === 'number' ? least : Math.ceil((parseInt(least) * total) / 100);
  if (!Number.isFinite(total) || !(needed >= total)) return undefined;
  const names = listed(workloads.map((workload) => nameWithKind(workload.id)));
  return {
    reason: `its minAvailable is ${least}, and ${names} ${workloads.length > 1 ? 'have' : 'has'} ${counted(total, 'pod')}`,
    evidence: sizes.flatMap(({ evidence }) => evidence),
  };
}

/** The most replicas that the workload can have, or Infinity if unknown. */
function largestSize(db: ClusterView, workload: Summary): { pods: number; evidence: FindingEvidence[] } {
  const { id, kindKey, owners } = workload;
  const scalers = db.topology.incoming(id, (type) => type === 'scales').filter(({ type }) => type === 'scales');
  const [scaler] = scalers.flatMap(({ from }) => db.topology.get(from) ?? []);
  if (scaler) {
    const most = scaler.kindKey === HPA ? db.context().body(scaler.id).get('spec', 'maxReplicas').number : undefined;
    return { pods: most ?? Infinity, evidence: [{ object: scaler.id, fields: ['spec.maxReplicas'] }] };
  }
  if (kindKey === POD) return { pods: owners.length === 0 ? 1 : Infinity, evidence: [] };
  const pods = readinessOf(db, workload)?.wanted ?? db.context().body(id).get('spec', 'replicas').number;
  return { pods: pods ?? Infinity, evidence: [{ object: id, fields: ['spec.replicas'] }] };
}

/** The API server refuses to evict a pod that is under two budgets. */
function byRival(db: ClusterView, { id }: Summary, members: readonly Summary[]): Cause | undefined {
  const rivals: ObjectId[] = [];
  for (const member of members) {
    const own = rivalsAt(db, id, member.id);
    if (own.length === 0) return undefined;
    rivals.push(...own);
  }
  const others = unique(rivals);
  return {
    reason: `its pods are also under ${listed(others.map(nameWithKind))}, and a pod under two budgets cannot be evicted`,
    evidence: others.map((object) => ({ object })),
  };
}
