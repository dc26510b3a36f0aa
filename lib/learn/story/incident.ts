import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { suspectsOf } from '@/lib/analysis/incidents/findings';
import type { Incident } from '@/lib/analysis/incidents/incident';
import { whyNoSuspect } from '@/lib/analysis/incidents/suspects/suspects';
import { fieldLine } from '@/lib/k8s/changes/shown-fields';
import type { ObjectId } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import type { Suspect } from '@/lib/k8s/wire';
import type { Block, Walkthrough } from '@/lib/learn/model';
import { asSentence } from '@/lib/learn/telling/phrases';
import { bullets, called, code, link, paragraph, placed, say, series } from '@/lib/learn/telling/words';
import { incidentsIn } from '@/lib/views/incident-entry';
import { stepOf, type Scene, type Setting } from './scene';

const NO_INCIDENT = 'Nothing that can be seen here is failing, which is good news.';
const MOST_FIELDS = 3;

/** `victim` is the object that shows the symptom. */
type Case = { db: ClusterView; incident: Incident; victim: ObjectId; suspect?: Suspect };

/** Every step uses the map around the victim, so that only the highlight moves between steps. */
function about(tell: (found: Case) => { text: Block[]; lit: ObjectId[] }): Scene['example'] {
  return (setting) => {
    const found = caseOf(setting);
    return found && { ...tell(found), place: { focus: found.victim } };
  };
}

const SCENES: Scene[] = [
  {
    key: 'symptom',
    title: 'Start from the symptom',
    idea: 'One fault makes many objects look bad: a pod, its Deployment and the Service in front. Driftmap groups them into one *incident*, and the overview lists the worst first.',
    otherwise: NO_INCIDENT,
    example: about(({ db, incident, victim }) => {
      const { state, reason } = db.health(victim);
      const others = incident.affected.filter((id) => id !== victim);
      return {
        text: paragraph(
          state === 'degraded'
            ? say`${placed(victim)} is *degraded*${reason !== undefined && ` (${reason.replace(/\.$/, '')})`}.`
            : say`${placed(victim)} needs attention.`,
          others.length > 0 && say`The same incident affects ${series(others.map(called), 3)}.`,
          'Choose a name to see its evidence in the inspector.',
        ),
        lit: [victim],
      };
    }),
  },
  {
    key: 'root-cause',
    title: 'Follow it to the cause',
    idea: 'The object that complains is seldom the one at fault. Driftmap follows what it owns and what it uses until nothing further is broken. That is the *root cause*.',
    otherwise: NO_INCIDENT,
    example: about(({ db, incident: { sentence, culprit, chain }, victim }) => ({
      text: [
        ...paragraph(asSentence(sentence)),
        ...paragraph(
          say`The object to look at is ${called(culprit)}${db.presence(culprit) === 'missing' && ', which does not exist'}.`,
        ),
      ],
      lit: [culprit, victim, ...chain],
    })),
  },
  {
    key: 'suspect',
    title: 'Ask what changed',
    idea: 'Most incidents begin with a change. A *suspect* is a change that could produce this very fault, which is not always the latest one.',
    otherwise: NO_INCIDENT,
    example: about(({ db, incident, victim, suspect }) => {
      if (suspect === undefined) return { text: paragraph(asSentence(whyNoSuspect(db, incident))), lit: [victim] };
      const { object, summary, values, fromManagedFields, why } = suspect;
      return {
        text: [
          ...paragraph(`The likeliest: ${asSentence(summary)}`, asSentence(why)),
          ...paragraph(values.length > 0 && say`In ${called(object)}:`),
          ...bullets(values.slice(0, MOST_FIELDS).map((each) => code(fieldLine(each, fromManagedFields)))),
        ],
        lit: [object],
      };
    }),
  },
  {
    key: 'fix',
    title: 'Undo the change',
    idea: 'Undo first, and improve later. Undo a change where it was made: if a release made it, an edit in the cluster may be overwritten by the next deploy.',
    otherwise: NO_INCIDENT,
    example: about(({ incident: { culprit }, suspect }) => {
      const object = suspect?.object ?? culprit;
      if (suspect?.undo === undefined) {
        const text = say`No command is known to undo this one. Start at ${called(object)}: the inspector tells who deploys it.`;
        return { text: paragraph(text), lit: [object] };
      }
      return {
        text: [
          ...paragraph(say`This undoes the change to ${called(object)}:`),
          { command: suspect.undo },
          ...paragraph('A suspect is no proof, so read the command first. Driftmap never runs it: it only reads.'),
        ],
        lit: [object],
      };
    }),
  },
  {
    key: 'after',
    title: 'See it close',
    idea: 'An incident closes by itself once its symptoms are gone. A deleted pod only hides them until its successor fails in the same way.',
    otherwise: NO_INCIDENT,
    example: about(({ db, incident, victim }) => {
      const others = incidentsIn(db, undefined).filter(({ id }) => id !== incident.id).length;
      return {
        text: [
          ...paragraph(
            say`Watch ${link(victim)} after the fix.`,
            say`With history, the ${{ link: '/timeline', label: 'timeline' }} keeps the incident, and exports it as a post-mortem.`,
          ),
          ...paragraph(
            others > 0 && say`The ${{ link: '/', label: 'overview' }} has ${counted(others, 'more incident')}.`,
          ),
        ],
        lit: [victim],
      };
    }),
  },
];

export const INCIDENT: Walkthrough = {
  id: 'incident',
  title: 'Your first incident',
  summary: 'Go from a symptom to its cause, the change behind it, and the command that undoes it.',
  steps: SCENES.map(stepOf),
};

/** The worst failure that has a suspect, else the worst. The chosen namespace comes first. */
function caseOf({ db, namespace }: Setting): Case | undefined {
  // Drift and loops have no suspects, and another walkthrough covers them.
  const failuresIn = (place: string | undefined): Incident[] =>
    incidentsIn(db, place).filter(({ id }) => suspectsOf(db, id) !== undefined);
  const chosen = failuresIn(namespace);
  const failures = chosen.length > 0 ? chosen : failuresIn(undefined);
  const worst = failures.filter(({ severity }) => severity === failures[0]?.severity);
  const incident = worst.find(({ id }) => suspectsOf(db, id)?.length) ?? worst[0];
  if (incident === undefined) return undefined;
  return { db, incident, victim: incident.affected[0] ?? incident.culprit, suspect: suspectsOf(db, incident.id)?.[0] };
}
