// Simulates draining Nodes.
import { findingOf, type ClusterView, type Rule } from '@/lib/analysis/health/cluster-view';
import { workloadOf } from '@/lib/analysis/posture/workloads';
import { getOrCreate, groupBy, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { isRecord } from '@/lib/k8s/json';
import { DAEMON_SET, JOB, NODE } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { namedIds, podsUsing } from '@/lib/kinds/targets';
import { podAmount } from '@/lib/kinds/workloads/template/amounts';
import { podsOf } from '@/lib/store/family';
import { domainOf, keptApartBy, objector, tallied } from './pods/placement';

const BUDGET = 'policy/PodDisruptionBudget';
const common = { severity: 'warning', level: 'preview' } as const;
const blocked: Rule = {
  ...common,
  id: 'drain-blocked',
  title: 'Budgets that would block a drain',
  summary: 'A PodDisruptionBudget would not let a pod of the Node be evicted.',
  help: 'Add a replica, fix the pods that are not ready, or loosen the budget.',
};
const stranded: Rule = {
  ...common,
  id: 'drain-no-node',
  title: 'Evicted pods with nowhere to go',
  summary: 'No other Node could take an evicted pod, or nothing would recreate it.',
  help: 'Add a Node that fits, or make room, before the drain.',
};
const outage: Rule = {
  ...common,
  id: 'drain-no-replica',
  title: 'Workloads that a drain would stop',
  summary: 'Every ready pod of a workload is on the Nodes to be drained.',
  help: 'Add a replica on another Node first, or accept the pause.',
};
export const DRAIN_RULES = [blocked, stranded, outage];

export function drain(db: ClusterView, nodes: readonly ObjectId[]): { findings: Finding[]; restarts: ObjectId[] } {
  const { topology } = db;
  // kubectl leaves a DaemonSet's pods and static pods where they are.
  const evicted = nodes
    .flatMap((node) => podsUsing(node, topology))
    .filter(
      ({ owners, health }) =>
        health.state !== 'terminating' && !owners.some(({ kind }) => kind === DAEMON_SET || kind === NODE),
    );
  const homeless = place(
    db,
    evicted.filter(({ owners }) => owners.length > 0),
    nodes,
  );
  const byWorkload = [...groupBy(evicted, (pod) => workloadOf(topology, pod))];
  const findings = byWorkload.flatMap(([workload, pods]): Finding[] => {
    const name = nameWithKind(workload.id);
    const about = { object: workload.id, related: unique(pods.flatMap((pod) => namedIds(pod, NODE))) };
    if (pods[0].owners.length === 0)
      return [findingOf(stranded, { ...about, message: `${name} has no controller, so nothing would recreate it` })];
    const [why, ...more] = pods.flatMap(({ id }) => homeless.get(id) ?? []);
    const ready = podsOf(topology, workload).filter(({ facts }) => facts.ready);
    const isStopped = ready.length > 0 && ready.every((pod) => pods.includes(pod)) && pods[0].owners[0]?.kind !== JOB;
    // A disruption budget makes each eviction wait for the previous pod's replacement.
    const isPaced = pods.length > 1 && budgetsOf(db, pods[0]).length > 0;
    return [
      ...(why === undefined
        ? []
        : [
            findingOf(stranded, {
              ...about,
              message: `${counted(more.length + 1, 'pod')} of ${name} would have nowhere to go: ${why}`,
            }),
          ]),
      ...(isStopped && !isPaced
        ? [
            findingOf(outage, {
              ...about,
              message: `${name} would have no replica left: ${ready.length > 1 ? `all ${ready.length} of its ready pods are` : 'its only ready pod is'} on ${listed(about.related.map((id) => parseId(id).name))}`,
            }),
          ]
        : []),
    ];
  });
  const restarts = byWorkload.flatMap(([{ id }, [pod]]) => (pod.owners.length > 0 ? id : []));
  return { findings: [...blockers(db, evicted, homeless), ...findings], restarts };
}

function budgetsOf({ topology }: ClusterView, pod: Summary): ObjectId[] {
  return unique(
    topology
      .incoming(pod.id, (type) => type === 'governs')
      .flatMap(({ from }) => (parseId(from).kindKey === BUDGET ? from : [])),
  );
}

function blockers(db: ClusterView, evicted: readonly Summary[], homeless: ReadonlyMap<ObjectId, string>): Finding[] {
  const covered = evicted.flatMap((pod) =>
    budgetsOf(db, pod).map((budget, _, all) => ({ budget, pod, isShared: all.length > 1 })),
  );
  return [...groupBy(covered, ({ budget }) => budget)].flatMap(([budget, group]) => {
    const body = new Field(db.topology.body(budget));
    const allowed = body.get('status', 'disruptionsAllowed').number;
    const isWhole =
      (body.get('status', 'currentHealthy').number ?? 0) >= (body.get('status', 'desiredHealthy').number ?? 0);
    const letsUnreadyGo = isWhole || body.get('spec', 'unhealthyPodEvictionPolicy').string === 'AlwaysAllow';
    const pods = group.map(({ pod }) => pod).filter(({ facts }) => facts.ready ?? !letsUnreadyGo);
    // An unschedulable replacement never becomes ready, so it uses up the disruption budget for good.
    const lost = pods.filter(({ id }) => homeless.has(id)).length;
    const why = group.some(({ isShared }) => isShared)
      ? 'a pod is under more than one budget'
      : allowed === 0 && pods.length > 0
        ? 'it allows no disruption now'
        : allowed !== undefined && pods.length > allowed && lost >= allowed
          ? `it allows ${counted(allowed, 'disruption')}, and the evicted pods would not come back`
          : undefined;
    const message = `${nameWithKind(budget)} would block the drain: ${why ?? ''}`;
    return why === undefined
      ? []
      : findingOf(blocked, { object: budget, message, related: group.map(({ pod }) => pod.id) });
  });
}

/** Puts each pod on the first Node with room. For each pod that fits nowhere, returns every Node's reason. */
function place(db: ClusterView, pods: readonly Summary[], drained: readonly ObjectId[]): Map<ObjectId, string> {
  const { topology } = db;
  const nodes = topology.list(NODE, null).filter(({ id }) => !drained.includes(id));
  const residents = new Map<ObjectId, { spec: Field; owner?: string }[]>();
  const residentOf = ({ id, namespace, owners }: Summary): { spec: Field; owner?: string } => ({
    spec: new Field(topology.body(id)).get('spec'),
    owner: `${namespace ?? ''}/${owners[0]?.name ?? id}`,
  });
  const on = ({ id }: Summary): ReturnType<typeof residentOf>[] =>
    getOrCreate(residents, id, () => podsUsing(id, topology).map(residentOf));
  const homeless = new Map<ObjectId, string>();
  for (const summary of pods) {
    const body = topology.body(summary.id);
    const pod = new Field({ ...body, spec: { ...(isRecord(body?.spec) && body.spec), nodeName: undefined } });
    const [objection, self] = [objector(db, pod, summary.namespace ?? ''), residentOf(summary)];
    const hasSibling = (node: Summary): boolean =>
      keptApartBy(pod).some((key) =>
        nodes.some(
          (other) =>
            domainOf(other, key) === domainOf(node, key) && on(other).some(({ owner }) => owner === self.owner),
        ),
      );
    const refusal = (node: Summary): string | undefined =>
      objection(node, (resource) =>
        on(node).reduce((sum, { spec }) => sum + podAmount(spec, 'requests', resource), 0),
      ) ?? (hasSibling(node) ? 'has a pod that it keeps apart from' : undefined);
    const home = nodes.find((node) => refusal(node) === undefined);
    if (home) on(home).push(self);
    else homeless.set(summary.id, tallied(nodes.flatMap((node) => refusal(node) ?? [])) || 'there is no other Node');
  }
  return homeless;
}
