import type { Field } from '@/lib/k8s/field';
import { counted } from '@/lib/k8s/text';
import { conditionOf, fieldGap } from '@/lib/kinds/conditions';
import type { Health, Fault, TimedHealth } from '@/lib/kinds/health';
import { isLongRunning, statusOf, type Container } from '@/lib/kinds/workloads/template/containers';

const WAITING_FAULTS = new Map<string | undefined, Fault['code']>([
  ['ErrImagePull', 'bad-image'],
  ['ImagePullBackOff', 'bad-image'],
  ['InvalidImageName', 'bad-image'],
  ['ErrImageNeverPull', 'bad-image'],
  ['ImageInspectError', 'bad-image'],
  ['RegistryUnavailable', 'bad-image'],
  ['SignatureValidationFailed', 'bad-image'],
  ['CreateContainerConfigError', 'missing-config'],
  ['CreateContainerError', 'cannot-start'],
  ['RunContainerError', 'cannot-start'],
  ['PreCreateHookError', 'cannot-start'],
  ['PreStartHookError', 'cannot-start'],
  ['PostStartHookError', 'cannot-start'],
]);

/** The kubelet forgets earlier crashes after a run of this length. */
const STABLE_RUN_MS = 10 * 60_000;
const EARLY_BACK_OFFS_MS = [10_000, 20_000, 40_000, 80_000, 160_000];
const LONGEST_BACK_OFF_MS = 300_000;
const SHORTEST_PROOF_MS = 30_000;
const SHORTEST_WARM_UP_MS = 60_000;
/** A restart reaches the pod's conditions a little after the container starts. */
const STATUS_LAG_MS = 10_000;

/** The health that one container's status forces on its pod right now. */
export function containerFailure(pod: Field, container: Container): Health | undefined {
  const status = statusOf(pod, container);
  const state = status.get('state');
  const reason = state.get('waiting', 'reason').string;
  if (reason === 'CrashLoopBackOff') return crashLoop(pod, container, status, status.get('lastState', 'terminated'));

  const exit = state.get('terminated');
  if (exit.exists) {
    const isRepeat = (status.get('restartCount').number ?? 0) > 0 && runLength(exit) < STABLE_RUN_MS;
    return isRepeat && restartsAfter(pod, container, exit) ? crashLoop(pod, container, status, exit) : undefined;
  }

  const code = WAITING_FAULTS.get(reason);
  if (code === undefined) return undefined;
  const detail = state.get('waiting', 'message').string;
  const fault: Fault = { code, container: container.name };
  // The kubelet gives the same reason for a root image under runAsNonRoot.
  if (code === 'missing-config' && detail?.includes('runAsNonRoot')) fault.code = 'cannot-start';
  if (code !== 'bad-image') return { state: 'degraded', reason, detail, fault };
  // The kubelet reports a volume's image on the container that mounts it, and only its message tells them apart.
  const volumeImages = pod
    .get('spec', 'volumes')
    .items('name')
    .map((volume) => volume.get('image', 'reference'));
  const image = volumeImages.find(({ string }) => string && detail?.includes(string)) ?? container.field.get('image');
  const gap = fieldGap(image, status.get('imageID'), 'string');
  return { state: 'degraded', reason, detail, gaps: [gap], fault: { ...fault, culprit: image.string } };
}

/** Time-dependent health of a running container: a crash loop that may not be over, or a probe that never passes. */
export function containerDoubt(pod: Field, container: Container): TimedHealth | undefined {
  const status = statusOf(pod, container);
  const startedAt = status.get('state', 'running', 'startedAt').time;
  if (startedAt === undefined) return undefined;
  const lastExit = status.get('lastState', 'terminated');
  const until = isBetweenCrashes(status, lastExit, startedAt)
    ? startedAt + Math.min(STABLE_RUN_MS, SHORTEST_PROOF_MS + 2 * runLength(lastExit))
    : undefined;
  const isUnready = isLongRunning(container) && !status.get('ready').isTrue;
  if (until !== undefined)
    return { health: crashLoop(pod, container, status, lastExit), until: isUnready ? undefined : until };
  return isUnready ? failingProbe(pod, container, status, startedAt) : undefined;
}

