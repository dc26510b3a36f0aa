import { titleOf } from '@/lib/analysis/controllers/advice';
import { chainOfControl } from '@/lib/analysis/controllers/chain';
import { sourceOf, type DesiredSource } from '@/lib/analysis/controllers/desired-source';
import { groupBy } from '@/lib/k8s/collections';
import { counted } from '@/lib/k8s/text';
import type { Shown } from '@/lib/learn/model';
import { agree, called, code, link, paragraph, say, series, type Words } from '@/lib/learn/telling/words';
import { few, firstFew } from './few';
import { withoutApps, type App, type Subject } from './subject';

/** Tracing an application reads a whole object on every refresh, so their number is limited. */
const MOST_TRACED = 60;

/** Completes "Deployment web comes from …". */
function originOf(source: DesiredSource): Words {
  switch (source.type) {
    case 'gitops':
      return say`${source.tool} ${source.kind} ${code(source.name)}${source.sources.some(({ url }) => url) && say`, which follows ${code(titleOf(source))}`}`;
    case 'helm':
      return say`Helm release ${code(source.release)}`;
    case 'file':
      return say`the file ${code(source.file)}`;
    case 'tool':
      return [code(titleOf(source))];
    case 'controller':
    case 'program':
      return say`the ${source.type} ${code(source.name)}`;
    case 'node':
      return say`a manifest on Node ${code(source.node)}`;
    case 'manifest':
      return ['the manifests that were read'];
    case 'unseen':
    case 'nobody':
      return ['a source that is not known'];
  }
}

export function whoDeploys(subject: Subject): Shown {
  return subject.app ? ofApplication(subject, subject.app) : ofNamespace(subject);
}

function ofApplication(subject: Subject, { root }: App): Shown {
  const chain = chainOfControl(subject.db, root);
  const text = chain
    ? [...paragraph(say`${called(root)} comes from ${originOf(chain.source)}.`), ...paragraph(chain.advice)]
    : paragraph(say`${called(root)} cannot be seen from here, so neither can where it comes from.`);
  return { text, place: subject.place('ownership'), lit: [root] };
}

function ofNamespace(subject: Subject): Shown {
  const { db, apps } = subject;
  const traced = apps.slice(0, MOST_TRACED).map(({ root }) => ({ root, origin: originOf(sourceOf(db, root)) }));
  const groups = [...groupBy(traced, ({ origin }) => JSON.stringify(origin)).values()].sort(
    (a, b) => b.length - a.length,
  );
  const [first] = groups;
  if (first === undefined) return withoutApps(subject, 'there is no source');
  const which =
    apps.length > traced.length
      ? `The first ${traced.length} of the ${counted(apps.length, 'application')}`
      : `The ${apps.length === 1 ? 'application' : counted(apps.length, 'application')}`;
  const come = `${which} here ${agree(apps.length, 'comes', 'come')} from`;
  const line = (group: typeof first): Words => say`${group[0].origin}: ${series(group.map(({ root }) => link(root)))}`;
  return {
    text: [
      ...(groups.length === 1
        ? paragraph(say`${come} ${first[0].origin}.`)
        : [...paragraph(`${come} ${counted(groups.length, 'source')}:`), ...firstFew(groups, line, 'source')]),
      ...paragraph('To make a change last, make it at the source: an edit in the cluster may be overwritten.'),
    ],
    place: subject.place(),
    lit: few(traced).length === traced.length ? traced.map(({ root }) => root) : few(groups).map(([{ root }]) => root),
  };
}
