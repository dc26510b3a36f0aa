import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { explainId } from '@/lib/learn/ids';
import type { Shown, Step, Walkthrough } from '@/lib/learn/model';
import { paragraph } from '@/lib/learn/telling/words';
import { configuration, data } from './config-and-data';
import { identity } from './identity';
import { Subject } from './subject';
import { calls, wayIn } from './traffic';
import { whatIsWrong } from './what-is-wrong';
import { whatRuns } from './what-runs';
import { whoDeploys } from './who-deploys';

const QUESTIONS: [key: string, title: string, answer: (subject: Subject) => Shown][] = [
  ['runs', 'What runs', whatRuns],
  ['way-in', 'How a request gets in', wayIn],
  ['calls', 'What it calls', calls],
  ['config', 'Its config', configuration],
  ['data', 'Its data', data],
  ['identity', 'Its identity', identity],
  ['deploys', 'Who deploys it', whoDeploys],
  ['wrong', 'What is wrong now', whatIsWrong],
];

/** "Explain this" for a Namespace, or for the application that any other object is part of. */
export function explain(id: ObjectId): Walkthrough {
  const steps = QUESTIONS.map(([key, title, answer]): Step => ({
    key,
    title,
    show(db) {
      const subject = new Subject(db, id);
      if (!subject.isThere) return absent(db, id);
      const shown = answer(subject);
      return { ...shown, lit: unique(shown.lit) };
    },
  }));
  return {
    id: explainId(id),
    title: `${nameWithKind(id)}, explained`,
    summary: 'What runs, how requests reach it, what it depends on, who deploys it, and what is wrong now.',
    steps,
  };
}

function absent(db: ClusterView, id: ObjectId): Shown {
  const isGone = db.topology.covers(parseId(id).kindKey, parseId(id).namespace);
  return {
    text: paragraph(`${nameWithKind(id)} ${isGone ? 'does not exist now' : 'cannot be seen from here'}.`),
    place: { namespace: parseId(id).namespace ?? undefined },
    lit: [],
    lacking: isGone ? 'gone' : 'unseen',
  };
}
