import { driftOf } from '@/lib/analysis/drift/drift-table';
import { driftReport, type DeclarationSource, type FieldDrift } from '@/lib/analysis/drift/report';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { quoted } from '@/lib/analysis/loops/describe';
import type { Json } from '@/lib/k8s/json';
import { counted } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import type { Shown, Walkthrough } from '@/lib/learn/model';
import { bodyOf, podsOf, somePods } from '@/lib/learn/telling/objects';
import { called, code, link, paragraph, say, series, type Words } from '@/lib/learn/telling/words';
import { EDITED } from './moments';
import { deploymentFor, labCommand, stepOf, type Scene, type Setting } from './scene';

const REPLICAS = 'spec.replicas';
/** How many replicas the hand edit in the lab adds. */
const MORE_REPLICAS = 2;
const LONGEST_VALUE = 80;
const NO_DRIFT = 'Nothing that can be seen here has a field that has drifted.';

/** The object under investigation, and its drifted field if it has one by now. */
type Case = { subject: Summary; declaration: DeclarationSource; drift?: FieldDrift & { field: string } };

const SCENES: Scene[] = [
  {
    key: 'declared',
    title: 'What was declared',
    moment: 'calm',
    idea: 'Most objects come from a *declaration*: a file in git, a Helm release, or the manifest that `kubectl apply` last sent. Nothing in Kubernetes holds the live object to it. A live field that differs is *drift*.',
    otherwise: 'No Deployment that can be seen here has a declaration to compare it with.',
    example: (setting) => {
      const found = caseOf(setting);
      if (found === undefined) return undefined;
      const { subject, declaration, drift } = found;
      return around(subject, [
        say`Driftmap compares ${called(subject.id)} with ${declarationInWords(declaration)}.`,
        [drift ? 'They differ, as the next step shows.' : 'They agree.'],
      ]);
    },
  },
  {
    key: 'edit',
    title: 'A change by hand',
    moment: 'edited',
    idea: 'Drift often starts with a good reason: a busy evening, a quick `kubectl scale` or `kubectl edit`, and the file is left for later.',
    otherwise: NO_DRIFT,
    example: (setting) => {
      const found = caseOf(setting);
      if (found === undefined) return undefined;
      const { subject, drift } = found;
      const task = scaleTask(setting, found, MORE_REPLICAS);
      if (drift)
        return { ...around(subject, [difference(subject, drift), ['Its card now has the drift mark.']]), task };
      return task && { ...around(subject, [say`So far ${link(subject.id)} is as it was declared.`]), task };
    },
  },
  {
    key: 'quiet',
    title: 'Why nobody notices',
    moment: 'edited',
    idea: 'A gap is between spec and status. Drift is between declaration and spec, so the controllers make it come true and no health check complains. It shows on the day that the declaration is applied again, and the edit is lost.',
    otherwise: NO_DRIFT,
    example: (setting) => {
      const { subject, drift } = caseOf(setting) ?? {};
      if (subject === undefined || drift === undefined) return undefined;
      const { db } = setting;
      const { state, summary, reason } = db.node(subject.id);
      const shown = around(subject, [
        state === 'degraded'
          ? say`This one may have been noticed: ${link(subject.id)} is *degraded*${reason !== undefined && ` (${reason})`}, so check whether the edit is why.`
          : say`${link(subject.id)} is ${{ strong: state }}${summary !== undefined && ` (${summary})`}, whatever its declaration says.`,
        say`The ${{ link: '/drift', label: 'Drift page' }} lists every such field.`,
      ]);
      return { ...shown, lit: [subject.id, ...somePods(podsOf(db, subject))] };
    },
  },
  {
    key: 'writer',
    title: 'Who wrote it',
    moment: 'edited',
    idea: 'The API server notes which *manager* last wrote each field, in the object’s `managedFields`. A manager is a tool, not a person: only the audit log knows who ran it.',
    otherwise: NO_DRIFT,
    example: (setting) => {
      const { subject, drift } = caseOf(setting) ?? {};
      if (subject === undefined || drift === undefined) return undefined;
      const [writer] = drift.managers;
      const users = drift.audit?.users.map(({ name }) => code(name)) ?? [];
      return around(subject, [
        writer === undefined
          ? say`No manager is on record for ${code(drift.field)} of ${link(subject.id)}.`
          : say`${code(drift.field)} of ${link(subject.id)} was last written by ${code(writer)}.`,
        users.length > 0 ? say`The audit log points to ${series(users)}.` : [],
        ['In the inspector, the Drift tab has the evidence, and the YAML tab has the writer of every line.'],
      ]);
    },
  },
  {
    key: 'restore',
    title: 'Put it back, or declare it',
    moment: 'edited',
    idea: 'Ask why it was changed, then end the drift one of two ways. If the edit was right, write it into the declaration. If not, put the declared value back. Driftmap does neither for you: it only reads.',
    otherwise: NO_DRIFT,
    example: (setting) => {
      const found = caseOf(setting);
      if (found === undefined) return undefined;
      const { subject, drift } = found;
      const task = scaleTask(setting, found, 0);
      if (drift === undefined)
        return task && { ...around(subject, [say`${link(subject.id)} is as it was declared.`]), task };
      const choice =
        drift.secret || drift.declared === undefined || drift.live === undefined
          ? difference(subject, drift)
          : say`For ${link(subject.id)}, either declare ${code(drift.field)} as ${value(drift.live)}, or set it back to ${value(drift.declared)}.`;
      return { ...around(subject, [choice, [drift.undo?.reason ?? '']]), task };
    },
  },
  {
    key: 'fight',
    title: 'When it will not stay put',
    idea: 'If the writer is a controller, it writes its value again. Two controllers that want different values take turns for ever, which Driftmap calls a *fight*. No edit ends it: one of them must give up the field.',
    otherwise: 'No two writers that can be seen here are fighting over a field.',
    example: ({ db }) => {
      const fight = db
        .notable()
        .flatMap((id) => db.findingsOf(id))
        .find(({ rule }) => rule === 'fight');
      const subject = fight && db.topology.get(fight.object);
      if (fight === undefined || subject === undefined) return undefined;
      const field = fight.field === undefined ? 'a field' : code(fight.field);
      return around(subject, [
        say`${series((fight.managers ?? []).map(code))} take turns to write ${field} of ${called(subject.id)}.`,
        say`The ${{ link: '/timeline', label: 'timeline' }} has each write.`,
      ]);
    },
  },
];

