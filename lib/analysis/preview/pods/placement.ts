// Checks whether any Node could run a pod, if the Node were empty.
import type { ClusterView, Observation } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { CLAIM, DAEMON_SET, NODE, POD, VOLUME } from '@/lib/k8s/kind-keys';
import { parseQuantity } from '@/lib/k8s/quantity';
import { labelSelector, matches } from '@/lib/k8s/selector';
import { counted, listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { formatResource } from '@/lib/kinds/resources';
import { namedIds } from '@/lib/kinds/targets';
import { exclusion, matchesTerm } from '@/lib/kinds/workloads/node-coverage';
import { podAmount, requestedResources } from '@/lib/kinds/workloads/template/amounts';
import { containersOf } from '@/lib/kinds/workloads/template/containers';
import { query } from '@/lib/query/query';
import { aboutNextPods, type NextPods } from './next-pods';

const HOSTNAME = 'kubernetes.io/hostname';

export const noNode = aboutNextPods(
  {
    id: 'no-node',
    title: 'Pods that no Node could take',
    summary: "No Node has the labels, the taints or the size that a workload's new pods need, or too few have.",
    help: 'Change what the pods ask for, or add such a Node.',
  },
  (db, all) => {
    const nodes = db.topology.covers(NODE, null) ? db.topology.list(NODE, null) : [];
    // A DaemonSet that matches no Node wants no pods, and a bare pod that is already scheduled is never scheduled
    // again.
    const placed = all.filter(
      ({ kindKey, pod }) =>
        kindKey !== DAEMON_SET && !(kindKey === POD && new Field(pod).get('spec', 'nodeName').exists),
    );
    return nodes.length === 0 ? [] : placed.flatMap((pods) => judged(db, pods, nodes));
  },
);

const nodeBody = query(({ topology }: ClusterView, id: ObjectId) => {
  const node = new Field(topology.body(id));
  return {
    allocatable: node.get('status', 'allocatable').stringMap,
    isCordoned: node.get('spec', 'unschedulable').isTrue,
  };
});

/** Tells why a pod may not run on a Node. `used` is what the Node's other pods request. */
export function objector(
  db: ClusterView,
  pod: Field,
  namespace: string,
): (node: Summary, used?: (resource: string) => number) => string | undefined {
  const spec = pod.get('spec');
  const requests = requestedResources(spec).map((resource) => ({
    resource,
    amount: podAmount(spec, 'requests', resource),
  }));
  const volumes = spec.itemsAt('volumes').flatMap((volume) => {
    const claim = db.topology.get(
      objectId(CLAIM, namespace, volume.get('persistentVolumeClaim', 'claimName').string ?? ''),
    );
    const bound = claim ? namedIds(claim, VOLUME) : [];
    return bound.map((id) => ({
      id,
      terms: new Field(db.topology.body(id)).itemsAt('spec', 'nodeAffinity', 'required', 'nodeSelectorTerms'),
    }));
  });
  const takesCordoned = spec
    .itemsAt('tolerations')
    .some(({ stringMap: { key, operator } }) => (key ? key.endsWith('/unschedulable') : operator === 'Exists'));
  return (node, used) => {
    if ((spec.get('nodeName').string ?? node.name) !== node.name) return 'is not the one that it names';
    const { allocatable, isCordoned } = nodeBody(db, node.id);
    const excluded = isCordoned && !takesCordoned ? 'is cordoned' : exclusion(spec, node, false);
    const far = volumes.find(({ terms }) => terms.length > 0 && !terms.some((term) => matchesTerm(term, node)));
    if (excluded !== undefined || far) return excluded ?? `cannot reach ${nameWithKind(far?.id ?? '')}`;
    // A Node of a dump may have no status.
    const short =
      Object.keys(allocatable).length === 0
        ? undefined
        : requests.find(
            ({ resource, amount }) =>
              amount > 0 && amount + (used?.(resource) ?? 0) > (parseQuantity(allocatable[resource]) ?? 0),
          );
    return (
      short &&
      `has less than ${formatResource(short.resource, new Field(short.amount))} of ${short.resource}${used ? ' free' : ''}`
    );
  };
}

/** "2 Nodes: has the taint a:NoSchedule; 1 Node: is cordoned". */
export function tallied(objections: readonly string[]): string {
  const groups = [...groupBy(objections, (text) => text)].map(
    ([text, { length }]) => `${length > 1 ? `each of ${length} Nodes` : 'one Node'} ${text}`,
  );
  return listed(groups);
}

/** The topology keys of the pod's anti-affinity to its own workload's pods. */
export function keptApartBy(pod: Field): string[] {
  const labels = pod.get('metadata', 'labels').stringMap;
  const terms = pod.itemsAt('spec', 'affinity', 'podAntiAffinity', 'requiredDuringSchedulingIgnoredDuringExecution');
  const keys = terms
    .filter(
      (term) =>
        term.get('labelSelector').exists &&
        !term.get('matchLabelKeys').exists &&
        matches(labelSelector(term.get('labelSelector')), labels),
    )
    .flatMap((term) => term.get('topologyKey').string ?? []);
  const ports = containersOf(pod.get('spec')).flatMap(({ field }) => field.itemsAt('ports'));
  const takesHostPort = ports.some((port) => port.get('hostPort').number ?? pod.get('spec', 'hostNetwork').isTrue);
  return unique([...keys, ...(takesHostPort ? [HOSTNAME] : [])]);
}

export function domainOf({ name, labels }: Summary, key: string): string {
  return key === HOSTNAME ? name : (labels[key] ?? `no label on ${name}`);
}

function judged(db: ClusterView, { id, count, pod: value }: NextPods, nodes: readonly Summary[]): Observation[] {
  const pod = new Field(value);
  const objection = objector(db, pod, parseId(id).namespace ?? '');
  if (!nodes.some((node) => objection(node) === undefined)) {
    const why = tallied(nodes.flatMap((node) => objection(node) ?? []));
    return [{ object: id, message: `No Node could take a new pod of ${nameWithKind(id)}: ${why}` }];
  }
  return keptApartBy(pod).flatMap((key) => {
    const { size } = new Set(nodes.filter((node) => objection(node) === undefined).map((node) => domainOf(node, key)));
    const message = `${nameWithKind(id)} wants ${counted(count, 'pod')} that keep apart by ${key}, and there is room for ${size}`;
    return count > size ? [{ object: id, key, message }] : [];
  });
}
