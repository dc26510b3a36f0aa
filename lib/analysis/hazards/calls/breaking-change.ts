// Finds the change that broke a call, by checking the call against the state before each change.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { overlaps } from '@/lib/k8s/field';
import { CLUSTER_SCOPE, type ObjectId } from '@/lib/k8s/identity';
import { matches } from '@/lib/k8s/selector';
import { NETWORK_POLICY } from '@/lib/kinds/networking/keys';
import { selectorOf } from '@/lib/kinds/targets';
import type { Call } from '@/lib/kinds/workloads/template/calls';
import { query } from '@/lib/query/query';
import { groupOf } from '@/lib/store/inputs';
import { callerOf, keyOf } from './callers';
import { diagnose } from './diagnose';
import { STEPS, type Fault } from './fault';
import { RoutingChanges, type RoutingChange, type Version } from './routing-changes';
import { substituted } from './substituted-view';

const MOST_CHANGES_TRIED = 32;

const changesIn = query(({ topology }: ClusterView, namespace: string) =>
  topology.graph.index(RoutingChanges).seenIn(topology, namespace),
);

/** The latest change before which the call passed more steps than it does now, or did not exist. */
export function breakingChange(db: ClusterView, caller: ObjectId, call: Call, fault: Fault): RoutingChange | undefined {
  const changes = unique([groupOf(caller), groupOf(call.service), CLUSTER_SCOPE])
    .flatMap((namespace) => changesIn(db, namespace))
    .filter((change) => isInEvidence(change, fault) || mayHaveServed(db, change, call, fault))
    .sort((a, b) => b.order - a.order);
  const versions = new Map<ObjectId, Version | undefined>();
  return changes.slice(0, MOST_CHANGES_TRIED).find((change) => {
    versions.set(change.id, change.before);
    const then = substituted(db, versions);
    const earlier = callerOf(then, caller);
    // A new workload's calls never worked, so its creation did not break them. In a preview, though, the creation is
    // the cause.
    if (earlier === undefined) return change.at === undefined;
    const same = earlier.calls.find((each) => keyOf(each) === keyOf(call));
    const step = same && diagnose(then, earlier, same)?.step;
    return step === undefined || STEPS.indexOf(step) > STEPS.indexOf(fault.step);
  });
}

function isInEvidence({ id, fields: changed }: RoutingChange, { evidence }: Fault): boolean {
  return evidence.some(
    ({ object, fields }) =>
      object === id && (!fields || !changed || fields.some((field) => changed.some((each) => overlaps(field, each)))),
  );
}

/** Whether a changed policy or workload used to allow or serve the call. No current object refers to those any more. */
function mayHaveServed({ topology }: ClusterView, { id, before }: RoutingChange, call: Call, { step }: Fault): boolean {
  if (before === undefined) return false;
  if (before.summary.kindKey === NETWORK_POLICY) return step === 'policy' || step === 'dns-policy';
  const [service, labels] = [topology.get(call.service), before.summary.facts.templateLabels];
  const selector = service && selectorOf(service)?.selector;
  if (step !== 'backends' || !selector || !labels || groupOf(id) !== groupOf(call.service)) return false;
  return matches(selector, labels);
}
