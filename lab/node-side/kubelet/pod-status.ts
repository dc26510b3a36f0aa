import { apiTime, type ContainerStatus, type Pod, type PodCondition } from '@/lab/api/objects';
import { compareText } from '@/lib/k8s/text';
import type { ContainerRun } from './container-run';
import { type PodRun, succeeded } from './pod-run';

type Verdict = Pick<PodCondition, 'status' | 'reason' | 'message'>;

const TRUE: Verdict = { status: 'True' };

/** The status that a kubelet would report, keeping what others wrote. Unset fields are left out, as the API does. */
export function podStatus(pod: Pod, run: PodRun, now: number): Pod['status'] {
  const reasonBeforeStart = pod.spec.initContainers?.length ? 'PodInitializing' : 'ContainerCreating';
  const statuses = (runs: ContainerRun[]): ContainerStatus[] | undefined =>
    runs.length > 0 ? runs.map((container) => container.status(reasonBeforeStart)) : undefined;
  const main = run.containers('main');
  const status: Pod['status'] = {
    ...pod.status,
    observedGeneration: pod.metadata.generation,
    phase: run.outcome ?? (main.every((container) => container.current) ? 'Running' : 'Pending'),
    conditions: conditionsOf(pod, run, now),
    startTime: apiTime(run.admittedAt),
    hostIP: run.machine.ip,
    hostIPs: [{ ip: run.machine.ip }],
    ...(run.sandboxed && { podIP: run.ip, podIPs: [{ ip: run.ip }] }),
    initContainerStatuses: statuses(run.containers('init', 'sidecar')),
    containerStatuses: statuses(main.sort((a, b) => compareText(a.spec.name, b.spec.name))),
    ephemeralContainerStatuses: statuses(run.containers('ephemeral')),
  };
  return JSON.parse(JSON.stringify(status)) as Pod['status'];
}

function conditionsOf(pod: Pod, run: PodRun, now: number): PodCondition[] {
  const existing = pod.status.conditions ?? [];
  const containersReady = containersReadyVerdict(run);
  const verdicts: Record<string, Verdict> = {
    PodReadyToStartContainers: { status: run.sandboxed && !run.outcome ? 'True' : 'False' },
    Initialized: initializedVerdict(run),
    Ready: containersReady === TRUE ? readinessGatesVerdict(pod) : containersReady,
    ContainersReady: containersReady,
    PodScheduled: TRUE,
  };
  const own = Object.entries(verdicts).map(([type, verdict]) => {
    const before = existing.find((condition) => condition.type === type && condition.status === verdict.status);
    return {
      type,
      ...verdict,
      ...(pod.metadata.generation !== undefined && { observedGeneration: pod.metadata.generation }),
      lastTransitionTime: before?.lastTransitionTime ?? apiTime(now),
    };
  });
  return [...existing.filter((condition) => !(condition.type in verdicts)), ...own];
}

function initializedVerdict(run: PodRun): Verdict {
  if (run.initialized) return run.outcome === 'Succeeded' ? { status: 'True', reason: 'PodCompleted' } : TRUE;
  const incomplete = run.containers('init', 'sidecar').filter((c) => (c.role === 'init' ? !succeeded(c) : !c.running));
  const message = `containers with incomplete status: ${namesOf(incomplete)}`;
  return { status: 'False', reason: 'ContainersNotInitialized', message };
}

function containersReadyVerdict(run: PodRun): Verdict {
  if (run.outcome) return { status: 'False', reason: run.outcome === 'Succeeded' ? 'PodCompleted' : 'PodFailed' };
  const unready = run.containers('sidecar', 'main').filter((container) => !container.ready);
  if (unready.length === 0) return TRUE;
  return {
    status: 'False',
    reason: 'ContainersNotReady',
    message: `containers with unready status: ${namesOf(unready)}`,
  };
}

function readinessGatesVerdict({ spec, status }: Pod): Verdict {
  const problems = (spec.readinessGates ?? []).flatMap(({ conditionType }) => {
    const found = status.conditions?.find((condition) => condition.type === conditionType)?.status;
    if (found === undefined)
      return [`corresponding condition of pod readiness gate "${conditionType}" does not exist.`];
    return found === 'True' ? [] : [`the status of pod readiness gate "${conditionType}" is not "True", but ${found}`];
  });
  return problems.length === 0
    ? TRUE
    : { status: 'False', reason: 'ReadinessGatesNotReady', message: problems.join(', ') };
}

function namesOf(runs: ContainerRun[]): string {
  return `[${runs.map((run) => run.spec.name).join(' ')}]`;
}
