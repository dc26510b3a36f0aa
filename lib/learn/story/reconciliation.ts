import { driftReport } from '@/lib/analysis/drift/report';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Field } from '@/lib/k8s/field';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { DEPLOYMENT, REPLICA_SET } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { State } from '@/lib/k8s/vocabulary';
import type { Summary } from '@/lib/kinds/definition';
import type { Shown, Walkthrough } from '@/lib/learn/model';
import { namedOnly } from '@/lib/learn/telling/named-only';
import { bodyOf, idsOf, podsOf, somePods } from '@/lib/learn/telling/objects';
import { asSentence, podCount } from '@/lib/learn/telling/phrases';
import { bullets, called, code, link, paragraph, say, type Words } from '@/lib/learn/telling/words';
import { incidentsIn } from '@/lib/views/incident-entry';
import type { MapPlace } from '@/lib/views/map/map-view';
import { BROKEN, RELEASED } from './moments';
import { deploymentFor, labCommand, stepOf, type Scene, type Setting } from './scene';

/** The lab can pull any image tag, unless its name suggests that it is broken. */
const NEW_TAG = 'next';
const BROKEN_TAG = 'does-not-exist';
const NO_STATUS = 'No Deployment that can be seen here has a status. A manifest gets one only in a cluster.';
const NONE_DEGRADED = 'No Deployment that can be seen here is degraded, which is good news.';

