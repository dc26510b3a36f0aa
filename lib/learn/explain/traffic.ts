import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { POD, SERVICE } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { GATEWAY_API, INGRESS, NETWORK_POLICY } from '@/lib/kinds/networking/keys';
import type { Shown } from '@/lib/learn/model';
import { API_SERVER_SERVICE, bodyOf, idsOf, namedBy, podsSelectedBy, topsOf } from '@/lib/learn/telling/objects';
import { dnsNameOf, ifMissing } from '@/lib/learn/telling/phrases';
import { agree, called, code, link, paragraph, placed, say, series, type Words } from '@/lib/learn/telling/words';
import { roleOf } from '@/lib/store/family';
import { templateEdges } from '@/lib/views/map/workload-groups';
import { few, firstFew } from './few';
import { withoutApps, type Subject } from './subject';

/** The objects of a kind that select the subject's pods or templates, each with the applications that it selects. */
function selecting(subject: Subject, kind: string): Map<Summary, ObjectId[]> {
  const { topology } = subject.db;
  const holders = subject.namespace === null ? [] : topology.list(kind, subject.namespace);
  const workloads = subject.apps.flatMap(({ members }) => members.filter(({ kindKey }) => kindKey !== POD));
  const idle = groupBy(templateEdges(topology, [...holders, ...workloads]), ({ from }) => from);
  const rootsBehind = (holder: Summary): ObjectId[] => {
    const ids = [...idsOf(podsSelectedBy(subject.db, holder)), ...(idle.get(holder.id) ?? []).map(({ to }) => to)];
    return unique(ids.flatMap((each) => subject.rootOf(each) ?? []));
  };
  const all = holders.map((holder): [Summary, ObjectId[]] => [holder, rootsBehind(holder)]);
  return new Map(subject.isNamespace ? all : all.filter(([, roots]) => roots.length > 0));
}

type Door = { words: Words; lit: ObjectId[] };

function doorsTo(subject: Subject, service: Summary, roots: ObjectId[]): Door[] {
  const { topology } = subject.db;
  const onward = subject.isNamespace && roots.length > 0 && say`, in front of ${series(roots.map(called), 2)}`;
  const lit = [service.id, ...roots.slice(0, 2)];
  const routes = topology.referrers(service.id).flatMap((route): Door[] => {
    if (roleOf(topology, route.id) !== 'route' || !namedBy(route, 'routes').some(({ id }) => id === service.id))
      return [];
    const hosts = route.facts.hosts ?? [];
    const requests = hosts.length > 0 ? say`requests for ${series(hosts.map(code), 2)}` : 'requests';
    return [
      {
        words: say`${placed(route.id, subject.namespace)} sends ${requests} to ${called(service.id)}${onward}`,
        lit: [route.id, ...lit],
      },
    ];
  });
  const { serviceType } = service.facts;
  const hasAddress = (): boolean =>
    bodyOf(subject.db, service.id).itemsAt('status', 'loadBalancer', 'ingress').length > 0;
  const how =
    serviceType === 'LoadBalancer'
      ? `${hasAddress() ? 'has' : 'asks for'} a load balancer`
      : serviceType === 'NodePort' && 'has a port on every node';
  return how ? [...routes, { words: say`${called(service.id)} ${how}${onward}`, lit }] : routes;
}

function callersOf(subject: Subject, services: readonly Summary[]): ObjectId[] {
  const { db } = subject;
  const callers = services.flatMap(({ id }) =>
    db.topology
      .referrers(id)
      .filter((each) => !each.facts.dormant && namedBy(each, 'calls').some((call) => call.id === id)),
  );
  const isOutside = (id: ObjectId): boolean =>
    subject.isNamespace ? parseId(id).namespace !== subject.namespace : subject.rootOf(id) === undefined;
  return idsOf(
    topsOf(
      db,
      callers.filter(({ id }) => isOutside(id)),
    ),
  );
}

function servicesInWords(subject: Subject, services: readonly Summary[]): Words {
  const [only] = services;
  if (only === undefined) {
    if (!subject.sees(SERVICE)) return ['Services cannot be seen from here, so neither can the way in.'];
    return [
      subject.isNamespace
        ? 'It has no Service, so nothing here can be reached by name.'
        : 'No Service selects it, so nothing can reach it by name.',
    ];
  }
  if (services.length === 1) return say`Inside the cluster, ${called(only.id)} answers at ${code(dnsNameOf(only.id))}.`;
  return say`Inside the cluster, ${subject.app ? 'it answers' : 'its applications answer'} through ${counted(services.length, 'Service')}: ${series(idsOf(services).map(link), 8)}.`;
}

