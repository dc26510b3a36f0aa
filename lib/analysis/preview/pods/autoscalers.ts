import type { Observation } from '@/lib/analysis/health/cluster-view';
import { Field } from '@/lib/k8s/field';
import { nameWithKind } from '@/lib/k8s/identity';
import { HPA } from '@/lib/k8s/kind-keys';
import { amountIn } from '@/lib/kinds/workloads/template/amounts';
import { containersOf, isLongRunning } from '@/lib/kinds/workloads/template/containers';
import { aboutNextPods } from './next-pods';

export const autoscalerRequests = aboutNextPods(
  {
    id: 'autoscaler-without-request',
    title: 'Autoscalers that could not measure',
    summary: 'An autoscaler targets a utilization, but a container of its target has no request for that resource.',
    help: 'Give every container that request, or aim at an absolute value.',
  },
  ({ topology }, all, namespace) =>
    topology.list(HPA, namespace).flatMap(({ id, references }): Observation[] => {
      const target = all.find((pods) =>
        references.some((each) => each.type === 'scales' && 'id' in each && each.id === pods.id),
      );
      const spec = new Field(target?.pod).get('spec');
      const [first] = utilizations(new Field(topology.body(id)).get('spec')).flatMap(({ resource, container }) =>
        containersOf(spec)
          .filter((each) => isLongRunning(each) && (container ?? each.name) === each.name)
          .filter(
            ({ field }) =>
              (amountIn(field, 'requests', resource) ?? amountIn(spec, 'requests', resource)) === undefined,
          )
          .map(({ name }) => `container ${name} of ${nameWithKind(target?.id ?? '')} has no ${resource} request`),
      );
      return target && first
        ? [
            {
              object: id,
              message: `Autoscaler ${topology.get(id)?.name ?? ''} could not scale: ${first}`,
              related: [target.id],
            },
          ]
        : [];
    }),
);

/** An autoscaler without explicit metrics targets CPU utilization, which needs a CPU request. */
function utilizations(spec: Field): { resource: string; container?: string }[] {
  const metrics = spec.itemsAt('metrics');
  if (metrics.length === 0) return [{ resource: 'cpu' }];
  return metrics
    .flatMap((metric) => [metric.get('resource'), metric.get('containerResource')])
    .filter((source) => source.get('target', 'type').string === 'Utilization')
    .map((source) => ({ resource: source.get('name').string ?? '', container: source.get('container').string }));
}
