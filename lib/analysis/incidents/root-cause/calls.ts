// A workload that fails while what it calls is down. Calls are inferred, and so is this.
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

/** The ways in which a program fails without its dependency. A bad image or a missing key is its own trouble. */
const MAY_FOLLOW = new Set<Fault['code'] | undefined>(['crash-loop', 'probe', 'exited']);
/** A callee's readiness probe may take this much longer to fail than its callers do. */
const PROBE_LAG_MS = 30_000;

type Means = Pick<Subject, 'db' | 'isTroubled' | 'trace'>;

export function isBrokenCall({ rule, severity }: Finding): boolean {
  return rule === 'broken-call' && severity !== 'info';
}

/** For a failing pod. */
export function traceCalls(subject: Subject): Trace | undefined {
  const { db, summary, health, top } = subject;
  const services = calledBy(summary);
  if (summary.kindKey !== POD || services.length === 0 || !MAY_FOLLOW.has(health.fault?.code)) return undefined;
  const workload = db.topology.get(top);
  // Pods that make the same calls and are well show that the callee is not the reason.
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

/** The callers that one change has cut off are one incident, with what is wrong with the Service itself. */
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

/** The pod that stands for the Service's trouble, if it is a pod's. */
function failingPodOf(db: ClusterView, service: ObjectId): Summary | undefined {
  return db.topology.get(db.health(service).fault?.via ?? '');
}

function sinceOf(db: ClusterView, service: ObjectId): number | undefined {
  return db.health(failingPodOf(db, service)?.id ?? service).since;
}

/** Of workloads that call each other and all fail, none is known to be first. That includes one that calls itself. */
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
