import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { isSystemNamespace } from '@/lib/analysis/rbac/kubernetes-own';
import { groupBy, unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, objectId } from '@/lib/k8s/identity';
import { LEASE, LIMIT_RANGE, NAMESPACE, NODE, POD, PRIORITY_CLASS, RESOURCE_QUOTA, SERVICE } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { componentOf, SYSTEM_NAMESPACE } from '@/lib/kinds/infrastructure/control-plane';
import { usageRows } from '@/lib/kinds/infrastructure/limits';
import { formatResource, formatResources } from '@/lib/kinds/resources';
import { podsUsing } from '@/lib/kinds/targets';
import { API_SERVER_SERVICE, bodyOf, countOf, idsOf, namedBy } from '@/lib/learn/telling/objects';
import { census, ifMissing } from '@/lib/learn/telling/phrases';
import { agree, bullets, called, code, link, paragraph, placed, say, series } from '@/lib/learn/telling/words';
import { namespaceNames } from '@/lib/views/tallies';
import type { Course, Example, Lesson } from './lesson';

const ZONE = 'topology.kubernetes.io/zone';
const MOST_LIMITS = 5;
/** The map of all nodes reads every pod, so a larger cluster shows only one node. */
const MOST_NODES_DRAWN = 12;

function controlPlaneOf({ topology }: ClusterView, kind: string): Summary[] {
  return topology.list(kind, SYSTEM_NAMESPACE).filter((each) => componentOf(each) !== undefined && !each.facts.dormant);
}

function byPods(db: ClusterView): Example | undefined {
  const pods = controlPlaneOf(db, POD);
  if (pods.length === 0) return undefined;
  const firsts = idsOf([...groupBy(pods, componentOf).values()].map(([first]) => first));
  return {
    text: paragraph(
      say`Here it runs as ${counted(pods.length, 'pod')} in ${code(SYSTEM_NAMESPACE)}${pods.length > firsts.length ? ', among them' : ':'} ${series(firsts.map(link), 5)}.`,
    ),
    place: { namespace: SYSTEM_NAMESPACE, lens: 'workloads' },
    lit: firsts,
  };
}

function byTraces(db: ClusterView): Example | undefined {
  const { topology } = db;
  const leases = idsOf(controlPlaneOf(db, LEASE).filter(({ name }) => name.startsWith('kube-')));
  const api = topology.get(API_SERVER_SERVICE)?.id;
  const focus = api ?? leases[0];
  if (focus === undefined) return undefined;
  return {
    text: paragraph(
      topology.covers(POD, SYSTEM_NAMESPACE)
        ? 'Here it does not run as pods, which is usual when a provider runs it.'
        : 'Whether it runs as pods cannot be seen from here.',
      api && say`Programs in the cluster reach the API server through ${placed(api)}.`,
      leases.length > 0 &&
        say`${agree(leases.length, 'A Lease shows', 'Leases show')} which copy of ${series(leases.map(link))} is in charge.`,
    ),
    place: { focus },
    lit: [focus],
  };
}

const controlPlane: Lesson = {
  key: 'control-plane',
  title: 'The control plane',
  idea: 'Four programs run the cluster itself.',
  terms: [
    'The *API server* takes every read and write.',
    '*etcd* stores the objects.',
    'The *scheduler* picks a node for each new pod.',
    'The *controller manager* keeps making what is there match what was asked for.',
  ],
  sought: 'sign of its control plane',
  kinds: [POD, LEASE, SERVICE],
  example: (db) => byPods(db) ?? byTraces(db),
};

const nodes: Lesson = {
  key: 'nodes',
  title: 'Nodes do the work',
  idea: 'A *node* is a machine. Its *kubelet* starts the pods that were placed on it, and reports how they are. The scheduler places a pod by the CPU and memory that it *requests*, not by what it really uses.',
  sought: 'node',
  kinds: [NODE],
  example(db) {
    const { topology } = db;
    const all = topology.list(NODE, null);
    const found = all.find(({ labels }) => !Object.hasOwn(labels, 'node-role.kubernetes.io/control-plane')) ?? all[0];
    if (!found) return undefined;
    const zones = unique(all.flatMap(({ labels }) => labels[ZONE] ?? []));
    const degraded = db.totals.byKind.get(NODE)?.degraded ?? 0;
    const room = bodyOf(db, found.id).get('status', 'allocatable');
    const pods = podsUsing(found.id, topology);
    const clauses = [
      room.exists &&
        `offers ${formatResource('cpu', room.get('cpu'))} CPU and ${formatResource('memory', room.get('memory'))} of memory`,
      topology.covers(POD, null) && `runs ${counted(pods.length, 'pod')}`,
    ].filter(Boolean);
    const isSmall = all.length <= MOST_NODES_DRAWN;
    return {
      text: paragraph(
        `${census(db, NODE, all.length, 'node')}${zones.length > 1 ? ` in ${zones.length} zones` : ''}.`,
        degraded > 0 &&
          `${all.length === 1 ? 'It' : `Of these, ${degraded}`} ${agree(degraded, 'is', 'are')} in trouble.`,
        clauses.length > 0 && say`${called(found.id)} ${clauses.join(', and ')}.`,
      ),
      place: isSmall ? { namespace: CLUSTER_SCOPE } : { focus: found.id, lens: 'infrastructure' },
      lit: isSmall ? idsOf(all) : [found.id],
    };
  },
};