export function wayIn(subject: Subject): Shown {
  const all = [...selecting(subject, SERVICE)].filter(([{ facts }]) => facts.serviceType !== 'ExternalName');
  const backed = all.length > 1 ? all.filter(([{ id }]) => id !== API_SERVER_SERVICE) : all;
  const services = backed.map(([service]) => service);
  const doors = backed.flatMap(([service, roots]) => doorsTo(subject, service, roots));
  const callers = callersOf(subject, services);
  const policies = idsOf([...selecting(subject, NETWORK_POLICY).keys()]);
  const noDoor = subject.sees(INGRESS, `${GATEWAY_API}/HTTPRoute`)
    ? 'No Ingress, Gateway route or load balancer leads straight here.'
    : 'No way in from outside can be seen, though there may be one.';
  const [onlyDoor] = doors.length === 1 ? doors : [];
  const inner = subject.app ? [subject.app.root, ...few(idsOf(services)), ...callers.slice(0, 3)] : [];
  const lit = [...few(doors).flatMap((door) => door.lit), ...inner];
  return {
    text: [
      ...paragraph(
        onlyDoor && say`${onlyDoor.words}.`,
        doors.length > 1 && `There are ${doors.length} ways in:`,
        doors.length === 0 && services.length > 0 && noDoor,
      ),
      ...firstFew(onlyDoor ? [] : doors, ({ words }) => words, 'way'),
      ...paragraph(
        servicesInWords(subject, services),
        callers.length > 0 &&
          say`${series(callers.map((id) => placed(id, subject.namespace)))} ${agree(callers.length, 'appears', 'appear')} to call ${subject.app ? 'it' : 'into this namespace'} (inferred from ${agree(callers.length, 'its', 'their')} settings).`,
        policies.length > 0 &&
          say`${agree(policies.length, 'NetworkPolicy', 'NetworkPolicies')} ${series(policies.map(link), 3)} ${agree(policies.length, 'applies', 'apply')} to ${subject.app ? 'its pods' : 'pods here'}.`,
      ),
    ],
    place: subject.place(subject.app && 'networking'),
    lit: lit.length > 0 ? lit : few(idsOf(services)),
  };
}

export function calls(subject: Subject): Shown {
  if (subject.apps.length === 0) return withoutApps(subject, 'there are no calls');
  const { db, app } = subject;
  const uses = subject.uses(['calls']);
  const describe = (id: ObjectId): Words => {
    const { serviceType, hosts = [] } = db.topology.get(id)?.facts ?? {};
    const { namespace } = parseId(id);
    const alias = serviceType === 'ExternalName' && hosts[0] && say` (an alias for ${code(hosts[0])})`;
    return say`${link(id)}${namespace !== null && namespace !== subject.namespace && say` in ${code(namespace)}`}${alias}${ifMissing(db, id)}`;
  };
  const pairs = uses.flatMap(({ id, users }) => users.map((user) => ({ user, id })));
  const callers = [...groupBy(pairs, ({ user }) => user)].sort(([, a], [, b]) => b.length - a.length);
  const caveat =
    'Calls are inferred from the Service names in variables and arguments. Driftmap does not see traffic, so there may be others.';
  if (uses.length === 0) {
    const text = `No call can be inferred: ${app ? 'none of its variables or arguments' : 'no variable or argument here'} names a Service. Driftmap does not see traffic, so there may still be some.`;
    return { text: paragraph(text), place: subject.place(), lit: app ? [app.root] : [] };
  }
  const shown = few(callers);
  const line = ([user, targets]: (typeof callers)[number]): Words =>
    say`${link(user)} calls ${series(idsOf(targets).map(describe))}`;
  const [only] = callers.length === 1 ? callers : [];
  return {
    text: [
      ...paragraph(
        only
          ? say`${called(only[0])} appears to call the ${agree(uses.length, 'Service', 'Services')} ${series(idsOf(uses).map(describe), 8)}.`
          : `${counted(callers.length, 'application')} here appear to call Services:`,
      ),
      ...firstFew(only ? [] : callers, line, 'application'),
      ...paragraph(caveat),
    ],
    place: subject.place(app && 'networking'),
    lit: shown.flatMap(([user, targets]) => [user, ...few(idsOf(targets))]),
  };
}
