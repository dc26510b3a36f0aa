import { podFields } from '@/lib/analysis/posture/workloads';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import { isRunningPod, namedIds } from '@/lib/kinds/targets';
import type { Call } from '@/lib/kinds/workloads/template/calls';
import { podsOf } from '@/lib/store/family';
import { backendsOf, type Backends } from './backends';
import type { Caller } from './callers';
import { resolverFault } from './dns';
import type { Fault } from './fault';
import { lookupFault, policyFault } from './policies';

const PLACEMENT = ['spec.nodeSelector', 'spec.affinity', 'spec.tolerations', 'spec.nodeName'];

/** The first step at which a call provably fails. Objects that cannot be seen never cause a fault. */
export function diagnose(db: ClusterView, caller: Caller, call: Call): Fault | undefined {
  const fault = firstFault(db, caller, call);
  if (fault === undefined || fault.step === 'resolver') return fault;
  return { ...fault, evidence: [...fault.evidence, { object: caller.id, fields: call.fields }] };
}

function firstFault(db: ClusterView, caller: Caller, call: Call): Fault | undefined {
  const service = db.topology.get(call.service);
  if (service === undefined) {
    if (db.presence(call.service) !== 'missing') return undefined;
    return { step: 'service', reason: 'it does not exist', evidence: [{ object: call.service }] };
  }
  const unresolved = resolverFault(db, caller, call) ?? lookupFault(db, caller);
  const { serviceType } = service.facts;
  if (unresolved !== undefined || serviceType === 'ExternalName') return unresolved;

  const backends = backendsOf(db, service.id);
  // A headless Service resolves to the pods' own addresses, so callers can use ports that it does not list.
  const isHeadless = serviceType === 'Headless';
  const declared = backends.ports.filter(({ port }) => port === (call.port ?? port));
  const ports = isHeadless && declared.length === 0 && call.port ? [{ port: call.port, protocol: 'TCP' }] : declared;
  if (!isHeadless && ports.length === 0 && backends.ports.length > 0) {
    const has = listed(unique(backends.ports.map(({ port }) => String(port))));
    const evidence = [{ object: service.id, fields: ['spec.ports'] }];
    return { step: 'port', reason: `it has no port ${call.port ?? ''}, only ${has}`, evidence };
  }
  // A workload that names its own Service is usually advertising its address, not calling it.
  const isOwnAddress = !isHeadless && backends.workloads.includes(caller.id);
  return (
    backends.fault ??
    (!isHeadless && ports.every(({ fault }) => fault) ? ports[0]?.fault : undefined) ??
    (isHeadless ? undefined : nodeFault(db, caller.id, service.id, backends)) ??
    (isOwnAddress ? undefined : policyFault(db, caller.id, service.id, { ...backends, ports }))
  );
}

function nodeFault(
  { topology }: ClusterView,
  caller: ObjectId,
  service: ObjectId,
  backends: Backends,
): Fault | undefined {
  const { onlyOn, workloads } = backends;
  const summary = onlyOn && topology.get(caller);
  if (!summary) return undefined;
  const pods = podsOf(topology, summary).filter((pod) => isRunningPod(pod) && pod.health.state !== 'terminating');
  const nodes = unique(pods.flatMap((pod) => namedIds(pod, NODE))).filter((node) => !onlyOn.includes(node));
  if (nodes.length === 0) return undefined;
  const names = listed(nodes.map((node) => parseId(node).name).sort());
  return {
    step: 'node',
    reason: `its internalTrafficPolicy is Local, and it has no endpoint on ${names}, where ${summary.name} runs`,
    evidence: [
      { object: service, fields: ['spec.internalTrafficPolicy', 'spec.selector'] },
      ...unique([...workloads, caller]).map((object) => ({ object, fields: podFields(object, ...PLACEMENT) })),
    ],
  };
}