const namespaces: Lesson = {
  key: 'namespaces',
  title: 'Namespaces divide it up',
  idea: 'A *namespace* groups the objects of one team or application. Names, rights and quotas apply within it. It is no wall: its pods share the nodes, and the network, with all the others.',
  sought: 'namespace',
  kinds: [NAMESPACE],
  example(db, choose) {
    const names = namespaceNames(db);
    const home = choose.namespace((name) => countOf(db, POD, name) > 0) ?? names[0];
    if (home === undefined) return undefined;
    const own = names.filter(isSystemNamespace).length;
    const pods = countOf(db, POD, home);
    const id = objectId(NAMESPACE, null, home);

    return {
      text: paragraph(
        `${census(db, NAMESPACE, names.length, 'namespace')}${own > 0 && own < names.length ? `, ${own} of them Kubernetes’ own` : ''}.`,
        say`${called(id)} has ${pods > 0 ? counted(pods, 'pod') : 'no pods that can be seen here'}.`,
      ),
      place: {},
      lit: [id],
    };
  },
};

const quota: Lesson = {
  key: 'quota',
  title: 'Quotas share it out',
  idea: 'A *ResourceQuota* caps what a whole namespace may ask for. A pod that would go over the cap is refused, so a Deployment can be short of pods with none of them failing. A *LimitRange* sets defaults and bounds for each container.',
  sought: 'ResourceQuota or LimitRange',
  kinds: [RESOURCE_QUOTA, LIMIT_RANGE],
  example(db, choose) {
    const found = choose.best([RESOURCE_QUOTA, LIMIT_RANGE], ({ kindKey }) => (kindKey === RESOURCE_QUOTA ? 2 : 1));
    if (!found?.namespace) return undefined;
    const isQuota = found.kindKey === RESOURCE_QUOTA;
    const rows = isQuota ? usageRows(bodyOf(db, found.id)) : [];
    const [range] = idsOf(db.topology.list(LIMIT_RANGE, found.namespace));
    const limits = range === undefined ? [] : bodyOf(db, range).itemsAt('spec', 'limits');
    const defaults = limits.map((limit) => formatResources(limit.get('defaultRequest'))).find(Boolean);
    return {
      text: [
        ...paragraph(isQuota && say`${placed(found.id)} ${rows.length > 0 ? 'stands at:' : 'caps nothing.'}`),
        ...bullets([
          ...rows.slice(0, MOST_LIMITS).map(({ label, value }) => say`${code(label)}: ${value}`),
          rows.length > MOST_LIMITS && `and ${rows.length - MOST_LIMITS} more`,
        ]),
        ...paragraph(
          range &&
            say`${placed(range, isQuota ? found.namespace : undefined)} ${defaults ? `gives a container that asks for nothing a request of ${defaults}` : 'sets bounds there'}.`,
        ),
      ],
      place: { focus: objectId(NAMESPACE, null, found.namespace), lens: 'infrastructure' },
      lit: [found.id, range, objectId(NAMESPACE, null, found.namespace)],
    };
  },
};

const priority: Lesson = {
  key: 'priority',
  title: 'Priorities decide who stays',
  idea: 'When the nodes are full, a pod’s *PriorityClass* decides. The scheduler places higher priorities first, and may evict lower ones to make room.',
  sought: 'workload that names a PriorityClass',
  kinds: [PRIORITY_CLASS, POD],
  example(db, choose) {
    const classOf = (each: Summary): string | undefined => namedBy(each, 'uses', PRIORITY_CLASS)[0]?.id;
    const found = choose.workload((each) => classOf(each) !== undefined);
    const id = found && classOf(found);
    if (!found || !id) return undefined;
    const body = bodyOf(db, id);
    const value = body.get('value').number?.toLocaleString('en-US');
    const isDefault = (each: Summary): boolean => bodyOf(db, each.id).get('globalDefault').isTrue;
    const fallback = db.topology.list(PRIORITY_CLASS, null).find(isDefault);
    return {
      text: paragraph(
        say`${placed(found.id)} names ${called(id)}${ifMissing(db, id)}${value && `, which is worth ${value}`}.`,
        body.get('preemptionPolicy').string === 'Never' && 'That class never evicts others.',
        fallback
          ? say`A pod that names none gets ${link(fallback.id)}.`
          : db.topology.covers(PRIORITY_CLASS, null) && 'A pod that names none has priority 0.',
      ),
      place: { focus: found.id, lens: 'infrastructure' },
      lit: [found.id, id],
    };
  },
};

export const INFRASTRUCTURE: Course = {
  category: 'infrastructure',
  title: 'What it all runs on',
  summary: 'The control plane, nodes, namespaces, quotas and priorities.',
  lessons: [controlPlane, nodes, namespaces, quota, priority],
};
