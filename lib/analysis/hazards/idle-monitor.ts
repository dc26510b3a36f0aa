import type { ClusterView, Observation, Rule } from '@/lib/analysis/health/cluster-view';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { formatSelector } from '@/lib/k8s/selector';
import { listed } from '@/lib/k8s/text';
import type { SelectedTarget, Summary } from '@/lib/kinds/definition';
import { ARRIVAL_GRACE_MS, backingOf, membersOf } from '@/lib/kinds/networking/service-backing';
import { query } from '@/lib/query/query';
import { inEveryNamespace } from './by-namespace';

const MONITORS = ['ServiceMonitor', 'PodMonitor'].map((kind) => `monitoring.coreos.com/${kind}`);

export const idleMonitorsIn = query((db: ClusterView, namespace: string): Observation[] =>
  MONITORS.flatMap((kind) => db.topology.list(kind, namespace)).flatMap(({ id }) => findingsOn(db, id)),
);

export const idleMonitor: Rule = {
  id: 'idle-monitor',
  severity: 'info',
  level: 'object',
  title: 'Monitors that match nothing',
  summary: 'A ServiceMonitor or PodMonitor matches no Service, pod or port, so Prometheus scrapes nothing for it.',
  help: "Correct its selector, its namespaceSelector or its port's name. A ServiceMonitor goes by the labels of a Service, not by its selector.",
  find: inEveryNamespace(idleMonitorsIn),
};

/** Empty if an endpoint selects its port by something other than a name. */
const portNamesOf = query((db: ClusterView, id: ObjectId): string[] => {
  const spec = db.context().body(id).get('spec');
  const endpoints = [...spec.itemsAt('endpoints'), ...spec.itemsAt('podMetricsEndpoints')];
  const names = endpoints.flatMap((endpoint) => endpoint.get('port').string ?? []);
  return names.length === endpoints.length ? names : [];
});

const findingsOn = query((db: ClusterView, id: ObjectId): Observation[] => {
  const monitor = db.topology.get(id);
  const targets =
    monitor?.references.flatMap((each) => (each.type === 'monitors' && 'selector' in each ? each : [])) ?? [];
  const [first] = targets;
  if (!monitor || !first || !targets.every(({ kind, namespace }) => db.topology.covers(kind, namespace))) return [];
  if (monitor.createdAt !== undefined && !db.cache.reached(monitor.createdAt + ARRIVAL_GRACE_MS)) return [];
  const found = targets.map((target) => matchedBy(db, monitor, target));
  if (found.includes(undefined)) return [];
  const matched = found.flatMap((each) => each ?? []);
  const ports = portNamesOf(db, id);
  const isScraped = ({ facts }: Summary): boolean =>
    ports.length === 0 || (facts.ports ?? []).some(({ name = '' }) => ports.includes(name));
  if (matched.some(isScraped)) return [];
  const noun = first.kind === POD ? 'pod' : 'Service';
  const lack =
    matched.length > 0
      ? `no ${noun} that it selects has a port named ${listed(ports)}`
      : first.selector.length > 0
        ? `no ${noun} has the labels ${formatSelector(first.selector)}`
        : `its namespaces have no ${noun}`;
  const services = first.kind === POD ? [] : matched.map((service) => ({ object: service.id, fields: ['spec.ports'] }));
  return [
    { object: id, message: `${nameWithKind(id)} matches nothing: ${lack}`, evidence: [{ object: id }, ...services] },
  ];
});

/** A workload without pods counts as a match through its template. Undefined if such workloads cannot be seen. */
function matchedBy(db: ClusterView, monitor: Summary, target: SelectedTarget): Summary[] | undefined {
  if (target.kind !== POD) return db.topology.targets(target);
  const backing = backingOf({ ...monitor, namespace: target.namespace }, target, db.context());
  return backing.by === 'unseen' ? undefined : membersOf(backing);
}
