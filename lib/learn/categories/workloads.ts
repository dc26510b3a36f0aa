import { podIn } from '@/lib/analysis/posture/workloads';
import type { Field } from '@/lib/k8s/field';
import { CRON_JOB, DAEMON_SET, DEPLOYMENT, HPA, JOB, NODE, POD, REPLICA_SET, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { patternOf } from '@/lib/kinds/workloads/job';
import { containersOf, type Container } from '@/lib/kinds/workloads/template/containers';
import { bodyOf, countOf, idsOf, namedBy, podsOf, somePods } from '@/lib/learn/telling/objects';
import { ifMissing, imageName, podCount, scheduleInWords } from '@/lib/learn/telling/phrases';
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
import { isOldRevision } from '@/lib/store/family';
import type { Course, Lesson } from './lesson';

const deployment: Lesson = {
  key: 'deployment',
  title: 'From Deployment to pod',
  idea: 'Programs run in *pods*, but people seldom make one by hand. They write a *Deployment*, which says what to run and how many. It makes a *ReplicaSet* for each version, and the ReplicaSet makes the pods and replaces any that go.',
  tip: 'A release is a new ReplicaSet that grows while the old one shrinks. To change a pod, change its Deployment.',
  sought: 'Deployment',
  kinds: [DEPLOYMENT],
  example(db, choose) {
    const { topology } = db;
    // The one that calls most others is usually at the heart of the application.
    const found = choose.best([DEPLOYMENT], (each) =>
      each.facts.wantsNoPods ? 1 : 2 + idsOf(namedBy(each, 'calls')).length,
    );
    if (!found) return undefined;
    const wanted = bodyOf(db, found.id).get('spec', 'replicas').number ?? 1;
    const sets = topology.dependents(found.id).filter(({ kindKey }) => kindKey === REPLICA_SET);
    const current = idsOf(sets.filter((set) => !isOldRevision(topology, set)));
    const old = sets.length - current.length;
    const pods = podsOf(db, found);
    const has = podCount(db, pods, found.namespace);
    const hidesChain = sets.length === 0 && !topology.covers(REPLICA_SET, found.namespace);
    return {
      text: paragraph(
        say`${placed(found.id)} asks for ${counted(wanted, 'replica')}.`,
        current.length > 0 &&
          say`Its ${agree(current.length, 'ReplicaSet', 'ReplicaSets')} ${series(current.map(link))} ${agree(current.length, 'has', 'have')} ${has}.`,
        current.length === 0 && (hidesChain ? 'Its ReplicaSets cannot be seen from here.' : `It has ${has}.`),
        old > 0 && `It also keeps ${counted(old, 'empty ReplicaSet')} to roll back to.`,
      ),
      place: { focus: found.id, lens: 'ownership' },
      lit: [found.id, ...current, ...somePods(pods)],
    };
  },
};

const CONTAINER_ROLES: Record<Container['role'], string> = {
  init: 'runs first, to completion',
  sidecar: 'starts early and stays, as a sidecar',
  app: 'runs',
  ephemeral: 'was added for debugging',
};

const pod: Lesson = {
  key: 'pod',
  title: 'Inside a pod',
  idea: 'A pod is one or more *containers* that run on the same machine and share an address. *Init containers* go first and must finish. A *sidecar* keeps running beside the main program, to help it.',
  tip: 'A pod is *ready* once its containers run and pass their readiness checks. Until then no Service sends it requests.',
  sought: 'pod or pod template',
  kinds: [POD, DEPLOYMENT],
  example(db, choose) {
    const found = choose.workload(({ facts }) => Math.min(facts.images?.length ?? 0, 2));
    if (!found) return undefined;
    const containers = containersOf(podIn(bodyOf(db, found.id), found).get('spec'));
    const describe = ({ name, role, field }: Container): Words => {
      const image = field.get('image').string;
      return say`${{ strong: name }} ${CONTAINER_ROLES[role]}${image && say`${role === 'app' ? '' : ':'} ${imageName(image)}`}`;
    };
    const holder = found.kindKey === POD ? placed(found.id) : say`Each pod of ${placed(found.id)}`;
    return {
      text: [
        ...paragraph(say`${holder} has ${counted(containers.length, 'container')}:`),
        ...bullets(containers.map(describe)),
      ],
      place: { focus: found.id, lens: 'ownership' },
      lit: [found.id, ...somePods(podsOf(db, found))],
    };
  },
};

const statefulSet: Lesson = {
  key: 'stateful-set',
  title: 'Pods that keep their identity',
  idea: 'The pods of a Deployment are interchangeable. Those of a *StatefulSet* are not: each has a number, and its replacement gets the same name and the same disk. That suits databases and queues.',
  sought: 'StatefulSet',
  kinds: [STATEFUL_SET],
  example(db, choose) {
    const found = choose.best([STATEFUL_SET], ({ facts }) => (facts.wantsNoPods ? 1 : 2));
    if (!found) return undefined;
    const pods = podsOf(db, found);
    const templates = bodyOf(db, found.id).itemsAt('spec', 'volumeClaimTemplates');
    const disks = templates.flatMap((template) => template.get('metadata', 'name').string ?? []);
    return {
      text: paragraph(
        say`${placed(found.id)} has ${podCount(db, pods, found.namespace)}${pods.length > 0 && say`: ${series(idsOf(pods).map(link))}`}.`,
        disks.length > 0 &&
          say`Each of its pods gets ${agree(disks.length, 'a disk', 'disks')} of its own, called ${series(disks.map(code))}.`,
      ),
      place: { focus: found.id, lens: 'ownership' },
      lit: [found.id, ...somePods(pods)],
    };
  },
};

const daemonSet: Lesson = {
  key: 'daemon-set',
  title: 'One pod on every node',
  idea: 'A *DaemonSet* has no number of replicas. It puts one pod on each machine, or *node*, that suits it, and follows the nodes as they come and go. Log collectors and network plugins run this way.',
  sought: 'DaemonSet',
  kinds: [DAEMON_SET],
  example(db, choose) {
    const found = choose.best([DAEMON_SET]);
    if (!found) return undefined;
    const pods = podsOf(db, found);
    const nodes = db.topology.covers(NODE, null) && `The cluster has ${counted(countOf(db, NODE), 'node')}.`;
    return {
      text: paragraph(say`${placed(found.id)} has ${podCount(db, pods, found.namespace)}.`, nodes),
      place: { focus: found.id, lens: 'ownership' },
      lit: [found.id, ...somePods(pods)],
    };
  },
};

function jobPattern(spec: Field): string {
  const [completions, parallelism] = [spec.get('completions').number ?? 1, spec.get('parallelism').number ?? 1];
  const pace = `${counted(completions, 'pod')} must succeed, ${parallelism === 1 ? 'one' : `up to ${parallelism}`} at a time`;
  return {
    'single run': 'is a single run',
    sequential: `has a fixed count: ${pace}`,
    parallel: `has a fixed count: ${pace}`,
    indexed: `is indexed: ${pace}`,
    'work queue': `is a work queue with ${counted(parallelism, 'worker')}`,
  }[patternOf(spec)];
}

const job: Lesson = {
  key: 'job',
  title: 'Work that finishes',
  idea: 'A *Job* runs pods until enough of them succeed, and retries those that fail. Its `completions` and `parallelism` give it one of four patterns:',
  terms: [
    '*Single run*: one pod must succeed.',
    '*Fixed count*: several must, in turn or side by side.',
    '*Indexed*: the same, and each is told which share is its own.',
    '*Work queue*: workers take tasks until none are left.',
  ],
  sought: 'Job',
  kinds: [JOB],
  example(db, choose) {
    const isPlain = ({ id }: Summary): boolean => patternOf(bodyOf(db, id).get('spec')) === 'single run';
    // A CronJob's Jobs come and go.
    const found = choose.best([JOB], (each) => (each.owners.length > 0 ? 1 : isPlain(each) ? 2 : 3));
    if (!found) return undefined;
    const body = bodyOf(db, found.id);
    const succeeded = body.get('status', 'succeeded').number ?? 0;
    const { state } = db.health(found.id);
    const pods = db.topology.dependents(found.id).filter(({ kindKey }) => kindKey === POD);
    const progress =
      succeeded > 0 && `So far ${counted(succeeded, 'pod')} ${agree(succeeded, 'has', 'have')} succeeded.`;
    return {
      text: paragraph(
        say`${placed(found.id)} ${jobPattern(body.get('spec'))}.`,
        state === 'converged' ? 'It has finished.' : progress,
        state === 'degraded' && 'It is in trouble: open it to see why.',
      ),
      place: { focus: found.id, lens: 'ownership' },
      lit: [found.id, ...somePods(pods)],
    };
  },
};

const OVERLAPS = new Map([
  ['Allow', 'the two run side by side'],
  ['Forbid', 'the new one does not start'],
  ['Replace', 'the new one replaces it'],
]);

const cronJob: Lesson = {
  key: 'cron-job',
  title: 'Work on a schedule',
  idea: 'A *CronJob* makes a new Job each time its schedule comes round, and keeps the last few so that you can see how they went.',
  sought: 'CronJob',
  kinds: [CRON_JOB],
  example(db, choose) {
    const found = choose.best([CRON_JOB]);
    if (!found) return undefined;
    const spec = bodyOf(db, found.id).get('spec');
    const zone = spec.get('timeZone').string;
    const overlap = OVERLAPS.get(spec.get('concurrencyPolicy').string ?? 'Allow');
    const jobs = idsOf(db.topology.dependents(found.id).filter(({ kindKey }) => kindKey === JOB));
    return {
      text: paragraph(
        say`${placed(found.id)} is due ${scheduleInWords(spec.get('schedule').string ?? 'none')}${zone && ` (${zone})`}${spec.get('suspend').isTrue && ', but it is suspended'}.`,
        overlap && `If a run is still going when the next is due, ${overlap}.`,
        jobs.length > 0 && say`It has ${counted(jobs.length, 'Job')} now: ${series(jobs.map(link), 3)}.`,
      ),
      place: { focus: found.id, lens: 'ownership' },
      lit: [found.id, ...jobs.slice(0, 3)],
    };
  },
};

function aimsOf(spec: Field): Words[] {
  const legacy = spec.get('targetCPUUtilizationPercentage').number;
  if (legacy !== undefined) return [[`CPU use near ${legacy}% of what the pods request`]];
  return spec.itemsAt('metrics').flatMap((metric) => {
    const source = ['resource', 'containerResource', 'pods', 'object', 'external'].map((key) => metric.get(key));
    const own = source.find(({ exists }) => exists);
    const name = own?.get('name').string ?? own?.get('metric', 'name').string;
    const share = own?.get('target', 'averageUtilization').number;
    if (name === undefined) return [];
    if (share === undefined) return [say`${code(name)} near its target`];
    return [[`${name === 'cpu' ? 'CPU' : name} use near ${share}% of what the pods request`]];
  });
}

const autoscaler: Lesson = {
  key: 'autoscaler',
  title: 'Scaling with the load',
  idea: 'A *HorizontalPodAutoscaler* watches a metric and changes a workload’s number of replicas to match. Its cousin, the *VerticalPodAutoscaler*, is an add-on that changes how much CPU and memory each pod asks for.',
  tip: 'Where an autoscaler sets the replicas, a number that you set by hand does not last.',
  sought: 'HorizontalPodAutoscaler',
  kinds: [HPA],
  example(db, choose) {
    const found = choose.best([HPA], (each) => namedBy(each, 'scales').length);
    const target = found && namedBy(found, 'scales')[0]?.id;
    if (!found || !target) return undefined;
    const body = bodyOf(db, found.id);
    const [least, most] = [body.get('spec', 'minReplicas').number ?? 1, body.get('spec', 'maxReplicas').number];
    const range = most === undefined || most === least ? counted(least, 'replica') : `${least} to ${most} replicas`;
    const aims = aimsOf(body.get('spec'));
    const current = body.get('status', 'currentReplicas').number;
    return {
      text: paragraph(
        say`${placed(found.id)} gives ${called(target)}${ifMissing(db, target)} ${range}${aims.length > 0 && say`, to keep ${series(aims)}`}.`,
        current !== undefined && `It has ${current} now.`,
      ),
      place: { focus: found.id },
      lit: [found.id, target],
    };
  },
};

export const WORKLOAD_COURSE: Course = {
  category: 'workloads',
  title: 'What runs',
  summary: 'Controllers and their pods, the patterns of Jobs, and autoscalers.',
  lessons: [deployment, pod, statefulSet, daemonSet, job, cronJob, autoscaler],
};
