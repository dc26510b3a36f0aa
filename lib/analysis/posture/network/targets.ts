import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { POD, SERVICE } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { endpointListsOf } from '@/lib/kinds/networking/endpoints';
import { membersOf } from '@/lib/kinds/networking/service-backing';
import { targetPortOf } from '@/lib/kinds/networking/service-checks';
import { protocolOf } from '@/lib/kinds/protocol';
import { selectorOf } from '@/lib/kinds/targets';
import { cachedBackingOf } from './backing';
import { BadQuestion, outsider, partiesOf, partyOf, type Party } from './parties';

/** The requested port. Without a protocol, a named port uses its declared protocol and a number means TCP. */
type Port = { port: number | string; protocol?: string };
/** Where a connection ends. Policies see this port, after a Service has translated its own. */
export type Target = { party: Party; port: number; protocol: string };
/**
 * `port` is the requested port with its protocol. With no targets, `dead` says why, and `isUnseen` that some may exist.
 */
type Destination = { port: string; targets: Target[]; dead?: string; isUnseen?: boolean };

const MOST_PORTS_NAMED = 8;

function parsePort(text: string): Port {
  const [, port = '', protocol] = /^([a-z0-9][a-z0-9-]*)(?:\/(tcp|udp|sctp))?$/i.exec(text) ?? [];
  const isNumber = /^\d+$/.test(port);
  if (port === '' || (isNumber && (Number(port) < 1 || Number(port) > 65535))) {
    throw new BadQuestion(
      `${JSON.stringify(text)} is not a port. Give 1 to 65535 or a name, as in 8080, 53/udp or http.`,
    );
  }
  return { port: isNumber ? Number(port) : port, protocol: protocol?.toUpperCase() };
}

export function destinationOf(db: ClusterView, named: Summary | string, portText: string | undefined): Destination {
  const asked = portText === undefined ? undefined : parsePort(portText);
  if (typeof named !== 'string' && named.kindKey === SERVICE) return throughService(db, named, asked);
  const parties = partiesOf(db, named);
  const declared = parties.flatMap(({ ports }) => ports);
  const { name, port, protocol } =
    typeof asked?.port === 'number'
      ? { name: undefined, port: asked.port, protocol: asked.protocol ?? 'TCP' }
      : choose(declared, asked, typeof named === 'string' ? named : `${named.kind} ${named.name}`);
  return { port: `${port ?? 0}/${protocol}`, targets: targetsAt(parties, name ?? port, protocol) };
}

/** The port that was asked for, or the only one. */
function choose<T extends Party['ports'][number]>(ports: readonly T[], asked: Port | undefined, holder: string): T {
  const describe = ({ name, port, protocol }: T): string => `${port ?? 0}/${protocol}${name ? ` (${name})` : ''}`;
  const all = unique(ports.map(describe));
  const chosen = ports.find(({ name, port, protocol }) => {
    if (asked === undefined) return all.length === 1;
    if (typeof asked.port === 'number') return port === asked.port && protocol === (asked.protocol ?? 'TCP');
    return name === asked.port && protocol === (asked.protocol ?? protocol);
  });
  if (chosen) return chosen;
  const has = all.length > 0 ? `It has ${listed(all, MOST_PORTS_NAMED)}.` : 'It declares none, so give a number.';
  const lack = asked ? `has no port ${[asked.port, asked.protocol].filter(Boolean).join('/')}` : 'needs a port';
  throw new BadQuestion(`${holder} ${lack}. ${has}`);
}

/** A port name may map to a different number in each pod, or to none. */
function targetsAt(parties: readonly Party[], wanted: number | string | undefined, protocol: string): Target[] {
  return parties.flatMap((party) => {
    const byName = party.ports.find((each) => each.name === wanted && each.protocol === protocol);
    const port = typeof wanted === 'string' ? byName?.port : wanted;
    return port === undefined ? [] : { party, port, protocol };
  });
}

function throughService(db: ClusterView, service: Summary, asked: Port | undefined): Destination {
  const ctx = db.context();
  const label = `Service ${service.name}`;
  const spec = ctx.body(service.id).get('spec');
  if (spec.get('type').string === 'ExternalName') {
    throw new BadQuestion(
      `${label} is only another name for ${spec.get('externalName').string ?? 'a host'}. Ask about that address.`,
    );
  }
  const ports = spec.itemsAt('ports').map((field) => ({
    name: field.get('name').string,
    port: field.get('port').number,
    protocol: protocolOf(field),
    to: targetPortOf(field).intOrString,
  }));
  // A headless Service resolves to the pods' own addresses, so a port number is not translated.
  const { name, port, protocol, to } =
    spec.get('clusterIP').string === 'None' && typeof asked?.port === 'number'
      ? { name: undefined, port: asked.port, protocol: asked.protocol ?? 'TCP', to: asked.port }
      : choose(ports, asked, label);
  const found = (targets: Target[], dead: string, isUnseen: boolean): Destination => ({
    port: `${port ?? 0}/${protocol}`,
    targets,
    ...(targets.length === 0 && { dead: `${label} ${dead}`, isUnseen }),
  });

  const selector = selectorOf(service);
  if (selector === undefined) {
    const targets = listedTargets(db, service, name, protocol);
    return found(targets, 'has no endpoints that can be seen', true);
  }
  const backing = cachedBackingOf(db, service, selector);
  if (backing.by === 'unseen') return found([], 'has no pods that can be seen', true);
  const backends = membersOf(backing);
  const parties = backends.map(partyOf);
  const dead =
    backends.length > 0 ? `forwards to the port ${String(to)}, which none of its pods names` : 'selects no pods';
  return found(targetsAt(parties, to, protocol), dead, false);
}

/** Without a selector, a Service forwards to what its endpoints list, on the port that they give. */
function listedTargets(db: ClusterView, service: Summary, name: string | undefined, protocol: string): Target[] {
  const { topology } = db;
  return endpointListsOf(service, db.context()).flatMap(({ id, facts, references }) => {
    const object = new Field(topology.body(id));
    const ports = [object, ...object.itemsAt('subsets')].flatMap((holder) => holder.itemsAt('ports'));
    const port = ports.find((each) => each.get('name').string === name)?.get('port').number;
    const pods = references.flatMap((each) => topology.targets(each)).filter(({ kindKey }) => kindKey === POD);
    const others = (facts.ips ?? []).filter((ip) => !pods.some((pod) => pod.facts.ips?.includes(ip)));
    return targetsAt([...pods.map(partyOf), ...others.map(outsider)], port, protocol);
  });
}
