import { parseId, type KindKey } from '@/lib/k8s/identity';
import { CLAIM, DAEMON_SET, JOB, NODE, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import type { RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health, Fault } from '@/lib/kinds/health';
import { nodeHealth } from '@/lib/kinds/infrastructure/node';
import { describeLack, lacksOf } from '@/lib/kinds/missing-references';
import { claimHealth, VOLUME_GRACE_MS } from '@/lib/kinds/storage/claim';
import { namedIds } from '@/lib/kinds/targets';
import { timedHealthOf } from '@/lib/kinds/timed-health';
import { isSuperseded } from '@/lib/kinds/workloads/job-history';

const REPLACES_PODS = new Set<KindKey>([REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, DAEMON_SET]);
const SETUP_FAULTS = new Map<string, Fault['code']>([
  ['FailedMount', 'mount'],
  ['FailedMapVolume', 'mount'],
  ['FailedAttachVolume', 'mount'],
  ['FailedCreatePodSandBox', 'sandbox'],
]);
/** Transient mount errors from a busy kubelet or a node that has just joined. */
const PASSING_MOUNT_FAILURE = /failed to sync \w+ cache|not registered|not found in the list of registered/;

/** Refines a pod's health from its node, claims, owner, Events and the time. A healthy pod needs no lookups. */
export function podHealth(pod: Summary, ctx: RuleContext): Health {
  const own = pod.health;
  if (!pod.applied || own.state === 'terminating') return own;
  if (pod.facts.dormant) return own.state === 'degraded' ? failedPod(pod, ctx) : own;
  const timed = own.state === 'degraded' ? own : (timedHealthOf(pod, ctx) ?? own);
  if (timed.state === 'converged' || timed.state === 'suspended') return timed;
  const cause =
    lostNode(pod, ctx) ?? unboundClaim(pod, timed, ctx) ?? setupFailure(pod, ctx) ?? fromEvents(pod, timed, ctx);
  return cause ? { ...timed, fault: undefined, ...cause } : timed;
}

/** A failed pod is no longer a fault once its controller has moved on. The controller's own health covers the rest. */
function failedPod(pod: Summary, ctx: RuleContext): Health {
  const { reason = 'Failed', detail, since } = pod.health;
  const history = (sequel: string): Health => ({ state: 'static', reason: `${reason}; ${sequel}`, detail, since });
  if (pod.owners.some(({ kind }) => REPLACES_PODS.has(kind))) return history('left for its controller to replace');
  const job = ctx.owners(pod).find(({ kindKey }) => kindKey === JOB);
  if (job === undefined) return pod.health;
  if (job.health.state !== 'degraded')
    return history(job.facts.dormant ? 'its Job succeeded later' : 'its Job goes on');
  return isSuperseded(job, ctx) ? history('a later run has followed') : pod.health;
}

function lostNode(pod: Summary, ctx: RuleContext): Health | undefined {
  const [node] = namedIds(pod, NODE).flatMap((id) => ctx.get(id) ?? []);
  if (node === undefined) return undefined;
  const { fault, detail } = nodeHealth(node, ctx);
  if (fault?.code !== 'lost-node') return undefined;
  return {
    state: 'degraded',
    reason: `Node ${node.name} is not ready`,
    detail,
    fault: { code: 'lost-node', via: node.id },
  };
}

function unboundClaim(pod: Summary, current: Health, ctx: RuleContext): Health | undefined {
  if (namedIds(pod, NODE).length > 0) return undefined;
  const claims = namedIds(pod, CLAIM).flatMap((id) => ctx.get(id) ?? []);
  const absent = lacksOf(pod, ctx).find(({ target }) => parseId(target).kindKey === CLAIM)?.target;
  const isOverdue = current.fault?.code === 'unbound-claim';
  const unbound = claims.find((claim) => {
    const { state } = claimHealth(claim, ctx);
    return state === 'degraded' || (isOverdue && state !== 'converged');
  });
  const via = absent ?? unbound?.id;
  if (via === undefined) return undefined;
  const reason = `Claim ${parseId(via).name} ${absent ? 'does not exist' : 'is not bound'}`;
  return { state: 'degraded', reason, fault: { code: 'unbound-claim', via } };
}

/** A pod whose volumes or network cannot be set up says only "ContainerCreating". */
function setupFailure(pod: Summary, ctx: RuleContext): Health | undefined {
  if (!pod.facts.starting) return undefined;
  const lack = lacksOf(pod, ctx).find(({ field }) => field.startsWith('spec.volumes'));
  if (lack) {
    const detail = `It needs ${describeLack(lack)}.`;
    return { state: 'degraded', reason: 'FailedMount', detail, fault: { code: 'missing-config', via: lack.target } };
  }
  const latest = ctx.events(pod).find(({ reason }) => reason !== 'Scheduled' && reason !== 'FailedScheduling');
  const code = SETUP_FAULTS.get(latest?.reason ?? '');
  if (latest === undefined || code === undefined) return undefined;
  const mayPass = latest.reason !== 'FailedMount' || PASSING_MOUNT_FAILURE.test(latest.message);
  const evidence = { reason: latest.reason, detail: latest.message };
  if (mayPass && !ctx.reached((pod.health.since ?? 0) + VOLUME_GRACE_MS)) return { state: 'progressing', ...evidence };
  const isConfig = /(configmap|secret) "[^"]+" not found|non-existent (config|secret) key/.test(latest.message);
  return { state: 'degraded', ...evidence, fault: { code: isConfig ? 'missing-config' : code } };
}

function fromEvents(pod: Summary, { fault, reason }: Health, ctx: RuleContext): Health | undefined {
  if (fault?.code === 'unschedulable') {
    const scaling = ctx
      .events(pod)
      .find((event) => /^(TriggeredScaleUp|NotTriggerScaleUp|FailedScaleUp|Nominated)$/.test(event.reason));
    const isComing = scaling?.reason === 'TriggeredScaleUp' || scaling?.reason === 'Nominated';
    return isComing ? { state: 'progressing', reason: 'Waiting for a new node', detail: scaling.message } : undefined;
  }
  if (fault?.code !== 'probe' && fault?.code !== 'crash-loop') return undefined;
  const events = ctx.events(pod);
  // Probes also fail against a container that crashed by itself: only a kill shows that one was the cause.
  const kill = events
    .map(({ message }) => /^Container (\S+) failed (liveness|startup) probe/.exec(message))
    .find((match) => match?.[1] === fault.container);
  const probe = fault.code === 'probe' ? fault.culprit : kill?.[2];
  if (probe === undefined) return undefined;
  const failure = events.find(({ message }) => message.toLowerCase().startsWith(`${probe} probe`));
  const detail = failure?.message ?? kill?.input;
  return {
    state: 'degraded',
    reason,
    ...(detail !== undefined && { detail }),
    fault: { ...fault, code: 'probe', culprit: probe },
  };
}
