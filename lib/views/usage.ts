import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { parseQuantity } from '@/lib/k8s/quantity';
import type { Summary } from '@/lib/kinds/definition';
import { containersOf, statusOf } from '@/lib/kinds/workloads/template/containers';

/** In cores or bytes. A Node's limit is what it has allocatable. */
export type Meter = { used: number; request?: number; limit?: number };
/** A container, summed over the measured pods, or a whole Node. */
export type UsageRow = { name: string; cpu: Meter; memory: Meter };
export type Usage =
  | { status: 'measured'; rows: UsageRow[]; pods?: { measured: number; running: number } }
  /** `reason` is absent if there is nothing to measure. */
  | { status: 'unmeasured'; reason?: string };

/** Requests and limits are summed over the same pods as the use, so that a pod with no sample skews nothing. */
export function podUsage({ topology }: ClusterView, pods: readonly Summary[], samples: readonly Field[]): Usage {
  const byName = new Map(samples.map((sample) => [sample.get('metadata', 'name').string, sample]));
  const perPod = pods.map((pod) => {
    const sample = byName.get(pod.name);
    return sample ? containerRows(new Field(topology.body(pod.id)), sample) : [];
  });
  const rows = [...groupBy(perPod.flat(), ({ name }) => name)].map(([name, parts]) => ({
    name,
    cpu: sum(parts.map(({ cpu }) => cpu)),
    memory: sum(parts.map(({ memory }) => memory)),
  }));
  if (rows.length === 0) return NO_SAMPLE;
  return {
    status: 'measured',
    rows,
    pods: { measured: perPod.filter(({ length }) => length > 0).length, running: pods.length },
  };
}

export function nodeUsage({ topology }: ClusterView, node: Summary, sample: Field): Usage {
  const allocatable = new Field(topology.body(node.id)).get('status', 'allocatable');
  const rows = rowOf(node.name, sample.get('usage'), new Field({ limits: allocatable.value }));
  return rows.length === 0 ? NO_SAMPLE : { status: 'measured', rows };
}

export const NO_SAMPLE: Usage = { status: 'unmeasured', reason: 'The metrics API has no sample of it.' };

function containerRows(pod: Field, sample: Field): UsageRow[] {
  const measured = sample.itemsAt('containers');
  return containersOf(pod.get('spec')).flatMap((container) => {
    const usage = measured.find((item) => item.get('name').string === container.name)?.get('usage');
    // During an in-place resize, the status has the resources that are in force.
    const inForce = statusOf(pod, container).get('resources');
    return usage
      ? rowOf(container.name, usage, inForce.keys.length > 0 ? inForce : container.field.get('resources'))
      : [];
  });
}

function rowOf(name: string, usage: Field, resources: Field): UsageRow[] {
  const [cpu, memory] = ['cpu', 'memory'].map((resource): Meter | undefined => {
    const used = parseQuantity(usage.get(resource).value);
    // A zero means that none is set.
    const [request, limit] = ['requests', 'limits'].map(
      (list) => parseQuantity(resources.get(list, resource).value) || undefined,
    );
    return used === undefined ? undefined : { used, request, limit };
  });
  return cpu && memory ? [{ name, cpu, memory }] : [];
}

/** If one pod has no limit, the sum has none. */
function sum(meters: readonly Meter[]): Meter {
  const total = (key: keyof Meter): number => meters.reduce((sofar, meter) => sofar + (meter[key] ?? 0), 0);
  const bound = (key: keyof Meter): number | undefined =>
    meters.every((meter) => meter[key] !== undefined) ? total(key) : undefined;
  return { used: total('used'), request: bound('request'), limit: bound('limit') };
}
