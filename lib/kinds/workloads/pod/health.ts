import type { Field } from '@/lib/k8s/field';
import { listed } from '@/lib/k8s/text';
import { conditionGap, conditionOf, quantityGap, specGap, staleStatus, type Condition } from '@/lib/kinds/conditions';
import type { Health, TimedHealth } from '@/lib/kinds/health';
import { VOLUME_GRACE_MS } from '@/lib/kinds/storage/claim';
import { containersOf, statusOf, type Container } from '@/lib/kinds/workloads/template/containers';
import { containerDoubt, containerFailure, describeExit } from './container-faults';

const WAITS_FOR_CLAIM =
  /unbound (immediate )?PersistentVolumeClaims|persistentvolumeclaim "|waiting for ephemeral volume/;

export function isFinished(pod: Field): boolean {
  const phase = pod.get('status', 'phase').string;
  return phase === 'Succeeded' || phase === 'Failed';
}

export function healthOfPod(pod: Field): Health {
  const phase = pod.get('status', 'phase').string;
  const ready = conditionOf(pod, 'Ready');
  if (phase === 'Succeeded') return { state: 'converged', reason: 'Completed', since: ready?.since };
  if (phase === 'Failed') return failed(pod, ready);
  if (phase === undefined || phase === 'Unknown') {
    return { state: 'unknown', reason: 'No word from its node', detail: pod.get('status', 'message').string };
  }
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status !== 'True' && !pod.get('spec', 'nodeName').string) return unscheduled(pod, scheduled);

  const containers = relevantContainers(pod);
  for (const container of containers) {
    const failure = containerFailure(pod, container);
    if (failure) return unready(failure, pod);
  }
  if (ready?.status !== 'True') return unready({ state: 'progressing', ...waitingFor(pod, containers, ready) }, pod);
  return staleStatus(pod) ?? resizing(pod, containers) ?? { state: 'converged', since: ready.since };
}

/** The health that time alone will bring or end. */
export function timedPodHealth(pod: Field): TimedHealth | undefined {
  if (isFinished(pod)) return undefined;
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False' && WAITS_FOR_CLAIM.test(scheduled.message ?? '')) {
    const health: Health = {
      ...unscheduled(pod, scheduled),
      state: 'degraded',
      reason: 'Claim is not bound',
      fault: { code: 'unbound-claim' },
    };
    return { health, from: (health.since ?? 0) + VOLUME_GRACE_MS };
  }
  for (const container of relevantContainers(pod)) {
    const doubt = containerDoubt(pod, container);
    if (doubt) return { ...doubt, health: unready(doubt.health, pod) };
  }
  return undefined;
}

/** Skips ephemeral containers: a failed debug container does not make the pod unhealthy. */
function relevantContainers(pod: Field): Container[] {
  return containersOf(pod.get('spec')).filter(({ role }) => role !== 'ephemeral');
}

function unready(health: Health, pod: Field): Health {
  const ready = conditionOf(pod, 'Ready');
  const gaps = [...(health.gaps ?? []), ...(ready && ready.status !== 'True' ? [conditionGap(ready)] : [])];
  return { ...health, gaps, since: health.since ?? ready?.since ?? pod.get('metadata', 'creationTimestamp').time };
}

function unscheduled(pod: Field, scheduled: Condition | undefined): Health {
  const evidence = {
    detail: scheduled?.message,
    gaps: scheduled ? [conditionGap(scheduled)] : [],
    since: scheduled?.since ?? pod.get('metadata', 'creationTimestamp').time,
  };
  const gates = pod.itemsAt('spec', 'schedulingGates').flatMap((gate) => gate.get('name').string ?? []);
  if (gates.length > 0) return { ...evidence, state: 'suspended', reason: `Held by gate ${listed(gates)}` };
  const waiting = (reason: string): Health => ({ ...evidence, state: 'progressing', reason });
  if (WAITS_FOR_CLAIM.test(scheduled?.message ?? '')) return waiting('Waiting for its claim');
  if (scheduled?.reason !== 'Unschedulable') return waiting('Waiting for a node');
  if (pod.get('status', 'nominatedNodeName').string) return waiting('Preempting other pods');
  return { ...evidence, state: 'degraded', reason: 'Unschedulable', fault: { code: 'unschedulable' } };
}

function failed(pod: Field, ready: Condition | undefined): Health {
  const status = pod.get('status');
  const gaps = [specGap('Succeeded', 'status.phase', 'Failed')];
  const health: Health = {
    state: 'degraded',
    reason: status.get('reason').string,
    detail: status.get('message').string,
    gaps,
    since: ready?.since,
  };
  if (health.reason === 'Evicted') return { ...health, fault: { code: 'evicted' } };
  if (health.reason !== undefined) return health;
  // Sidecars are killed once the rest has ended, so their exit codes say nothing.
  for (const container of relevantContainers(pod).filter(({ role }) => role !== 'sidecar')) {
    const exit = statusOf(pod, container).get('state', 'terminated');
    if (!exit.get('exitCode').number) continue;
    const reason = exit.get('reason').string ?? 'Error';
    return {
      ...health,
      reason,
      detail: `${describeExit(container.name, exit)}.`,
      since: exit.get('finishedAt').time ?? health.since,
      fault: { code: reason === 'OOMKilled' ? 'oom' : 'exited', container: container.name },
    };
  }
  return { ...health, reason: 'Failed' };
}

function waitingFor(
  pod: Field,
  containers: Container[],
  ready: Condition | undefined,
): Pick<Health, 'reason' | 'detail'> {
  const detail = ready?.message;
  for (const container of containers) {
    const status = statusOf(pod, container);
    const exit = status.get('state', 'terminated');
    if (exit.exists && container.role === 'init' && exit.get('exitCode').number === 0) continue;
    if (exit.exists)
      return { reason: exit.get('reason').string ?? 'Exited', detail: `${describeExit(container.name, exit)}.` };
    if (status.get('ready').isTrue) continue;
    if (!status.get('state', 'running').exists) {
      return { reason: status.get('state', 'waiting', 'reason').string ?? 'ContainerCreating', detail };
    }
    return { reason: container.role === 'init' ? `Running init container ${container.name}` : 'Not ready yet', detail };
  }
  return { reason: ready?.reason === 'ReadinessGatesNotReady' ? 'Waiting for a readiness gate' : 'Not ready', detail };
}

function resizing(pod: Field, containers: Container[]): Health | undefined {
  const resize = conditionOf(pod, 'PodResizePending') ?? conditionOf(pod, 'PodResizeInProgress');
  if (resize?.status !== 'True') return undefined;
  const gaps = containers.flatMap((container) =>
    ['requests', 'limits'].flatMap((section) => {
      const wanted = container.field.get('resources', section);
      const observed = statusOf(pod, container).get('resources', section);
      return wanted.keys.flatMap((resource) => quantityGap(wanted.get(resource), observed.get(resource)));
    }),
  );
  const reason = resize.reason === 'Infeasible' ? 'Resize does not fit its node' : 'Resizing';
  return { state: 'progressing', reason, detail: resize.message, gaps, since: resize.since };
}
