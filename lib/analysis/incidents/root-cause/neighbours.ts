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

/** An object cannot converge without the targets of these edge types. */
const DEPENDENCIES = new Set<EdgeType>(['mounts', 'reads-env', 'binds', 'uses', 'attaches', 'runs-as', 'scales']);
/** The rules whose findings explain why their object is degraded. */
const EXPLANATIONS = new Map([
  ['selects-nothing', 'selects no pods'],
  ['missing-port', 'names a port that does not exist'],
  ['missing-grant', 'lacks a ReferenceGrant'],
]);

/** For an object with no named fault, looks for a dependency that is missing or failing too. */
export function traceNeighbours(subject: Subject): Trace | undefined {
  const onLostNode = traceToNode(subject, 'lost-node');
  if (onLostNode || subject.health.state === 'terminating') return onLostNode;
  return traceSelected(subject) ?? traceExplanation(subject) ?? traceDependencies(subject) ?? traceIdleServer(subject);
}

/** The health of a Service or PodDisruptionBudget follows that of its pods. */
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
  // A Service that only waits for a load balancer is not held up by its pods.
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
  // A missing backend can degrade a route, but never keeps it progressing. Only the edge types in DEPENDENCIES do that.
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

/** The fallback: the object's own status reason is the cause. Sibling pods with the same reason share it. */
export function traceToItself({ summary, health, db, top }: Subject): Trace {
  const { state, reason, detail } = health;
  const key = summary.kindKey === POD ? `pods ${top} ${state} ${reason ?? ''}` : `object ${summary.id}`;
  const stalled = db.findingsOf(summary.id).find(({ rule }) => rule === 'stalled');
  const why = quoting([reason, detail !== reason && detail].filter(Boolean).join(': '));
  const word = state !== 'degraded' && stalled ? 'stalled' : state;
  const alone = state === 'degraded' ? `${nameWithKind(summary.id)} is degraded${why}` : stalled?.message;
  return { ...endAt(summary, key, (who) => `${does(who, 'are')} ${word}${why}`), alone };
}
