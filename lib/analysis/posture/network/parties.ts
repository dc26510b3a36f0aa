import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { hasTemplate } from '@/lib/analysis/posture/workloads';
import { unique } from '@/lib/k8s/collections';
import { objectId, type ObjectId } from '@/lib/k8s/identity';
import { POD, SERVICE } from '@/lib/k8s/kind-keys';
import type { Labels } from '@/lib/k8s/selector';
import { listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { isRunningPod } from '@/lib/kinds/targets';
import { kindAliases } from '@/lib/store/kind-names';
import { isAddress } from './addresses';
import { spell } from './spell';

const FORMS = 'Name a pod, workload or Service as KIND/NAME or NAMESPACE/KIND/NAME, or give an IP address.';
const MOST_OFFERED = 5;

/** A `can-reach` question that is invalid, such as one that names an unknown object. */
export class BadQuestion extends Error {
  constructor(
    message: string,
    readonly isUnknownObject = false,
  ) {
    super(message);
  }
}

/** One end of a connection: a pod, the pod that a template would make, or an address outside the pod network. */
export type Party = {
  id?: ObjectId;
  /** Null outside the pod network. */
  namespace: string | null;
  labels: Labels;
  ips: readonly string[];
  hostNetwork: boolean;
  ports: readonly { name?: string; port?: number; protocol: string }[];
};

export function outsider(ip: string): Party {
  return { namespace: null, labels: {}, ips: [ip], hostNetwork: false, ports: [] };
}

export function partyOf({ id, namespace, facts, labels }: Summary): Party {
  const ports = (facts.ports ?? []).map(({ name, port, protocol = 'TCP' }) => ({ name, port, protocol }));
  const { templateLabels, ips = [], hostNetwork = false } = facts;
  return { id, namespace, labels: templateLabels ?? labels, ips, hostNetwork, ports };
}

/** A workload's pods, which have addresses and more labels than its template. If it has no pods, the template. */
export function partiesOf(db: ClusterView, named: Summary | string): Party[] {
  if (typeof named === 'string') return [outsider(named)];
  const pods = db.topology.descendants(named).filter(isRunningPod);
  return (pods.length > 0 ? pods : [named]).map(partyOf);
}

/** The object that the user's text names, or an IP address that belongs to no pod or Service. */
export function findEnd(db: ClusterView, text: string): Summary | string {
  if (isAddress(text)) return ownerOfAddress(db, text) ?? text;
  const { topology } = db;
  const byId = topology.get(text);
  const [match, ...others] = byId ? [byId] : objectsNamed(db, text);
  if (match === undefined) {
    const name = text.split('/').at(-1);
    const alike = topology.everythingIn(null).filter((each) => each.name === name && isEnd(db, each));
    const advice = alike.length > 0 ? `Did you mean ${offer(alike)}?` : FORMS;
    throw new BadQuestion(`Nothing called ${JSON.stringify(text)} can be seen. ${advice}`, true);
  }
  if (others.length > 0)
    throw new BadQuestion(`${text} names several objects. Choose from ${offer([match, ...others])}.`);
  if (!isEnd(db, match)) throw new BadQuestion(`${match.kind} ${match.name} has no traffic. ${FORMS}`);
  return match;
}

function isEnd({ topology }: ClusterView, summary: Summary): boolean {
  return summary.kindKey === POD || summary.kindKey === SERVICE || hasTemplate(topology, summary);
}

function offer(candidates: readonly Summary[]): string {
  const spelled = candidates.map(({ id }) => spell(id));
  return listed(unique(spelled).length < spelled.length ? candidates.map(({ id }) => id) : spelled, MOST_OFFERED);
}

function objectsNamed(db: ClusterView, text: string): Summary[] {
  const [, namespace, word, name] = /^(?:([^/]+)\/)?([^/]+)\/([^/]+)$/.exec(text) ?? [];
  if (word === undefined || name === undefined) return [];
  const kinds = unique([...db.counts.values()].flatMap((byKind) => [...byKind.keys()]));
  const places = namespace === undefined ? [...db.counts.keys()].sort() : [namespace];
  return kinds
    .filter((kind) => kindAliases(db, kind).has(word.toLowerCase()))
    .flatMap((kind) => places.flatMap((place) => db.topology.get(objectId(kind, place, name)) ?? []));
}

/** A pod on the host network shares its node's address, so that address does not identify the pod. */
function ownerOfAddress(db: ClusterView, ip: string): Summary | undefined {
  return [SERVICE, POD]
    .flatMap((kind) => db.topology.list(kind, null))
    .filter(({ facts }) => !facts.dormant && facts.ips?.includes(ip))
    .find((each) => each.kindKey === SERVICE || !each.facts.hostNetwork);
}
