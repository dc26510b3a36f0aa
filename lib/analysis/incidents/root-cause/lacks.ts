import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import { describeLack, lacksOf, type Lack } from '@/lib/kinds/missing-references';
import { endAt, type Subject, type Trace } from './trace';
import { does, quoting } from './wording';

/** The incident key shared by everything that needs the same missing object. */
export function absenceOf(target: ObjectId): string {
  return `absent ${target}`;
}

export function lacksIn(db: ClusterView, summary: Summary): Lack[] {
  return lacksOf(summary, db.context(summary));
}

/** All the keys that an object lacks in one target are one cause. */
export function traceLack(summary: Summary, lacks: readonly Lack[], target: ObjectId | undefined): Trace | undefined {
  const [first, ...others] = lacks.filter((lack) => lack.target === target);
  if (first === undefined) return undefined;
  const keys = unique([first, ...others].flatMap(({ key }) => key ?? [])).sort();
  const key = first.objectExists ? `keys ${first.target} ${keys.join()}` : absenceOf(first.target);
  return endAt(summary, key, (who) => `${does(who, 'need')} ${describeLack(first, keys)}`, first.target);
}

/** Traces the missing object that a kubelet or API server message names, between quotes or after a slash. */
export function traceNamedLack({ db, summary, health }: Subject): Trace | undefined {
  const lacks = lacksIn(db, summary);
  if (lacks.length === 0) return undefined;
  const words = health.detail?.split(/[\s"/]+/) ?? [];
  const lack =
    lacks.find(({ target }) => target === health.fault?.via) ??
    lacks.find(({ target }) => words.includes(parseId(target).name));
  return traceLack(summary, lacks, lack?.target);
}

/** If the needed object cannot be seen, the kubelet's message is the only evidence. */
export function traceMissingConfig(subject: Subject): Trace {
  const { summary, health } = subject;
  const complaint = /(configmap|secret|serviceaccount) "[^"]+" not found|couldn't find key.*/.exec(health.detail ?? '');
  const key = complaint ? `config ${summary.namespace ?? ''} ${complaint[0]}` : `config ${subject.top}`;
  const say: Trace['say'] = (who) =>
    `${who.subject} cannot start${quoting(complaint?.[0], health.detail, health.reason)}`;
  return traceNamedLack(subject) ?? endAt(summary, key, say);
}
