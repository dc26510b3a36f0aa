import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { nameWithKind } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';
import { parseQuantity } from '@/lib/k8s/quantity';
import { equalitySelector, formatSelector } from '@/lib/k8s/selector';
import { counted, listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import type { Taint } from '@/lib/kinds/facts';
import { formatResource } from '@/lib/kinds/resources';
import { tolerates } from '@/lib/kinds/workloads/node-coverage';
import { podAmount } from '@/lib/kinds/workloads/template/amounts';
import { query } from '@/lib/query/query';
import { endAt, leadTo, type Obstacle, type Subject, type Trace } from './trace';
import { does, quoting, WHICH } from './wording';

/**
 * The scheduler reports only each node's first failed filter, and runs these first. Other reasons come from nodes that
 * passed them.
 */
const WRONG_NODE = /taint|node affinity|node selector|were unschedulable|NodeAffinity/;
const SET_BY_CONDITION = /^node\.kubernetes\.io\/(unreachable|not-ready|(disk|memory|pid)-pressure)$/;

export function traceUnschedulable(subject: Subject): Trace {
  const { summary, health, top } = subject;
  const siblings = `${top} ${summary.owners[0]?.name ?? ''} ${health.detail ?? ''}`;
  const obstacle = getOrCreate(subject.obstacles, siblings, () => findObstacle(subject));
  const say: Trace['say'] = (who) => `${does(who, 'fit')} on no node${quoting(objectionsIn(health.detail))}`;
  return obstacle?.(subject) ?? endAt(summary, `unschedulable ${top}`, say);
}

/** "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) had … . preemption: …" without its beginning and end. */
function objectionsIn(message = ''): string {
  return message
    .replace(/^0\/\d+ nodes are available: /, '')
    .replace(/\.? (no new claims to deallocate|preemption:).*/s, '');
}

function findObstacle({ db, summary, health }: Subject): Obstacle | undefined {
  const spec = new Field(db.topology.body(summary.id)).get('spec');
  const objections = objectionsIn(health.detail).split(/, (?=\d+ )/);
  const resource = objections.map((each) => /Insufficient (\S+?)\.?$/.exec(each)?.[1]).find(Boolean);
  if (resource !== undefined) return shortage(db, spec, resource);
  if (!objections.every((each) => WRONG_NODE.test(each)) || !db.topology.covers(NODE, null)) return undefined;

  const selector = equalitySelector(spec.get('nodeSelector').stringMap);
  const nodes = db.topology.list(NODE, null, selector);
  if (nodes.length === 0 && selector.length > 0) {
    const labels = formatSelector(selector);
    return (pod) =>
      endAt(
        pod.summary,
        `labels ${labels}`,
        (who) => `${does(who, 'ask')} for a node labelled ${labels}, and there is none`,
      );
  }
  const hasAffinity = spec.get('affinity', 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution').exists;
  return hasAffinity ? undefined : taintsOn(nodes, spec.itemsAt('tolerations'));
}

function shortage(db: ClusterView, spec: Field, resource: string): Obstacle | undefined {
  const wanted = podAmount(spec, 'requests', resource);
  if (wanted === 0) return undefined;
  const unit = resource === 'cpu' ? 'CPU' : `of ${resource}`;
  const amount = `${formatResource(resource, new Field(wanted))} ${unit}`;
  const most = mostOnAnyNode(db, resource);
  const isTooBig = wanted > most;
  const pool = formatSelector(equalitySelector(spec.get('nodeSelector').stringMap));
  // A full node pool is one cause for all pods that wait for it. A request that fits no node is its own workload's
  // cause.
  return ({ summary, top }) =>
    isTooBig
      ? endAt(summary, `too-big ${top}`, (who) => `${does(who, 'ask')} for ${amount}, more than any node has`)
      : endAt(
          summary,
          `full ${resource} ${pool}`,
          (who) => `${does(who, 'ask')} for ${amount}, and no eligible node has that much free`,
        );
}

const mostOnAnyNode = query((db: ClusterView, resource: string): number => {
  if (!db.topology.covers(NODE, null)) return Infinity;
  return db.topology
    .list(NODE, null)
    .map(({ id }) => parseQuantity(new Field(allocatableOn(db, id)).get(resource).value) ?? 0)
    .reduce((a, b) => Math.max(a, b), 0);
});

/** Nodes are many and large, so each is parsed once for each write to it. */
const allocatableOn = query(
  (db: ClusterView, node: string) => new Field(db.topology.body(node)).get('status', 'allocatable').value,
);

function taintsOn(nodes: readonly Summary[], tolerations: readonly Field[]): Obstacle | undefined {
  const barred = nodes.map((node) => ({
    node,
    taints: (node.facts.taints ?? []).filter((taint) => !tolerations.some((each) => tolerates(each, taint))),
  }));
  if (barred.length === 0 || barred.some(({ taints }) => taints.length === 0)) return undefined;
  const unwell = barred.find(({ taints }) => taints.every(({ key }) => SET_BY_CONDITION.test(key)))?.node;
  if (unwell) {
    return (pod) => {
      const next = pod.isTroubled(unwell.id) ? pod.trace(unwell.id) : undefined;
      return next && leadTo(pod.summary, next, (who) => `${does(who, 'wait')} for Node ${unwell.name}`, WHICH);
    };
  }
  const names = unique(barred.flatMap(({ taints }) => taints.slice(0, 1).map(formatTaint))).sort();
  const [only] = nodes;
  const where = only && nodes.length === 1 ? nameWithKind(only.id) : `all ${counted(nodes.length, 'eligible node')}`;
  const what = `${names.length === 1 ? 'taint' : 'taints'} ${listed(names)} on ${where}`;
  return (pod) => endAt(pod.summary, `taints ${names.join()}`, (who) => `${does(who, 'do')} not tolerate the ${what}`);
}

function formatTaint({ key, value, effect }: Taint): string {
  return `${key}${value && `=${value}`}:${effect}`;
}
