import { incidents } from '@/lib/analysis/incidents/findings';
import type { Incident } from '@/lib/analysis/incidents/incident';
import { unique } from '@/lib/k8s/collections';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { CLAIM, CONFIG_MAP, DEPLOYMENT, POD, SECRET } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { Shown } from '@/lib/learn/model';
import { idsOf } from '@/lib/learn/telling/objects';
import { called, link, paragraph, say, series, type Words } from '@/lib/learn/telling/words';
import { incidentsIn } from '@/lib/views/incident-entry';
import { few, firstFew } from './few';
import type { Subject } from './subject';

/** An application's incidents, and those of the configuration and storage that it uses. */
function incidentsOf(subject: Subject): Incident[] {
  const { db } = subject;
  if (subject.isNamespace) return incidentsIn(db, subject.namespace ?? undefined);
  const used = new Set(idsOf(subject.uses(['reads-env', 'mounts'], CONFIG_MAP, SECRET, CLAIM)));
  const isOurs = (id: ObjectId): boolean => subject.rootOf(id) !== undefined;
  return incidents(db)
    .filter(({ severity }) => severity !== 'info')
    .filter(
      ({ findings, affected }) =>
        affected.some(isOurs) || findings.some(({ object }) => isOurs(object) || used.has(object)),
    );
}

/** The incident's sentence, with the culprit as a link. */
function told({ sentence, culprit, affected }: Incident): Words {
  for (const id of [culprit, ...affected.slice(0, 1)]) {
    const name = nameWithKind(id);
    const at = sentence.indexOf(name);
    const rest = sentence.slice(at + name.length);
    if (at >= 0 && !/^[\w-]/.test(rest)) return say`${sentence.slice(0, at)}${called(id)}${rest}`;
  }
  const [first] = affected;
  const opening = first === undefined ? undefined : `${parseId(first).name} `;
  return first && opening && sentence.startsWith(opening)
    ? say`${link(first)} ${sentence.slice(opening.length)}`
    : [sentence];
}

function allClear(subject: Subject): string {
  const members = subject.apps.flatMap((app) => app.members);
  if (members.length > 0 && !members.some(({ applied }) => applied))
    return 'These are manifests, with no status to judge. Nothing is wrong in what they say.';
  return subject.sees(DEPLOYMENT, POD)
    ? 'Nothing needs attention now.'
    : 'Nothing that can be seen from here needs attention.';
}

export function whatIsWrong(subject: Subject): Shown {
  const { db, app } = subject;
  const open = incidentsOf(subject);
  const suffering = new Set(open.flatMap(({ affected }) => affected));
  const changing = subject.apps
    .map(({ root }) => root)
    .filter((root) => !suffering.has(root) && db.health(root).state === 'progressing');
  const text = [
    ...paragraph(
      open.length === 0
        ? allClear(subject)
        : open.length === 1
          ? 'One thing needs attention:'
          : `${counted(open.length, 'thing')} need attention, the worst first:`,
    ),
    ...firstFew(open, told, 'thing'),
    ...paragraph(changing.length > 0 && say`Still under way: ${series(changing.map(called))}.`),
  ];
  const shown = few(open);
  if (app) {
    const drawn = shown.filter(({ findings }) => findings.some(({ object }) => subject.rootOf(object)));
    return { text, place: subject.place(), lit: [app.root, ...drawn.map(({ culprit }) => culprit)] };
  }
  const roots = unique(shown.flatMap(({ affected }) => affected.flatMap((id) => subject.rootOf(id) ?? [])));
  // The namespace map draws only applications, so focus on a culprit that affects none of them.
  const elsewhere = roots.length === 0 ? shown[0]?.culprit : undefined;
  if (elsewhere) return { text, place: { focus: elsewhere }, lit: [elsewhere] };
  return { text, place: subject.place(), lit: few([...roots, ...changing]) };
}
