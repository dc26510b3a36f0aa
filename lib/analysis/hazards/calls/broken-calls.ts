import { namespacesOf } from '@/lib/analysis/hazards/by-namespace';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { FindingEvidence } from '@/lib/k8s/wire';
import type { Call } from '@/lib/kinds/workloads/template/calls';
import { query } from '@/lib/query/query';
import { groupOf } from '@/lib/store/inputs';
import { MISSING_GRACE_MS } from '@/lib/store/rule-context';
import { breakingChange } from './breaking-change';
import { callerOf, callersIn, type Caller } from './callers';
import { diagnose } from './diagnose';
import type { Fault } from './fault';
import { RoutingChanges, type RoutingChange } from './routing-changes';
import { substituted } from './substituted-view';

export type BrokenCall = Fault & {
  caller: ObjectId;
  call: Call;
  /** `warning` if an observed or previewed change broke the call. */
  severity: 'warning' | 'info';
  since?: number;
};

/** Values that a setting such as `USE_PROXY_HOST` holds in place of a host. */
const NO_HOST = /^(true|false|yes|no|on|off|none|null|nil|auto|all|any|default|enabled|disabled|local)$/;

export const brokenCalls = query((db: ClusterView) =>
  namespacesOf(db).flatMap((namespace) => brokenCallsIn(db, namespace)),
);

/** By the namespace of the caller. */
export const brokenCallsIn = query((db: ClusterView, namespace: string) =>
  callersIn(db, namespace).flatMap((id) => brokenCallsOf(db, id)),
);

/** At most one broken call for each Service, preferring a warning. */
const brokenCallsOf = query((db: ClusterView, id: ObjectId): BrokenCall[] => {
  const caller = callerOf(db, id);
  if (!caller?.isActive) return [];
  const present = withTemplatesOfOverlay(db, caller);
  const broken = caller.calls.flatMap((call) => {
    const fault = diagnose(present, caller, call);
    return (fault && graded(db, id, call, fault)) ?? [];
  });
  return [...groupBy(broken, ({ call }) => call.service).values()].map(
    (group) => group.find(({ severity }) => severity === 'warning') ?? group[0],
  );
});

function graded(db: ClusterView, caller: ObjectId, call: Call, fault: Fault): BrokenCall | undefined {
  const change = breakingChange(db, caller, call, fault);
  if (fault.step === 'service' && change?.id !== call.service && !isClusterName(db, call)) return undefined;
  if (change === undefined) return { ...fault, caller, call, severity: 'info' };
  // Wait briefly, because one apply may write a deny-all policy first and the allowing policies after it.
  if (change.at !== undefined && !db.cache.reached(change.at + MISSING_GRACE_MS)) return undefined;
  return { ...fault, evidence: ledBy(change, fault.evidence), caller, call, severity: 'warning', since: change.at };
}

/** Whether a host must be a Service of this cluster. `example.com` also has the form SERVICE.NAMESPACE. */
function isClusterName({ topology }: ClusterView, { host, service }: Call): boolean {
  if (/\.svc(\.|$)/.test(host)) return !host.includes('.svc.clusterset.');
  const { name, namespace } = parseId(service);
  if (host === name) return !NO_HOST.test(host);
  return (
    host === `${name}.${namespace ?? ''}` && topology.get(objectId(NAMESPACE, null, namespace ?? '')) !== undefined
  );
}

function ledBy({ id, fields }: RoutingChange, evidence: readonly FindingEvidence[]): FindingEvidence[] {
  const own = evidence.filter(({ object }) => object === id);
  const lead = fields && own.length > 0 ? own : [{ object: id, ...(fields && { fields }) }];
  return [...lead, ...evidence.filter(({ object }) => object !== id)];
}

/** A preview changes a workload but not its pods, so the workload's template stands in for them. */
function withTemplatesOfOverlay(db: ClusterView, { id, calls }: Caller): ClusterView {
  const namespaces = unique([id, ...calls.map(({ service }) => service)].map(groupOf));
  const workloads = namespaces.flatMap((namespace) => overlaidWorkloadsIn(db, namespace));
  if (workloads.length === 0) return db;
  const versions = workloads.map((each) => {
    const [summary, object] = [db.topology.get(each), db.topology.body(each)];
    return [each, summary && object && { summary, object }] as const;
  });
  return substituted(db, new Map(versions));
}

const overlaidWorkloadsIn = query(({ topology }: ClusterView, namespace: string) =>
  topology.graph
    .index(RoutingChanges)
    .overlaidIn(topology, namespace)
    .flatMap(({ id, before }) => (before?.summary.facts.templateLabels ? id : [])),
);
