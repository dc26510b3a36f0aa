import type { Field } from '@/lib/k8s/field';
import type { ObjectId } from '@/lib/k8s/identity';
import { own } from '@/lib/k8s/json';
import { NODE } from '@/lib/k8s/kind-keys';
import { equalitySelector, matches, type Labels } from '@/lib/k8s/selector';
import type { RuleContext, Summary } from '@/lib/kinds/definition';
import type { Taint } from '@/lib/kinds/facts';
import { namedIds } from '@/lib/kinds/targets';
import { livePods } from './by-pods';

/** `missed`: the node should run a pod and has no ready one. `excluded`: the template keeps pods off it. */
type NodeCoverage = { node: Summary; status: 'covered' | 'missed' | 'excluded'; why?: string };

/** The taints that the DaemonSet controller makes every one of its pods tolerate. */
const TOLERATED =
  /^node\.kubernetes\.io\/(not-ready|unreachable|disk-pressure|memory-pressure|pid-pressure|unschedulable)$/;

/** While a node's pod is being replaced, the ready pod is preferred. */
export function podsByNode(pods: Summary[]): Map<ObjectId, Summary> {
  const readyLast = pods.toSorted((a, b) => Number(a.facts.ready ?? false) - Number(b.facts.ready ?? false));
  return new Map(readyLast.flatMap((pod) => namedIds(pod, NODE).map((node) => [node, pod] as const)));
}

/** Whether the DaemonSet covers each Node. The DaemonSet must be the subject of `ctx`. */
export function nodeCoverage(daemonSet: Summary, ctx: RuleContext): NodeCoverage[] {
  const spec = ctx.body(daemonSet.id).get('spec', 'template', 'spec');
  const pods = podsByNode(livePods(ctx));
  return ctx.list(NODE, null).map((node) => {
    const pod = pods.get(node.id);
    if (pod?.facts.ready) return { node, status: 'covered' };
    if (pod) return { node, status: 'missed', why: `pod ${pod.name} is not ready` };
    const why = exclusion(spec, node, true);
    return why === undefined ? { node, status: 'missed', why: 'no pod' } : { node, status: 'excluded', why };
  });
}

/** Why a pod with this spec cannot be scheduled on the Node, ignoring free resources. */
export function exclusion(spec: Field, node: Summary, isDaemon: boolean): string | undefined {
  if (!matches(equalitySelector(spec.get('nodeSelector').stringMap), node.labels))
    return 'does not match the node selector';
  const terms = spec.itemsAt(
    'affinity',
    'nodeAffinity',
    'requiredDuringSchedulingIgnoredDuringExecution',
    'nodeSelectorTerms',
  );
  if (terms.length > 0 && !terms.some((term) => matchesTerm(term, node))) return 'does not match the node affinity';
  const tolerations = spec.itemsAt('tolerations');
  const taint = node.facts.taints?.find((each) => {
    const { key } = each;
    if (isDaemon && TOLERATED.test(key)) return false;
    if (isDaemon && key === 'node.kubernetes.io/network-unavailable' && spec.get('hostNetwork').isTrue) return false;
    return !tolerations.some((toleration) => tolerates(toleration, each));
  });
  return taint && `has the taint ${taint.key}:${taint.effect}`;
}

export function matchesTerm(term: Field, node: Summary): boolean {
  const results = [
    ...term.itemsAt('matchExpressions').map((item) => holds(item, node.labels)),
    ...term.itemsAt('matchFields').map((item) => holds(item, { 'metadata.name': node.name })),
  ];
  return results.length > 0 && results.every(Boolean);
}

function holds(requirement: Field, labels: Labels): boolean {
  const key = requirement.get('key').string ?? '';
  const operator = requirement.get('operator').string ?? '';
  const values = requirement.get('values').strings;
  if (operator === 'Gt') return Number(own(labels, key)) > Number(values[0]);
  if (operator === 'Lt') return Number(own(labels, key)) < Number(values[0]);
  return matches([{ key, operator, values }], labels);
}

export function tolerates(toleration: Field, { key, value, effect }: Taint): boolean {
  const { operator, ...given } = toleration.stringMap;
  const isAbout = (given.key || key) === key && (given.effect || effect) === effect;
  return isAbout && (operator === 'Exists' || (given.value ?? '') === value);
}