const SCENES: Scene[] = [
  {
    key: 'spec',
    title: 'The spec is what you want',
    moment: 'calm',
    idea: 'You never tell Kubernetes what to do. You describe what should be so, in an object’s *spec*, and leave the doing to it.',
    otherwise: 'No Deployment can be seen here.',
    example: (setting) => {
      const subject = deploymentFor(setting, RELEASED);
      if (subject === undefined) return namedOnly(setting.db, DEPLOYMENT);
      const { db } = setting;
      const replicas = bodyOf(db, subject.id).get('spec', 'replicas').number ?? 1;
      return {
        text: paragraph(
          say`${called(subject.id)} asks for ${counted(replicas, 'replica')} of ${code(imageOf(db, subject))}.`,
          'It does not say on which machines, or how to get there.',
        ),
        place: ownership(subject),
        lit: [subject.id],
      };
    },
  },
  {
    key: 'status',
    title: 'The status is what there is',
    moment: 'calm',
    idea: 'Kubernetes writes back what it finds, in the same object’s *status*. When the two agree, the object has *converged*.',
    otherwise: NO_STATUS,
    example: (setting) => {
      const subject = reporting(setting);
      if (subject === undefined) return undefined;
      const { db } = setting;
      const pods = podsOf(db, subject);
      const ready = bodyOf(db, subject.id).get('status', 'readyReplicas').number ?? 0;
      return {
        text: [
          ...paragraph(
            say`${link(subject.id)} has ${podCount(db, pods, subject.namespace)}, so its status has ${code(`readyReplicas: ${ready}`)}.`,
            stateSentence(db, subject),
          ),
          ...paragraph('Choose its name to see spec beside status in the inspector.'),
        ],
        place: ownership(subject),
        lit: [subject.id, ...somePods(pods)],
      };
    },
  },
  {
    key: 'change',
    title: 'A change opens a gap',
    moment: 'released',
    idea: 'Each change to a spec raises its `generation`, and the status says which generation was last acted on. Any difference between spec and status is a *gap*.',
    otherwise: NO_STATUS,
    example: (setting) => {
      const subject = reporting(setting);
      if (subject === undefined) return undefined;
      const { db } = setting;
      const root = bodyOf(db, subject.id);
      const generation = root.get('metadata', 'generation').number ?? 1;
      const observed = root.get('status', 'observedGeneration').number ?? generation;
      const image = imageOf(db, subject);
      const sentence =
        observed < generation
          ? say`${link(subject.id)} has just been changed, and asks for ${code(image)}. Its spec is at generation ${String(generation)}, but its status still tells of generation ${String(observed)}.`
          : say`${link(subject.id)} is at generation ${String(generation)}, and its status has caught up with that. A new image would open a gap.`;
      return {
        text: paragraph(sentence),
        place: ownership(subject),
        lit: [subject.id],
        task: imageTask(setting, subject, withTag(image, NEW_TAG), image.endsWith(`:${NEW_TAG}`)),
      };
    },
  },
  {
    key: 'reconcile',
    title: 'A controller closes it',
    moment: 'rolling',
    idea: 'A *controller* is a loop: compare spec with status, take one step to close the gap, and look again. That is *reconciliation*. For a Deployment, it grows a new ReplicaSet and shrinks the old one, a few pods at a time.',
    otherwise: 'No Deployment that can be seen here is rolling out just now.',
    example: (setting) => {
      const subject = inState(setting, RELEASED, 'progressing');
      if (subject === undefined) return undefined;
      const { db } = setting;
      const sets = replicaSetsOf(db, subject);
      const line = (set: Summary, index: number): Words =>
        say`${sets.length > 1 && (index === 0 ? 'New: ' : 'Old: ')}${link(set.id)} has ${podCount(db, podsOf(db, set), set.namespace)}.`;
      return {
        text: [...paragraph(stateSentence(db, subject)), ...bullets(sets.map(line))],
        place: ownership(subject),
        lit: [...idsOf(sets), ...somePods(podsOf(db, subject)), subject.id],
      };
    },
  },
  {
    key: 'converged',
    title: 'The loop never stops',
    moment: 'rolled-out',
    idea: 'Once the gap is closed the controller has nothing to do, but it keeps looking. A pod that is deleted, or lost with its node, is only another gap, and is replaced without anyone asking.',
    otherwise: 'No Deployment that can be seen here has converged.',
    example: (setting) => {
      const { db } = setting;
      const subject = deploymentFor(setting, RELEASED, ({ id }) => db.health(id).state === 'converged');
      if (subject === undefined) return undefined;
      const pods = podsOf(db, subject);
      return {
        text: paragraph(
          say`${link(subject.id)} asks for ${code(imageOf(db, subject))} and has ${podCount(db, pods, subject.namespace)}.`,
          stateSentence(db, subject),
        ),
        place: ownership(subject),
        lit: [subject.id, ...idsOf(replicaSetsOf(db, subject)), ...somePods(pods)],
      };
    },
  },
  {
    key: 'stuck',
    title: 'Some gaps cannot be closed',
    moment: 'broken',
    idea: 'The API accepts any spec that is well formed, even one that cannot come true. The controller then tries for ever. Driftmap calls an object *degraded* when its status shows that the trying fails.',
    otherwise: NONE_DEGRADED,
    example: (setting) => {
      const subject = failing(setting);
      if (subject === undefined) return undefined;
      const { db } = setting;
      const image = imageOf(db, subject);
      const isDone = image.endsWith(`:${BROKEN_TAG}`) && db.isDegraded(subject.id);
      return {
        text: paragraph(say`${called(subject.id)} asks for ${code(image)}.`, stateSentence(db, subject)),
        place: ownership(subject),
        lit: [subject.id],
        task: imageTask(setting, subject, withTag(image, BROKEN_TAG), isDone),
      };
    },
  },
  {
    key: 'cause',
    title: 'Fix the spec, not the pod',
    moment: 'broken',
    idea: 'The reason is at the bottom of the chain, usually in a pod’s status. Deleting that pod fixes nothing, as the controller makes another just like it. Change the spec, or supply what it lacks, and the same loop does the rest.',
    otherwise: NONE_DEGRADED,
    example: (setting) => {
      const subject = failing(setting);
      if (subject === undefined) return undefined;
      const { db } = setting;
      const incident = incidentsIn(db, subject.namespace ?? undefined).find(
        ({ severity, affected }) => severity === 'error' && affected.includes(subject.id),
      );
      const pods = podsOf(db, subject);
      const failed = pods.filter(({ id }) => db.isDegraded(id));
      const serving = pods.filter(({ facts }) => facts.ready).length;
      const isMended = db.health(subject.id).state === 'converged';
      return {
        text: [
          ...paragraph(incident ? asSentence(incident.sentence) : stateSentence(db, subject)),
          ...paragraph(
            !isMended && serving > 0 && say`Meanwhile ${link(subject.id)} still has ${counted(serving, 'ready pod')}.`,
          ),
        ],
        place: ownership(subject),
        lit: [...somePods(failed), subject.id],
        task: mendingTask(setting, subject, isMended),
      };
    },
  },
];

