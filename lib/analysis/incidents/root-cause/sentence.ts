import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { readinessOf, type Readiness } from '@/lib/analysis/health/readiness';
import { nameWithKind, parseId } from '@/lib/k8s/identity';
import { CLAIM, CRON_JOB, HPA, JOB, NODE, POD, REPLICA_SET } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import type { Trace } from './trace';
import { IT, voiceOf, type Voice } from './wording';

/** How a cause affects an object: through how many pods, and whether the object's own state results from it. */
export type Share = { pods: number; isOwn: boolean };

/** "web has 0 of 3 ready because its pods need …". */
export function sentenceFor(db: ClusterView, sufferer: Summary, trace: Trace, share: Share): string {
  const { alone, speaker } = trace;
  if (alone !== undefined && (!share.isOwn || speaker === sufferer.id)) return alone;
  const readiness = readinessOf(db, sufferer);
  const symptom = describeSymptom(db.health(sufferer.id), sufferer, share, readiness);
  if (alone !== undefined && parseId(speaker).kindKey !== POD) return `${symptom} because ${alone}`;
  return `${symptom} because ${trace.say(voiceFor(sufferer, trace, share.pods, readiness))}`;
}

function describeSymptom(
  { state, reason }: Health,
  sufferer: Summary,
  { isOwn }: Share,
  readiness?: Readiness,
): string {
  const { id, name, kindKey, facts } = sufferer;
  if (isOwn && state === 'terminating') return `${nameWithKind(id)} cannot finish being deleted`;
  if (readiness && readiness.ready < readiness.wanted) {
    return `${name} has ${readiness.ready} of ${readiness.wanted} ready`;
  }
  if (!isOwn) return `${nameWithKind(id)} is affected`;
  if (readiness?.isRollingOut) return `${name} cannot finish its rollout`;
  if (state !== 'degraded') return `${nameWithKind(id)} is stalled`;
  switch (kindKey) {
    case POD:
      return `Pod ${name} ${facts.dormant ? 'has failed' : facts.ready ? 'is degraded' : 'is not ready'}`;
    case JOB:
      return `Job ${name} ${facts.dormant ? 'has failed' : 'cannot finish'}`;
    case CRON_JOB:
      if (reason?.startsWith('Cannot start')) return `CronJob ${name} cannot start its runs`;
      return `CronJob ${name} ${reason?.startsWith('Last run') ? 'failed its last run' : 'cannot finish its run'}`;
    case HPA:
      return `Autoscaler ${name} cannot scale`;
    case CLAIM:
      return `Claim ${name} is not bound`;
    case NODE:
      return `Node ${name} is ${reason?.startsWith('NotReady') ? 'not ready' : 'degraded'}`;
    default:
      return `${nameWithKind(id)} is degraded`;
  }
}

function voiceFor(sufferer: Summary, { speaker }: Trace, pods: number, readiness: Readiness | undefined): Voice {
  const { kindKey } = parseId(speaker);
  // A Deployment's ReplicaSet is an implementation detail, so the sentence does not mention it.
  if (speaker === sufferer.id || kindKey === REPLICA_SET || (kindKey === JOB && sufferer.kindKey === CRON_JOB))
    return IT;
  if (kindKey !== POD) return voiceOf(`its ${nameWithKind(speaker)}`);
  const isMany = pods > 1;
  if (readiness?.isRollingOut && readiness.ready >= readiness.wanted)
    return voiceOf(`its new pod${isMany ? 's' : ''}`, isMany);
  if (readiness === undefined || pods >= readiness.wanted) return voiceOf(isMany ? 'its pods' : 'its pod', isMany);
  return isMany ? voiceOf(`${pods} of its pods`, true) : voiceOf(`its pod ${parseId(speaker).name}`);
}
