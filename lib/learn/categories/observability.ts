import { directoryOf } from '@/lib/analysis/controllers/directory';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { objectId, parseId, splitKindKey, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { API_SERVICE, CRD, DAEMON_SET, DEPLOYMENT, HPA, SERVICE, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { agentOf } from '@/lib/kinds/workloads/agents/agents';
import { countOf, idsOf, namedBy, podsOf, selectedBy, somePods } from '@/lib/learn/telling/objects';
import { census, imageName, podCount } from '@/lib/learn/telling/phrases';
import { agree, called, code, link, paragraph, placed, say, series } from '@/lib/learn/telling/words';
import type { Chooser } from './choose';
import type { Course, Example, Lesson } from './lesson';

const SERVERS = [DAEMON_SET, DEPLOYMENT, STATEFUL_SET];
const METRICS_API = objectId(API_SERVICE, null, 'v1beta1.metrics.k8s.io');
const MONITORS = ['ServiceMonitor', 'PodMonitor'].map((kind) => `monitoring.coreos.com/${kind}`);
const METRICS_STORE = /(^|\/)(prometheus|victoria-metrics|vmagent|mimir|thanos)(:|@|$)/;
/** The agents that collect no logs. */
const METRICS_ONLY = ['Node exporter', 'Telegraf'];

function running(pattern: RegExp): (summary: Summary) => boolean {
  return ({ facts }) => facts.images?.some((image) => pattern.test(image)) ?? false;
}

const metrics: Lesson = {
  key: 'metrics',
  title: 'What pods use right now',
  idea: '*Metrics Server* asks every node how much CPU and memory its pods are using, and serves the answer as part of the Kubernetes API. `kubectl top` and autoscalers read it. It keeps no history.',
  sought: 'Metrics Server',
  kinds: [API_SERVICE, DEPLOYMENT],
  example(db, choose) {
    const { topology } = db;
    const api = topology.get(METRICS_API);
    const count = countOf(db, HPA);
    const readers =
      count > 0 &&
      `The ${count === 1 ? 'autoscaler' : counted(count, 'autoscaler')} here cannot scale by CPU or memory without it.`;
    if (!api) {
      const found = choose.best([DEPLOYMENT], running(/metrics-server/));
      return (
        found && {
          text: paragraph(say`Here it is ${placed(found.id)}.`, readers),
          place: { focus: found.id, lens: 'ownership' },
          lit: [found.id],
        }
      );
    }
    const [service] = idsOf(namedBy(api, 'uses', SERVICE));
    const present = service && topology.get(service);
    const [server] = present ? idsOf(selectedBy(db, present).workloads) : [];
    return {
      text: paragraph(
        say`${called(api.id)} hands those requests to ${service ? placed(service) : 'the API server itself'}${server && say`, which leads to ${called(server)}`}.`,
        db.isDegraded(api.id) && 'It is not answering now.',
        readers,
      ),
      place: { focus: api.id },
      lit: [api.id, service, server],
    };
  },
};

function monitored(db: ClusterView, choose: Chooser): Example | undefined {
  const found = choose.best(MONITORS);
  if (!found) return undefined;
  const targets = db.outgoing(found.id).flatMap(({ type, to }) => (type === 'monitors' ? { id: to } : []));
  const ids = idsOf(targets);
  return {
    text: paragraph(
      say`${placed(found.id)} tells Prometheus what to scrape.`,
      ids.length > 0 ? say`It selects ${series(ids.map(called), 3)}.` : 'It selects nothing that can be seen here.',
    ),
    place: { focus: found.id },
    lit: [found.id, ...ids.slice(0, 3)],
  };
}

function stored(db: ClusterView, choose: Chooser): Example | undefined {
  const found = choose.best(SERVERS, running(METRICS_STORE));
  const image = found?.facts.images?.find((each) => METRICS_STORE.test(each));
  if (!found || !image) return undefined;
  const pods = podsOf(db, found);
  return {
    text: paragraph(
      say`${placed(found.id)} runs ${imageName(image)}.`,
      `It has ${podCount(db, pods, found.namespace)}.`,
    ),
    place: { focus: found.id },
    lit: [found.id, ...somePods(pods)],
  };
}

const history: Lesson = {
  key: 'prometheus',
  title: 'Metrics over time',
  idea: 'Graphs and alerts need more. A system such as *Prometheus* fetches, or *scrapes*, figures from each program every so often, and stores them. Where its operator is installed, a *ServiceMonitor* says what to scrape.',
  sought: 'metrics store that Driftmap recognises',
  kinds: [...SERVERS, ...MONITORS],
  example: (db, choose) => monitored(db, choose) ?? stored(db, choose),
};

const logs: Lesson = {
  key: 'logs',
  title: 'Where logs go',
  idea: 'What a container prints is kept on its node, and goes when the pod does. To keep it longer, an *agent* on every node reads those files and sends them to a store.',
  tip: 'To read a running pod’s log, open the pod and choose Logs.',
  sought: 'log agent that Driftmap recognises',
  kinds: SERVERS,
  example(db, choose) {
    const collects = (each: Summary): boolean => {
      const agent = agentOf(each);
      return agent !== undefined && !METRICS_ONLY.includes(agent);
    };
    const found = choose.best([DAEMON_SET], collects) ?? choose.best(SERVERS, collects);
    if (!found) return undefined;
    const pods = podsOf(db, found);
    const isDrawn = (id: string): boolean => db.category(parseId(id).kindKey) === 'observability';
    const stores = db
      .outgoing(found.id)
      .flatMap(({ type, to, note }) => (type === 'uses' && note === 'sends its data here' ? to : []));
    return {
      text: paragraph(
        say`${placed(found.id)} runs ${agentOf(found)}, with ${podCount(db, pods, found.namespace)}.`,
        stores.length > 0 && say`Going by its settings, it sends what it collects to ${series(stores.map(link))}.`,
      ),
      place: { focus: found.id, lens: 'observability' },
      lit: [found.id, ...somePods(pods), ...stores.filter(isDrawn)],
    };
  },
};

/** The workload that is inferred to reconcile a custom kind. */
function operatorOf({ topology }: ClusterView, kind: KindKey): ObjectId | undefined {
  return directoryOf(topology)
    .operators.get(kind)
    ?.flatMap(({ profile }) => profile.workloads)[0];
}

/** Chooses a CRD and one of its objects, preferring the team's namespaces and a kind with a known operator. */
function chooseDefinition(
  db: ClusterView,
  choose: Chooser,
  kinds: KindKey[],
): { kind: KindKey; one?: Summary } | undefined {
  const one = choose.best(kinds, ({ kindKey }) => (operatorOf(db, kindKey) ? 2 : 1));
  const kind = one?.kindKey ?? kinds[0];
  return kind === undefined ? undefined : { kind, one };
}

const definitions: Lesson = {
  key: 'crds',
  title: 'New kinds of object',
  idea: 'A *CustomResourceDefinition*, or CRD, teaches the API a new kind. Objects of that kind are stored, listed and protected like any other, but by themselves they do nothing.',
  sought: 'CustomResourceDefinition',
  kinds: [CRD],
  example(db, choose) {
    const all = directoryOf(db.topology).definitions;
    const found = chooseDefinition(db, choose, [...all.keys()]);
    const id = found && all.get(found.kind);
    if (!found || !id) return undefined;
    const count = countOf(db, found.kind);
    return {
      text: paragraph(
        `${census(db, CRD, all.size, 'CRD')}.`,
        say`${link(id)} defines the kind ${code(splitKindKey(found.kind).kind)}.`,
        found.one &&
          say`${counted(count, 'object')} of that kind can be seen${agree(count, ':', ', such as')} ${placed(found.one.id)}.`,
      ),
      place: { focus: id },
      lit: [id, found.one?.id],
    };
  },
};

const operator: Lesson = {
  key: 'operators',
  title: 'Operators bring them to life',
  idea: 'An *operator* is a program in the cluster that watches a custom kind, makes what each object asks for, and reports back in its status. It is the Deployment’s pattern, applied to a database, a certificate or anything else.',
  tip: 'If the operator stops, its objects stay as they are and nothing acts on a change to them.',
  sought: 'operator that Driftmap can identify',
  kinds: [CRD, DEPLOYMENT],
  example(db, choose) {
    const all = directoryOf(db.topology).definitions;
    const operated = [...all.keys()].filter((kind) => operatorOf(db, kind));
    const found = chooseDefinition(db, choose, operated);
    const [id, workload] = [found && all.get(found.kind), found && operatorOf(db, found.kind)];
    if (!found || !id || !workload) return undefined;
    const made = found.one ? idsOf(db.topology.dependents(found.one.id)) : [];
    return {
      text: paragraph(
        say`The operator for ${code(splitKindKey(found.kind).kind)} appears to be ${placed(workload)}.`,
        say`That is an inference, and ${{ link: '/controllers', label: 'Controllers' }} gives the evidence.`,
        found.one && made.length > 0 && say`For ${placed(found.one.id)} it has made ${series(made.map(called), 3)}.`,
      ),
      place: { focus: id },
      lit: [id, workload, found.one?.id],
    };
  },
};

export const OBSERVABILITY: Course = {
  category: 'observability',
  title: 'How it is watched and extended',
  summary: 'Metrics, logs, custom kinds and their operators.',
  lessons: [metrics, history, logs, definitions, operator],
};
