import { cachedBackingOf } from '@/lib/analysis/posture/network/backing';
import { groupByWorkload, podFields, podIn } from '@/lib/analysis/posture/workloads';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { isOfKind, nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { HPA, NODE, POD } from '@/lib/k8s/kind-keys';
import { formatSelector } from '@/lib/k8s/selector';
import { listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { membersOf } from '@/lib/kinds/networking/service-backing';
import { checkTargetPorts, targetPortOf } from '@/lib/kinds/networking/service-checks';
import { protocolOf } from '@/lib/kinds/protocol';
import { namedIds, selectorOf } from '@/lib/kinds/targets';
import { containersOf } from '@/lib/kinds/workloads/template/containers';
import { query } from '@/lib/query/query';
import type { Fault } from './fault';

export type ServicePort = { port: number; protocol: string; fault?: Fault };

/** The state of a Service's backends, independent of the caller. */
export type Backends = {
  ports: ServicePort[];
  workloads: ObjectId[];
  /** A fault that affects every port. */
  fault?: Fault;
  /** Under `internalTrafficPolicy: Local`, the Nodes that have one of its pods. */
  onlyOn?: ObjectId[];
};

type ByWorkload = [workload: Summary, members: Summary[]][];

const specOf = query((db: ClusterView, id: ObjectId) => new Field({ spec: db.topology.body(id)?.spec }).get('spec'));

export const backendsOf = query((db: ClusterView, id: ObjectId): Backends => {
  const [{ topology }, spec] = [db, specOf(db, id)];
  const service = topology.get(id);
  const selector = service && selectorOf(service);
  const portsOf = (faultOf?: (port: Field) => Fault | undefined): ServicePort[] =>
    spec
      .get('ports')
      .items('port', 'protocol')
      .map((port) => ({ port: port.get('port').number ?? 0, protocol: protocolOf(port), fault: faultOf?.(port) }));
  if (!service || !selector || !topology.covers(POD, service.namespace)) return { ports: portsOf(), workloads: [] };

  const backing = cachedBackingOf(db, service, selector);
  if (backing.by === 'nothing') {
    const reason = `its selector ${formatSelector(selector.selector)} matches no pod`;
    const evidence = [{ object: id, fields: ['spec.selector'] }];
    return { ports: portsOf(), workloads: [], fault: { step: 'backends', reason, evidence } };
  }
  const members = membersOf(backing);
  const all: ByWorkload = [...groupByWorkload(topology, members)];
  const running = all.filter(([{ facts }]) => !facts.wantsNoPods);
  const working = members.filter(({ kindKey, health }) => kindKey === POD && health.state !== 'degraded');
  const nodes = unique(working.flatMap((pod) => namedIds(pod, NODE))).sort();
  const isLocal = spec.get('internalTrafficPolicy').string === 'Local' && nodes.length > 0;
  return {
    ports: portsOf((port) => unserved(db, service, port, running)),
    workloads: all.map(([workload]) => workload.id),
    fault: running.length === 0 ? atZero(db, service, all) : undefined,
    onlyOn: isLocal ? nodes : undefined,
  };
});

function atZero({ topology }: ClusterView, service: Summary, all: ByWorkload): Fault | undefined {
  const ids = all.map(([{ id }]) => id);
  // KEDA, Knative and Flagger scale a workload to zero by design. A HorizontalPodAutoscaler never scales it back up.
  const isByDesign = (id: ObjectId): boolean =>
    topology
      .incoming(id, (type) => type === 'scales')
      .some(({ type, from }) => type === 'scales' && !isOfKind(from, HPA));
  if (ids.length === 0 || ids.some(isByDesign)) return undefined;
  return {
    step: 'backends',
    reason: `${listed(ids.map(nameWithKind))} ${ids.length > 1 ? 'are' : 'is'} scaled to zero`,
    evidence: [
      ...ids.map((object) => ({ object, fields: ['spec.replicas'] })),
      { object: service.id, fields: ['spec.selector'] },
    ],
  };
}

/**
 * A pod without a named target port is not an endpoint, which is harmless. One without a numbered port still gets
 * traffic.
 */
function unserved(db: ClusterView, service: Summary, port: Field, running: ByWorkload): Fault | undefined {
  const target = targetPortOf(port);
  const lacking = running
    .filter(([, members]) =>
      checkTargetPorts(service, members, db.context()).some(({ field }) => field === target.path),
    )
    .map(([{ id }]) => id);
  const isPartial = lacking.length < running.length;
  if (lacking.length === 0 || (isPartial && target.string !== undefined)) return undefined;
  const pods = `the pods of ${listed(lacking.map(nameWithKind))}`;
  return {
    step: 'target-port',
    reason: `it ${isPartial ? 'also selects' : 'selects'} ${pods}, which do not serve its target port ${target.intOrString ?? ''}`,
    evidence: [
      { object: service.id, fields: ['spec.ports', 'spec.selector'] },
      ...lacking.map((object) => ({
        object,
        fields: [...portFields(db, object), ...podFields(object, 'metadata.labels')],
      })),
    ],
  };
}

function portFields(db: ClusterView, id: ObjectId): string[] {
  const spec = podIn(db.context().body(id), parseId(id)).get('spec');
  return containersOf(spec).map(({ field }) => field.get('ports').path);
}
