import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { POD, SERVICE } from '@/lib/k8s/kind-keys';
import { formatSelector } from '@/lib/k8s/selector';
import { counted } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import {
  DESTINATION_RULE,
  GATEWAY,
  GATEWAY_API,
  INGRESS,
  INGRESS_CLASS,
  NETWORK_POLICY,
  VIRTUAL_SERVICE,
} from '@/lib/kinds/networking/keys';
import { describePeer, directionsOf, portsOf, type Direction } from '@/lib/kinds/networking/network-policy';
import { selectorOf } from '@/lib/kinds/targets';
import { firstFew } from '@/lib/learn/explain/few';
import type { Block } from '@/lib/learn/model';
import { bodyOf, idsOf, namedBy, podsOf, selectedBy, somePods } from '@/lib/learn/telling/objects';
import { dnsNameOf, ifMissing, imageName, podCount } from '@/lib/learn/telling/phrases';
import {
  agree,
  bullets,
  called,
  code,
  link,
  paragraph,
  placed,
  say,
  series,
  type Words,
} from '@/lib/learn/telling/words';
import type { Chooser } from './choose';
import type { Course, Example, Lesson } from './lesson';

const ROUTES = [INGRESS, `${GATEWAY_API}/HTTPRoute`, `${GATEWAY_API}/GRPCRoute`];
const MOST_LIT = 4;

/** "3 pods, all ready. They belong to Deployment web.", with the objects to highlight. */
function behind(
  db: ClusterView,
  service: Summary | undefined,
): { words: Words; count: number; lit: ObjectId[] } | undefined {
  if (!service || !selectorOf(service)) return undefined;
  const { pods, workloads } = selectedBy(db, service);
  const owners = idsOf(workloads.filter(({ kindKey }) => kindKey !== POD));
  const count = podCount(db, pods, service.namespace);
  const whose = pods.length === 0 ? 'would come from' : `${agree(pods.length, 'belongs', 'belong')} to`;
  const subject = pods.length === 1 ? 'It' : 'They';
  return {
    words: say`${count}.${owners.length > 0 && say` ${subject} ${whose} ${series(owners.map(called), 3)}.`}`,
    count: pods.length,
    lit: pods.length > 0 ? somePods(pods) : owners.slice(0, MOST_LIT),
  };
}

