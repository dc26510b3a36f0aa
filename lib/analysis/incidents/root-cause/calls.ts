// Traces a workload that fails while a Service that it calls is down. The result is inferred, as the calls are.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { readinessOf } from '@/lib/analysis/health/readiness';
import { reachable, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { matches } from '@/lib/k8s/selector';
import type { Finding } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import type { Fault } from '@/lib/kinds/health';
import { selectorOf } from '@/lib/kinds/targets';
import { absenceOf } from './lacks';
import { leadTo, ownCause, type Subject, type Trace } from './trace';
import { does, voiceOf } from './wording';

/** The faults that a dependency's outage can cause. A bad image or a missing key cannot be caused that way. */
const MAY_FOLLOW = new Set<Fault['code'] | undefined>(['crash-loop', 'probe', 'exited']);
/** A callee's readiness probe may take this much longer to fail than its callers do. */
const PROBE_LAG_MS = 30_000;

type Means = Pick<Subject, 'db' | 'isTroubled' | 'trace'>;

export function isBrokenCall({ rule, severity }: Finding): boolean {
  return rule === 'broken-call' && severity !== 'info';
}

export function traceCalls(subject: Subject): Trace | undefined {
  const { db, summary, health, top } = subject;
  const services = calledBy(summary);
  if (summary.kindKey !== POD || services.length === 0 || !MAY_FOLLOW.has(health.fault?.code)) return undefined;
  const workload = db.topology.get(top);
  // If old pods in a rollout are still ready, the callee is not the cause, since they make the same calls.
  if (workload && (readinessOf(db, workload)?.ready ?? 0) > 0 && readinessOf(db, workload)?.isRollingOut)
    return undefined;
  const isEarlier = (time: number | undefined): boolean => (time ?? 0) <= (health.since ?? Infinity) + PROBE_LAG_MS;

  const broken = db.findingsOf(top).find((each) => isBrokenCall(each) && isEarlier(new Field(each.since).time));
  const viaHazard = broken && traceBrokenCall(broken, subject);
  if (viaHazard) return { ...viaHazard, chain: [summary.id, ...viaHazard.chain.slice(1)], speaker: summary.id };

  const service = services.find(
    (id) => subject.isTroubled(id) && db.isDegraded(id) && isEarlier(sinceOf(db, id)) && !callsBack(db, id, summary),
  );
  const next = service === undefined ? undefined : subject.trace(service);
  if (service === undefined || next === undefined) return undefined;
  const link: Trace['say'] = (who) => `${does(who, 'call')} ${nameWithKind(service)} (inferred)`;
  const voice = next.speaker === service ? voiceOf('which') : voiceOf('whose pods', true);
  return { ...leadTo(summary, next, link, voice), isInferred: true };
}

/** Callers that one change has cut off share one incident, together with the Service's own findings. */
export function traceBrokenCall(finding: Finding, { db, isTroubled, trace }: Means): Trace {
  const { object, message, related: [service = object] = [], evidence: [changed] = [] } = finding;
  const own = db.findingsOf(service).find(({ rule }) => rule === 'selects-nothing' || rule === 'missing-port');
  const deeper = isTroubled(service) && !db.health(service).fault ? trace(service)?.key : own && ownCause(own);
  const key =
    deeper ?? (db.presence(service) === 'missing' ? absenceOf(service) : `call ${changed?.object ?? service}`);
  const say: Trace['say'] = (who) => `${who.subject} ${message.replace(/^.*? (?=cannot )/, '')} (inferred)`;
  return { key, chain: [object, service], speaker: object, say, isInferred: true };
}

function calledBy({ references }: Summary): ObjectId[] {
  return unique(references.flatMap((each) => (each.type === 'calls' && 'id' in each ? each.id : [])));
}

/** The pod that the Service's failure traces to, if there is one. */
function failingPodOf(db: ClusterView, service: ObjectId): Summary | undefined {
  return db.topology.get(db.health(service).fault?.via ?? '');
}

function sinceOf(db: ClusterView, service: ObjectId): number | undefined {
  return db.health(failingPodOf(db, service)?.id ?? service).since;
}

/** When failing workloads call each other, or one calls itself, there is no telling which failed first. */
function callsBack(db: ClusterView, service: ObjectId, { labels, namespace }: Summary): boolean {
  const next = (id: ObjectId): ObjectId[] => {
    const pod = failingPodOf(db, id);
    return pod && MAY_FOLLOW.has(db.health(pod.id).fault?.code) ? calledBy(pod) : [];
  };
  return [...reachable([service], next)].some((id) => {
    const summary = db.topology.get(id);
    const target = summary && selectorOf(summary);
    return target?.namespace === namespace && matches(target.selector, labels);
  });
}
