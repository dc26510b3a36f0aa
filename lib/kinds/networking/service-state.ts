import type { Field } from '@/lib/k8s/field';
import { nameWithKind } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { selectorOf } from '@/lib/kinds/targets';
import { podHealth } from '@/lib/kinds/workloads/pod/health-in-context';
import { endpointListsOf } from './endpoints';
import { ENDPOINT_SLICE } from './keys';
import { awaitingAddress, loadBalancerAddresses } from './load-balancer';
import { backingOf } from './service-backing';

const UNSEEN: Health = { state: 'unknown', reason: 'Its pods cannot be seen' };

/** A Service's status describes only its load balancer. The rest of its health comes from its pods. */
export function healthOfService(object: Field): Health {
  const type = object.get('spec', 'type');
  if (type.string === 'ExternalName') return { state: 'static' };
  const { hosts, ips } = loadBalancerAddresses(object);
  // With external IPs of its own, it is reachable whether or not a load balancer ever comes.
  const hasAddress = [...hosts, ...ips, ...object.get('spec', 'externalIPs').strings].length > 0;
  return type.string === 'LoadBalancer' && !hasAddress ? awaitingAddress(object, type.path) : UNSEEN;
}

export function healthInContextOfService(subject: Summary, ctx: RuleContext): Health | undefined {
  if (subject.health.state === 'static') return undefined;
  const health = healthOfBackends(subject, ctx);
  return subject.health.state === 'progressing' && health.state !== 'degraded' ? undefined : health;
}

function healthOfBackends(service: Summary, ctx: RuleContext): Health {
  const selector = selectorOf(service);
  if (selector === undefined) return healthOfEndpoints(service, ctx) ?? withoutEndpoints(service, ctx);
  const backing = backingOf(service, selector, ctx);
  if (backing.by === 'pods') return healthOfPods(service, backing.pods, ctx);
  if (!ctx.covers(POD, service.namespace)) return healthOfEndpoints(service, ctx) ?? UNSEEN;
  switch (backing.by) {
    case 'workloads':
      return healthOfWorkloads(backing.workloads, ctx);
    case 'unseen':
      return { state: 'unknown', reason: 'No pods, and its workloads cannot be seen' };
    case 'too-new':
      return { state: 'progressing', reason: 'Waiting for pods', since: service.createdAt };
    case 'nothing':
      // Operators keep Services for roles that no pod has at present, such as the replicas of a lone database.
      return service.owners.length > 0
        ? { state: 'suspended', reason: 'No pods match at present' }
        : { state: 'degraded', reason: 'Selects no pods', gaps: noReadyPods() };
  }
}

function healthOfPods(service: Summary, pods: Summary[], ctx: RuleContext): Health {
  const { targetPorts = [] } = service.facts;
  // A pod is an endpoint of a named port only if it has a port of that name.
  const isReached = ({ facts: { ports = [] } }: Summary): boolean =>
    targetPorts.some(({ port }) => typeof port === 'number' || ports.some(({ name }) => name === port));
  if (
    targetPorts.length > 0 &&
    service.facts.serviceType !== 'Headless' &&
    pods.every(({ applied }) => applied) &&
    !pods.some(isReached) &&
    ctx.covers(POD, service.namespace)
  )
    return { state: 'degraded', reason: 'No pod has the port that it names', gaps: noReadyPods() };
  if (pods.some(({ facts, health }) => facts.ready && health.state !== 'terminating')) return { state: 'converged' };
  const staying = pods.filter(({ health }) => health.state !== 'terminating');
  if (staying.length === 0) return { state: 'progressing', reason: 'Its pods are being deleted' };
  const takesUnready = ctx.body(service.id).get('spec', 'publishNotReadyAddresses').isTrue;
  if (takesUnready && staying.some(({ facts }) => facts.ips?.length)) return { state: 'converged' };
  if (staying.every(({ applied }) => !applied)) return UNSEEN;
  const healths = staying.map((pod) => podHealth(pod, ctx));
  const times = healths.flatMap(({ since }) => since ?? []);
  const since = times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : undefined;
  const health = { reason: `0 of ${counted(staying.length, 'pod')} ready`, gaps: noReadyPods(), since };
  if (healths.some(({ state }) => state !== 'degraded')) return { state: 'progressing', ...health };
  const fault = healths[0]?.fault;
  return { state: 'degraded', ...health, fault: fault && { ...fault, via: staying[0]?.id } };
}

function healthOfWorkloads(workloads: Summary[], ctx: RuleContext): Health {
  const wanting = workloads.filter((workload) => wantsPods(workload, ctx.body(workload.id)));
  const [first] = wanting;
  if (first === undefined) {
    const isScaled = workloads.some(({ group, kind }) => group !== 'batch' && kind !== 'DaemonSet');
    return {
      state: 'suspended',
      reason: isScaled ? 'Its workload is scaled to zero' : 'Its workload runs no pods now',
    };
  }
  const isFailing = wanting.every(({ health }) => health.state === 'degraded');
  const reason = `${nameWithKind(first.id)} has no pods${isFailing ? '' : ' yet'}`;
  const fault = isFailing && first.health.fault ? { ...first.health.fault, via: first.id } : undefined;
  return { state: isFailing ? 'degraded' : 'progressing', reason, gaps: noReadyPods(), fault };
}

function wantsPods({ group, kind }: Summary, body: Field): boolean {
  if (group === 'batch') return false;
  return (
    (kind === 'DaemonSet' ? body.get('status', 'desiredNumberScheduled') : body.get('spec', 'replicas')).value !== 0
  );
}

function healthOfEndpoints(service: Summary, ctx: RuleContext): Health | undefined {
  const lists = endpointListsOf(service, ctx).filter(({ facts }) => facts.ips?.length);
  if (lists.length === 0) return undefined;
  if (lists.some(({ facts }) => facts.ready)) return { state: 'converged' };
  return { state: 'progressing', reason: 'No endpoint is ready' };
}

/** A Service without a selector is not expected to have endpoints, so having none is not a fault. */
function withoutEndpoints(service: Summary, ctx: RuleContext): Health {
  return ctx.covers(ENDPOINT_SLICE, service.namespace)
    ? { state: 'static', detail: 'It has no selector, and no endpoints were given to it.' }
    : { state: 'unknown', reason: 'Its endpoints cannot be seen' };
}

function noReadyPods(): Health['gaps'] {
  return [{ specField: 'spec.selector', wanted: 'a ready pod', statusField: 'endpoints', observed: 0 }];
}
