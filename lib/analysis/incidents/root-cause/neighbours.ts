import type { EdgeType } from '@/lib/k8s/edge-types';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { POD, SERVICE } from '@/lib/k8s/kind-keys';
import type { Reference } from '@/lib/kinds/definition';
import { backingOf } from '@/lib/kinds/networking/service-backing';
import { selectorOf } from '@/lib/kinds/targets';
import { lacksIn, traceLack } from './lacks';
import { traceIdleServer } from './metrics';
import { traceToNode } from './nodes-and-volumes';
import { endAt, leadTo, ownCause, passTo, type Subject, type Trace } from './trace';
import { does, quoting, WHICH } from './wording';

/** An object cannot converge without what it reaches by these. */
const DEPENDENCIES = new Set<EdgeType>(['mounts', 'reads-env', 'binds', 'uses', 'attaches', 'runs-as', 'scales']);
/** The findings that account for their object's being degraded. */
const EXPLANATIONS = new Map([
  ['selects-nothing', 'selects no pods'],
  ['missing-port', 'names a port that does not exist'],
  ['missing-grant', 'lacks a ReferenceGrant'],
]);

/** For trouble that names no fault: something that the object depends on, and that is missing or in trouble too. */
export function traceNeighbours(subject: Subject): Trace | undefined {
  const onLostNode = traceToNode(subject, 'lost-node');
  if (onLostNode || subject.health.state === 'terminating') return onLostNode;
  return traceSelected(subject) ?? traceExplanation(subject) ?? traceDependencies(subject) ?? traceIdleServer(subject);
}

/** A Service or a disruption budget is as well as its pods are. */
function traceSelected(subject: Subject): Trace | undefined {
  const culprit = subject.health.fault?.via ?? selected(subject).find(subject.isTroubled);
  const next = culprit === undefined ? undefined : subject.trace(culprit);
  return next && passTo([subject.summary.id], next);
}

function selected({ summary, db }: Subject): ObjectId[] {
  const selector = selectorOf(summary);
  if (selector?.kind !== POD) return [];
  if (summary.kindKey !== SERVICE) {
    return summary.kind === 'PodDisruptionBudget' ? db.topology.targets(selector).map(({ id }) => id) : [];
  }
  // One that only waits for a load balancer would wait just as long with healthy pods.
  if (summary.health.state === 'progressing' && db.health(summary.id).state !== 'degraded') return [];
  const backing = backingOf(summary, selector, db.context(summary));
  return (backing.by === 'pods' ? backing.pods : backing.by === 'workloads' ? backing.workloads : []).map(
    ({ id }) => id,
  );
}

function traceExplanation({ summary, health, db }: Subject): Trace | undefined {
  const finding = db.findingsOf(summary.id).find(({ rule }) => EXPLANATIONS.has(rule));
  if (finding === undefined || health.state !== 'degraded') return undefined;
  const say: Trace['say'] = (who) => `${who.subject} ${EXPLANATIONS.get(finding.rule) ?? ''}`;
  return { ...endAt(summary, ownCause(finding), say), alone: finding.message };
}

function traceDependencies(subject: Subject): Trace | undefined {
  const { summary, db, health } = subject;
  // A route reports a backend that is absent. It does not wait for one, and knows nothing of its health.
  const blocks = ({ type }: Reference): boolean => DEPENDENCIES.has(type);
  const lacks = lacksIn(db, summary);
  const lack = lacks.find(
    ({ field }) =>
      health.state === 'degraded' || summary.references.some((each) => each.field === field && blocks(each)),
  );
  if (lack) return traceLack(summary, lacks, lack.target);
  const needed = summary.references
    .flatMap((each) => ('id' in each && blocks(each) && !each.optional && !each.inferred ? each.id : []))
    .find(subject.isTroubled);
  const next = needed === undefined ? undefined : subject.trace(needed);
  if (needed === undefined || next === undefined) return undefined;
  return leadTo(summary, next, (who) => `${does(who, 'need')} ${nameWithKind(needed)}`, WHICH);
}

/** Nothing deeper is known, so the object's own words are the cause. Sibling pods that agree have the same one. */
export function traceToItself({ summary, health, db, top }: Subject): Trace {
  const { state, reason, detail } = health;
  const key = summary.kindKey === POD ? `pods ${top} ${state} ${reason ?? ''}` : `object ${summary.id}`;
  const stalled = db.findingsOf(summary.id).find(({ rule }) => rule === 'stalled');
  const why = quoting([reason, detail !== reason && detail].filter(Boolean).join(': '));
  const word = state !== 'degraded' && stalled ? 'stalled' : state;
  const alone = state === 'degraded' ? `${nameWithKind(summary.id)} is degraded${why}` : stalled?.message;
  return { ...endAt(summary, key, (who) => `${does(who, 'are')} ${word}${why}`), alone };
}