export const DRIFT: Walkthrough = {
  id: 'drift',
  title: 'Investigate a drift',
  summary: 'Find a change that was made by hand, learn who made it, and decide what to do about it.',
  steps: SCENES.map(stepOf),
};

function caseOf(setting: Setting): Case | undefined {
  const { db, stage } = setting;
  const isDeclared = ({ id }: Summary): boolean => (driftOf(db).get(id)?.type ?? 'none') !== 'none';
  const subject = (stage === 'other' ? firstDrifted(db) : undefined) ?? deploymentFor(setting, EDITED, isDeclared);
  const report = subject && driftReport(db, subject.id);
  if (subject === undefined || report === undefined) return undefined;
  const fields = report.fields.flatMap(({ field, ...rest }) => (field === undefined ? [] : { field, ...rest }));
  return {
    subject,
    declaration: report.declaration,
    drift: fields.find(({ field }) => field === REPLICAS) ?? fields[0],
  };
}

function firstDrifted(db: ClusterView): Summary | undefined {
  const id = db
    .notable()
    .find((each) => db.findingsOf(each).some(({ rule, field }) => rule === 'drift' && field !== undefined));
  return id === undefined ? undefined : db.topology.get(id);
}

function around({ id }: Summary, sentences: Words[]): Shown {
  return { text: paragraph(...sentences.filter(([first]) => first)), place: { focus: id }, lit: [id] };
}

function declarationInWords(declaration: DeclarationSource): Words {
  switch (declaration.type) {
    case 'file':
      return say`the file ${code(declaration.file)}`;
    case 'helm':
      return say`revision ${String(declaration.revision)} of the Helm release ${code(declaration.release)}`;
    case 'last-applied':
      return ['the manifest that was last applied, which kubectl keeps in an annotation'];
    case 'baseline':
      return say`the baseline ${code(declaration.name)}`;
    case 'none':
      return ['the record of who wrote each field, as it has no declaration'];
  }
}

function difference({ id }: Summary, { field, declared, live, secret, change }: NonNullable<Case['drift']>): Words {
  const where = say`${code(field)} of ${link(id)}`;
  if (secret) return say`${where} is not as declared. The values are a Secret’s, so they are not shown.`;
  if (change === 'edited') return say`${where} was edited by hand.`;
  if (field === REPLICAS && typeof live === 'number' && typeof declared === 'number') {
    return say`${link(id)} now asks for ${counted(live, 'replica')}, but its declaration says ${String(declared)}.`;
  }
  const now = live === undefined ? ['is gone'] : say`is ${value(live)}`;
  return say`${where} ${now}, but the declaration ${declared === undefined ? 'does not have it' : say`says ${value(declared)}`}.`;
}

function value(json: Json): Words {
  const text = quoted(json);
  return [code(text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text)];
}

/** Scales to `more` replicas than are declared. It is done when that shows as drift, or with 0 when the drift is gone. */
function scaleTask({ db, stage }: Setting, { subject, drift }: Case, more: number): Shown['task'] {
  const hasDrifted = drift?.field === REPLICAS;
  const declared = hasDrifted ? drift.declared : bodyOf(db, subject.id).get('spec', 'replicas').number;
  if (stage !== 'lab' || typeof declared !== 'number') return undefined;
  const command = labCommand(subject, 'scale', `deployment/${subject.name}`, `--replicas=${declared + more}`);
  return { command, done: hasDrifted === more > 0 };
}