const entry: Lesson = {
  key: 'entry',
  title: 'From outside to a pod',
  idea: 'A web request from outside first reaches a proxy, which reads its host and path. An *Ingress*, or a route on a *Gateway*, tells the proxy which Service that is for, and the Service leads to the pods.',
  sought: 'Ingress or Gateway route',
  kinds: ROUTES,
  example(db, choose) {
    const found = choose.best(ROUTES, (each) => Math.min(namedBy(each, 'routes', SERVICE).length, 2));
    const rules = found ? namedBy(found, 'routes', SERVICE) : [];
    const [first] = rules;
    if (!found || !first) return undefined;
    const host = found.facts.hosts?.[0];
    const match = found.kindKey === INGRESS && first.note?.includes('/') ? first.note.replace(/^\*\//, '/') : host;
    const others = idsOf(rules).slice(1);
    const [gateway] = idsOf(namedBy(found, 'attaches', GATEWAY));
    const [ingressClass] = idsOf(namedBy(found, 'uses', INGRESS_CLASS));
    const proxy = ingressClass && db.outgoing(ingressClass).find(({ inferred }) => inferred)?.to;
    const pods = behind(db, db.topology.get(first.id));
    return {
      text: paragraph(
        say`${placed(found.id)} sends ${match ? say`requests for ${code(match)}` : 'requests'} to ${called(first.id)}${ifMissing(db, first.id)}.`,
        pods && say`Behind that ${pods.count === 1 ? 'is' : 'are'} ${pods.words}`,
        others.length > 0 && say`Other rules lead to ${series(others.map(link))}.`,
        gateway && say`The proxy in front is ${placed(gateway, found.namespace)}.`,
        proxy && say`The proxy in front appears to be ${placed(proxy)}, going by ${called(ingressClass)}.`,
      ),
      place: { focus: found.id, lens: 'networking' },
      lit: [gateway, found.id, first.id, ...(pods?.lit ?? [])],
    };
  },
};

const service: Lesson = {
  key: 'service',
  title: 'A Service finds its pods',
  idea: 'Every new pod has a new address, so callers use a *Service*: one lasting name for whichever pods carry its labels. Kubernetes keeps the list in *EndpointSlices*, and sends requests only to the pods that are ready.',
  tip: 'Only the labels join the two. When a Service does not answer, check first that its selector matches a ready pod.',
  sought: 'Service that selects pods',
  kinds: [SERVICE],
  example(db, choose) {
    const score = (each: Summary): number => {
      if (!selectorOf(each)) return 0;
      const isRouted = db.topology.referrers(each.id).some(({ kindKey }) => ROUTES.includes(kindKey));
      return 1 + Number(isRouted) + Number(each.facts.serviceType === 'ClusterIP');
    };
    const found = choose.best([SERVICE], score);
    const [selector, pods] = [found && selectorOf(found)?.selector, behind(db, found)];
    if (!found || !selector || !pods) return undefined;
    const ports = unique(found.facts.ports?.map(({ port }) => String(port)) ?? []);
    return {
      text: paragraph(
        say`${placed(found.id)} answers at ${code(dnsNameOf(found.id))}${ports.length > 0 && say`, on ${agree(ports.length, 'port', 'ports')} ${series(ports)}`}.`,
        say`Its selector, ${code(formatSelector(selector))}, matches ${pods.words}`,
      ),
      place: { focus: found.id, lens: 'networking' },
      lit: [found.id, ...pods.lit],
    };
  },
};

/** From the most to the least exposed. */
const SERVICE_TYPES = ['LoadBalancer', 'NodePort', 'ExternalName', 'Headless', 'ClusterIP'];

const types: Lesson = {
  key: 'service-types',
  title: 'The types of Service',
  idea: 'A Service’s type decides who can reach it, and how.',
  terms: [
    '*ClusterIP*, the default: one address, inside the cluster.',
    '*Headless*: no address of its own. DNS gives those of the pods.',
    '*NodePort*: also a port on every node.',
    '*LoadBalancer*: also an address on a load balancer, often a public one.',
    '*ExternalName*: only a DNS alias for another host.',
  ],
  sought: 'Service',
  kinds: [SERVICE],
  example(db, choose) {
    const all = groupBy(db.topology.list(SERVICE, null), ({ facts }) => facts.serviceType);
    const kinds = SERVICE_TYPES.flatMap((type) => {
      const group = all.get(type);
      const isOwn = (each: Summary): boolean => each.facts.serviceType === type && each.name !== 'kubernetes';
      const one = group && (choose.best([SERVICE], isOwn) ?? group[0]);
      return one ? [{ type, one, count: group.length }] : [];
    });
    const shown = (kinds.find(({ one }) => one.namespace === choose.chosen) ?? kinds[0])?.one;
    if (!shown) return undefined;
    const part = ({ type, one, count }: (typeof kinds)[number]): Words =>
      say`${counted(count, type, type)} (${count > 1 && 'such as '}${link(one.id)})`;
    return {
      text: paragraph(
        say`Here you can see ${series(kinds.map(part), SERVICE_TYPES.length)}.`,
        say`The map is around ${placed(shown.id)}.`,
      ),
      place: { focus: shown.id, lens: 'networking' },
      lit: [shown.id],
    };
  },
};

function routedMesh(db: ClusterView, choose: Chooser): Example | undefined {
  const found = choose.best([VIRTUAL_SERVICE], (each) => Math.min(namedBy(each, 'routes', SERVICE).length, 2));
  if (!found) return undefined;
  const routes = namedBy(found, 'routes', SERVICE).slice(0, MOST_LIT);
  const rules = db.outgoing(found.id).filter(({ to }) => isOfKind(to, DESTINATION_RULE));
  const rule = rules[0]?.to;
  return {
    text: [
      ...paragraph(
        say`Istio’s ${placed(found.id)} sends requests for ${series(found.facts.hosts?.map(code) ?? ['its hosts'], 2)} to:`,
      ),
      ...bullets(routes.map(({ id, note }) => say`${called(id)}${note && `: ${note.replaceAll(' · ', ', ')}`}`)),
      ...paragraph(rule && say`${called(rule)} says which pods make up each subset.`),
    ],
    place: { focus: found.id, lens: 'networking' },
    lit: [found.id, ...idsOf(routes), rule],
  };
}

const MESH_PROXY = /^(istio|linkerd|kuma|consul)-(proxy|sidecar|dataplane)$/;
const MESH_IMAGE = /(istio[^/]*\/(pilot|proxyv2|ztunnel)|linkerd\/(proxy|controller)|\/kuma-cp)(:|@|$)/;

/** A mesh without routes can still be recognized by its sidecar proxies or its control plane. */
function plainMesh(db: ClusterView, choose: Chooser): Example | undefined {
  const imageOf = ({ facts }: Summary): string | undefined => facts.images?.find((image) => MESH_IMAGE.test(image));
  const found = choose.workload((each) => imageOf(each) !== undefined);
  const image = found && imageOf(found);
  if (!found || !image) return undefined;
  const pods = podsOf(db, found);
  const proxy = pods[0]?.facts.containers?.find((name) => MESH_PROXY.test(name));
  return {
    text: paragraph(
      say`${placed(found.id)} runs ${imageName(image)}, which is part of a mesh.`,
      proxy && say`The proxy is the container ${code(proxy)}.`,
    ),
    place: { focus: found.id, lens: 'networking' },
    lit: [found.id, ...somePods(pods)],
  };
}

const mesh: Lesson = {
  key: 'mesh',
  title: 'A service mesh',
  idea: 'A *mesh* such as Istio or Linkerd passes the calls between pods through proxies of its own. They can encrypt each call, retry it, or send a share of the calls to a new version, with no change to the program.',
  sought: 'mesh that Driftmap recognises',
  kinds: [VIRTUAL_SERVICE, POD],
  example: (db, choose) => routedMesh(db, choose) ?? plainMesh(db, choose),
};

/** Each rule pairs its own peers with its own ports, so each needs its own sentence. */
function allowance({ key, peers, rules }: Direction): Block[] {
  const traffic = key === 'ingress' ? 'incoming' : 'outgoing';
  const lines = rules.map((rule) => {
    const parties = unique(rule.itemsAt(peers).map(describePeer)).map((party) =>
      party.replace(/namespaces with kubernetes\.io\/metadata\.name=([\w-]+)$/, 'namespace $1'),
    );
    return say`${peers} ${parties.length > 0 ? series(parties, 3) : 'anywhere'}, on ${portsOf(rule)}`;
  });
  const [only] = lines;
  if (only === undefined) return paragraph(`It allows no ${traffic} connections.`);
  if (lines.length === 1) return paragraph(say`It allows ${traffic} connections ${only}.`);
  return [...paragraph(`It allows ${traffic} connections:`), ...firstFew(lines, (line) => line, 'rule')];
}

const policy: Lesson = {
  key: 'network-policy',
  title: 'Who may talk to whom',
  idea: 'At first any pod may connect to any other, in any namespace. Once a *NetworkPolicy* selects a pod, in one direction or both, that pod gets only the connections that some policy allows.',
  tip: 'Policies add up, and they take effect only if the cluster’s network plugin enforces them.',
  sought: 'NetworkPolicy',
  kinds: [NETWORK_POLICY],
  example(db, choose) {
    const found = choose.best([NETWORK_POLICY], (each) => (selectorOf(each)?.selector.length ? 2 : 1));
    if (!found) return undefined;
    const selector = formatSelector(selectorOf(found)?.selector ?? []);
    const { pods, workloads } = selectedBy(db, found);
    const owners = selector !== '' && workloads.length > 0 && say`: ${series(idsOf(workloads).map(called), 3)}`;
    return {
      text: [
        ...paragraph(
          say`${placed(found.id)} selects ${selector === '' ? 'every pod there' : say`the pods with ${code(selector)}`}${owners}.`,
        ),
        ...directionsOf(bodyOf(db, found.id)).flatMap(allowance),
      ],
      place: { focus: found.id, lens: 'networking' },
      lit: [found.id, ...(pods.length > 0 ? somePods(pods) : idsOf(workloads).slice(0, MOST_LIT))],
    };
  },
};

export const NETWORKING: Course = {
  category: 'networking',
  title: 'How requests travel',
  summary: 'From outside to a pod, the types of Service, the mesh and network policy.',
  lessons: [entry, service, types, mesh, policy],
};
