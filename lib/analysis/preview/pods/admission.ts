// What the API server's built-in admission would refuse.
import type { Observation } from '@/lib/analysis/health/cluster-view';
import { standardOf } from '@/lib/analysis/posture/pod-security/levels';
import { checkerFor } from '@/lib/analysis/posture/pod-security/violations';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, objectId } from '@/lib/k8s/identity';
import { LIMIT_RANGE, NAMESPACE } from '@/lib/k8s/kind-keys';
import { parseQuantity } from '@/lib/k8s/quantity';
import { listed } from '@/lib/k8s/text';
import { formatResource } from '@/lib/kinds/resources';
import { amountIn, podAmount, type Side } from '@/lib/kinds/workloads/template/amounts';
import { containersOf } from '@/lib/kinds/workloads/template/containers';
import { aboutNextPods } from './next-pods';

export const podSecurityRefusal = aboutNextPods(
  {
    id: 'refused-by-pod-security',
    title: 'Pods that Pod Security would refuse',
    summary: "A workload's new pods break the Pod Security level that its Namespace enforces.",
    help: 'Change the fields that it names, or enforce a lower level.',
  },
  ({ topology }, all, namespace) => {
    const home = objectId(NAMESPACE, null, namespace);
    const standard = standardOf(topology.get(home)?.labels ?? {}, 'enforce');
    if (standard === undefined || standard.level === 'privileged') return [];
    const check = checkerFor([standard]);
    return all.flatMap(({ id, pod }): Observation[] => {
      const controls = unique(check(new Field(pod)).map(({ control }) => control));
      const message = `${nameWithKind(id)} would get no new pods: they break the ${standard.level} Pod Security level (${listed(controls)})`;
      return controls.length > 0 ? [{ object: id, message, related: [home] }] : [];
    });
  },
);

export const limitRange = aboutNextPods(
  {
    id: 'refused-by-limit-range',
    title: 'Pods that a LimitRange would refuse',
    summary: "A workload's new pods are outside a LimitRange, or request more than their limit.",
    help: 'Change the requests and limits, or the LimitRange.',
  },
  ({ topology }, all, namespace) => {
    const ranges = topology.list(LIMIT_RANGE, namespace);
    const items = ranges.flatMap(({ id }) =>
      new Field(topology.body(id)).itemsAt('spec', 'limits').map((item) => ({ id, item })),
    );
    return all.flatMap(({ id, pod }): Observation[] => {
      const spec = new Field(pod).get('spec');
      const containers = containersOf(spec).map(({ name, field }): Subject => ({
        name: `container ${name}`,
        amount: (side, resource) => amountIn(field, side, resource),
        resources: field.get('resources', 'limits').keys,
      }));
      const whole: Subject = {
        name: 'the pod',
        amount: (side, resource) => podAmount(spec, side, resource) || undefined,
        resources: [],
      };
      const subjects: Partial<Record<string, Subject[]>> = { Container: containers, Pod: [whole] };
      const [first] = [
        ...items.flatMap(({ id: range, item }) =>
          (subjects[item.get('type').string ?? ''] ?? [])
            .flatMap((each) => breaches(each, item))
            .map((text) => ({ text: `${text} of ${nameWithKind(range)}`, related: [range] })),
        ),
        ...containers.flatMap(overLimit).map((text) => ({ text, related: ranges.map((range) => range.id) })),
      ];
      return first
        ? [{ object: id, message: `${nameWithKind(id)} would get no new pods: ${first.text}`, related: first.related }]
        : [];
    });
  },
);

type Subject = { name: string; amount: (side: Side, resource: string) => number | undefined; resources: string[] };

function breaches({ name, amount }: Subject, item: Field): string[] {
  const check = (key: string, isBroken: (resource: string, bound: number) => boolean, words: string): string[] =>
    item.get(key).keys.flatMap((resource) => {
      const bound = item.get(key, resource);
      const shown =
        key === 'maxLimitRequestRatio' ? String(parseQuantity(bound.value)) : formatResource(resource, bound);
      return isBroken(resource, parseQuantity(bound.value) ?? NaN)
        ? `the ${resource} of ${name} is ${words} ${shown}`
        : [];
    });
  return [
    ...check('max', (resource, most) => (amount('limits', resource) ?? Infinity) > most, 'over the maximum'),
    ...check('min', (resource, least) => (amount('requests', resource) ?? 0) < least, 'under the minimum'),
    ...check(
      'maxLimitRequestRatio',
      (resource, ratio) => (amount('limits', resource) ?? Infinity) / (amount('requests', resource) ?? 0) > ratio,
      'over the ratio',
    ),
  ];
}

/** A default limit may be lower than a request that the container states. */
function overLimit({ name, amount, resources }: Subject): string[] {
  return resources
    .filter((resource) => (amount('requests', resource) ?? 0) > (amount('limits', resource) ?? Infinity))
    .map((resource) => `${name} requests more ${resource} than its limit`);
}