export const RECONCILIATION: Walkthrough = {
  id: 'reconciliation',
  title: 'Spec, status and reconciliation',
  summary: 'Follow one release from the change to the last ready pod, and another that cannot finish.',
  steps: SCENES.map(stepOf),
};

function ownership({ id }: Summary): MapPlace {
  return { focus: id, lens: 'ownership' };
}

function reporting(setting: Setting): Summary | undefined {
  return deploymentFor(setting, RELEASED, ({ health }) => health.state !== 'unknown');
}

/** A Deployment in the given state. In the lab, it is the one that the viewer is changing, whatever its state. */
function inState(setting: Setting, own: ObjectId, state: State): Summary | undefined {
  const { db, stage } = setting;
  if (stage === 'lab') return reporting(setting);
  const ids = [...(stage === 'demo' ? [own] : []), ...db.notable()];
  const id = ids.find((each) => isOfKind(each, DEPLOYMENT) && db.health(each).state === state);
  return id === undefined ? undefined : db.topology.get(id);
}

function failing(setting: Setting): Summary | undefined {
  return inState(setting, BROKEN, 'degraded');
}

function stateSentence(db: ClusterView, { id, name }: Summary): Words {
  const { state, reason } = db.health(id);
  if (state === 'converged') return say`Spec and status agree, so ${name} is *converged*.`;
  return say`Just now ${name} is ${{ strong: state }}${reason !== undefined && ` (${reason.replace(/\.$/, '')})`}.`;
}

/** The ReplicaSets that have pods, the latest revision first. */
function replicaSetsOf(db: ClusterView, { id }: Summary): Summary[] {
  const revision = (set: Summary): number =>
    Number(bodyOf(db, set.id).get('metadata', 'annotations', 'deployment.kubernetes.io/revision').string ?? 0);
  return db.topology
    .dependents(id)
    .filter((set) => set.kindKey === REPLICA_SET && podsOf(db, set).length > 0)
    .sort((a, b) => revision(b) - revision(a));
}

function containerOf(db: ClusterView, { id }: Summary): Field | undefined {
  return bodyOf(db, id).get('spec', 'template', 'spec', 'containers').items('name')[0];
}

function imageOf(db: ClusterView, subject: Summary): string {
  return containerOf(db, subject)?.get('image').string ?? 'an image';
}

function withTag(image: string, tag: string): string {
  return `${image.replace(/(:[^:/@]+)?(@.*)?$/, '')}:${tag}`;
}

function imageTask({ db, stage }: Setting, subject: Summary, image: string, done: boolean): Shown['task'] {
  const container = containerOf(db, subject)?.get('name').string;
  if (stage !== 'lab' || container === undefined) return undefined;
  return { command: labCommand(subject, 'set', 'image', `deployment/${subject.name}`, `${container}=${image}`), done };
}

/** Back to the declared image, which leaves the lab as the walkthrough found it. */
function mendingTask(setting: Setting, subject: Summary, done: boolean): Shown['task'] {
  const { db } = setting;
  const path = containerOf(db, subject)?.get('image').path;
  const declared = driftReport(db, subject.id)?.fields.find(({ field }) => field === path)?.declared;
  const image = imageOf(db, subject);
  const working = image.endsWith(`:${BROKEN_TAG}`) ? withTag(image, NEW_TAG) : image;
  const target = typeof declared === 'string' ? declared : working;
  return imageTask(setting, subject, target, done && image === target);
}