/** An exit with the reason Unknown is the node restarting, not the container crashing. */
function isBetweenCrashes(status: Field, lastExit: Field, startedAt: number): boolean {
  const downFor = startedAt - (lastExit.get('finishedAt').time ?? -Infinity);
  const isRepeat = (status.get('restartCount').number ?? 0) >= 2 && lastExit.get('reason').string !== 'Unknown';
  return isRepeat && downFor < STABLE_RUN_MS && runLength(lastExit) < STABLE_RUN_MS;
}

function failingProbe(pod: Field, container: Container, status: Field, startedAt: number): TimedHealth | undefined {
  const isStarting = status.get('started').value === false && container.field.get('startupProbe').exists;
  // A startup probe that runs out of tries restarts the container, which then shows as a crash loop.
  if (isStarting || !container.field.get('readinessProbe').exists) return undefined;
  const unreadySince = conditionOf(pod, 'Ready')?.since ?? startedAt;
  const wasReady = unreadySince > startedAt + STATUS_LAG_MS;
  const warmUp =
    probeBudget(container.field.get('startupProbe'), 1) + probeBudget(container.field.get('readinessProbe'), 4);
  const health: Health = {
    state: 'degraded',
    reason: 'Readiness probe failing',
    detail: `Container ${container.name} is running but ${wasReady ? 'is no longer' : 'has not become'} ready.`,
    fault: { code: 'probe', container: container.name, culprit: 'readiness' },
  };
  return { health, from: wasReady ? undefined : startedAt + Math.max(SHORTEST_WARM_UP_MS, warmUp) };
}

/** How long a probe takes to reach its failure threshold `rounds` times. */
function probeBudget(probe: Field, rounds: number): number {
  if (!probe.exists) return 0;
  const round = (probe.get('periodSeconds').number ?? 10) * (probe.get('failureThreshold').number ?? 3);
  return ((probe.get('initialDelaySeconds').number ?? 0) + rounds * round) * 1000;
}

function restartsAfter(pod: Field, container: Container, exit: Field): boolean {
  const policy = pod.get('spec', 'restartPolicy').string ?? 'Always';
  // A sidecar is stopped on purpose when a Job's work is done.
  if (container.role === 'sidecar') return policy === 'Always';
  if (policy === 'Never') return false;
  return exit.get('exitCode').number !== 0 || (policy === 'Always' && container.role === 'app');
}

/** A container that could not start has the epoch as its start. */
function runLength(exit: Field): number {
  const startedAt = exit.get('startedAt').time;
  return startedAt ? (exit.get('finishedAt').time ?? startedAt) - startedAt : 0;
}

/** Uses the same text whether the container is waiting, running or terminated, so that the card does not flicker. */
function crashLoop(pod: Field, { name }: Container, status: Field, exit: Field): Health {
  const isOom = exit.get('reason').string === 'OOMKilled';
  return {
    state: 'degraded',
    reason: isOom ? 'OOMKilled' : 'CrashLoopBackOff',
    detail: `${describeExit(name, exit)}, and has had ${counted(status.get('restartCount').number ?? 0, 'restart')}.`,
    fault: { code: isOom ? 'oom' : 'crash-loop', container: name },
    since: loopStart(pod, status, exit),
  };
}

/**
 * The status does not record the first crash. If the restarts and back-offs add up to the pod's age, the loop began
 * when the pod started.
 */
function loopStart(pod: Field, status: Field, exit: Field): number | undefined {
  const [startedAt, exitedAt] = [pod.get('status', 'startTime').time, exit.get('finishedAt').time];
  if (startedAt === undefined || exitedAt === undefined) return undefined;
  const restarts = status.get('restartCount').number ?? 0;
  const waits = EARLY_BACK_OFFS_MS.slice(0, restarts).reduce((sum, wait) => sum + wait, 0);
  const longWaits = Math.max(0, restarts - EARLY_BACK_OFFS_MS.length) * LONGEST_BACK_OFF_MS;
  const runs = (restarts + 1) * (Math.min(runLength(exit), STABLE_RUN_MS) + STATUS_LAG_MS);
  return exitedAt - startedAt <= waits + longWaits + runs ? startedAt : undefined;
}

export function describeExit(container: string, exit: Field): string {
  if (exit.get('reason').string === 'OOMKilled') return `Container ${container} ran out of memory`;
  const code = exit.get('exitCode').number;
  return `Container ${container} exited${code === undefined ? '' : ` with code ${code}`}`;
}
