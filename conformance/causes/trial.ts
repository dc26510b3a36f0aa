// Stages one fault among harmless changes, and watches what the overview says of it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '@/lab/lab';
import { waitUntil } from '@/lab/wait';
import { objectId, parseId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { Suspect } from '@/lib/k8s/wire';
import { incidentEntry, incidentsIn, type IncidentEntry } from '@/lib/views/incident-entry';
import type { Engine } from '@/server/engine/engine';
import type { Assistant } from '@/server/http/mcp/testing/client';
import { application, HARMLESS } from './application';
import { consult, type Consultation } from './consult';
import type { Fault, Step } from './faults';
import { foretell } from './foretell';

/** Longer than the grace that a readiness probe gets. */
const PATIENCE_MS = 90_000;
/** How long the answer is watched after the last step, so that one which changes for the worse is caught. */
const SETTLE_MS = 12_000;
const LOOK_EVERY_MS = 200;

export type Outcome = {
  fault: Fault;
  /** The messages of incidents that the harmless changes raised, or that their previews predicted. */
  falseAlarms: string[];
  /** What a preview of the change said. */
  foretold: string[];
  /** The incidents at the end of the trial. */
  incidents: IncidentEntry[];
  verdict: 'unnoticed' | 'right' | 'wrong' | 'silent';
  /** From the first finding to the right suspect. */
  delayMs?: number;
  /** What an assistant got from two MCP calls. */
  mcp: Consultation;
};

/** `pick(n)` returns a seeded random integer below `n`. */
export type Setting = {
  lab: Lab;
  engine: Engine;
  assistant: Assistant;
  node?: string;
  pick: (below: number) => number;
};

export async function trial(fault: Fault, { lab, engine, assistant, node = '', pick }: Setting): Promise<Outcome> {
  const { name: namespace, before = [], change, trigger = [] } = fault;
  const fill = (text: string): string => text.replaceAll('NAMESPACE', namespace).replaceAll('NODE', node);
  const kubectl = (command: string, input?: string): Promise<string> =>
    lab.kubectl(['-n', namespace, ...fill(command).split(' ')], { input });
  const rolledOut = async (): Promise<void> => {
    for (const name of ['api', 'web']) await kubectl(`rollout status deployment/${name}`);
  };
  const perform = async (step: Step): Promise<unknown> => {
    if (typeof step === 'string') return kubectl(step);
    // `create` leaves no last-applied annotation, which would reveal the earlier values as drift.
    if ('apply' in step)
      return kubectl('create -f -', fill(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: step.apply })));
    if ('fail' in step) return failPods(lab, namespace, step.fail);
    if ('untilDown' in step) {
      const id = objectId(SERVICE, namespace, step.untilDown);
      return waitUntil(`${id} to be down`, () => engine.read(EVERYTHING).isDegraded(id));
    }
    const probe =
      '--overrides={"spec":{"containers":[{"name":"trial","image":"trial","resources":{"limits":{"memory":"128Mi"}}}]}}';
    return waitUntil(`a refusal in ${namespace}`, () =>
      kubectl(`run trial --image=trial --dry-run=server ${probe}`).then(
        () => false,
        () => true,
      ),
    );
  };
  const falseAlarms = new Set<string>();
  let count = 0;
  const harmless = async (howMany: number, mayRollOut: boolean): Promise<void> => {
    const choices = HARMLESS.filter(({ rollsOut }) => mayRollOut || !rollsOut);
    for (let left = howMany; left > 0; left--) {
      const choice = choices[pick(choices.length)];
      if (choice === undefined) continue;
      const command = choice.command(++count);
      for (const message of await foretell(engine, kubectl, command)) falseAlarms.add(`foretold: ${message}`);
      await kubectl(command);
      if (choice.rollsOut) await rolledOut();
    }
  };
  const look = (): IncidentEntry[] => {
    const db = engine.read(EVERYTHING);
    return incidentsIn(db, namespace).map((incident) => incidentEntry(db, incident));
  };
  const isRight = (suspect: Suspect | undefined): boolean => {
    if (suspect === undefined) return change === undefined;
    const { kind, name } = parseId(suspect.object);
    const { object = '', field } = fault;
    return (
      `${kind}/${name}` === fill(object) &&
      (field === undefined || suspect.fields.some((each) => each.startsWith(field)))
    );
  };

  await kubectl('create namespace NAMESPACE');
  if (fault.hasNode) await kubectl('label node NODE pool=NAMESPACE');
  await perform({ apply: application(fault.hasNode && namespace) });
  await rolledOut();
  for (const step of before) await perform(step);

  let foretold: string[] = [];
  const seen: { finding?: number; suspect?: number } = {};
  let isStaged = false;
  const watching = setInterval(() => {
    const open = look();
    if (!isStaged) for (const { sentence } of open) falseAlarms.add(sentence);
    else if (open.length > 0) seen.finding ??= performance.now();
    if (isStaged && open.length > 0 && isRight(open[0]?.suspects?.[0])) seen.suspect ??= performance.now();
  }, LOOK_EVERY_MS);
  try {
    await harmless(4, true);
    if (typeof change === 'string') foretold = await foretell(engine, kubectl, change);
    else if (change && 'apply' in change)
      foretold = await foretell(engine, kubectl, 'create -f -', fill(JSON.stringify(change.apply[0])));
    isStaged = true;
    if (change) await perform(change);
    await harmless(2, false);
    for (const step of trigger) await perform(step);
    await harmless(2, false);
    const done = performance.now();
    while (
      performance.now() - (seen.finding === undefined ? done + PATIENCE_MS : Math.max(done, seen.finding) + SETTLE_MS) <
      0
    )
      await sleep(LOOK_EVERY_MS);
  } finally {
    clearInterval(watching);
  }

  const incidents = look();
  const mcp = await consult(assistant, { ...fault, object: fault.object && fill(fault.object) });
  const firsts = incidents.map(({ suspects }) => suspects?.[0]);
  const verdict =
    incidents.length === 0
      ? 'unnoticed'
      : firsts.some((first) => first && !isRight(first))
        ? 'wrong'
        : isRight(firsts[0])
          ? 'right'
          : 'silent';
  const delayMs = seen.suspect !== undefined && seen.finding !== undefined ? seen.suspect - seen.finding : undefined;
  return { fault, falseAlarms: [...falseAlarms], foretold, incidents, verdict, delayMs, mcp };
}

/** Writes as the kubelet, so that Driftmap does not take the simulated crash for a person's change. */
async function failPods(lab: Lab, namespace: string, app: string): Promise<void> {
  const command = [
    '-n',
    namespace,
    'annotate',
    '--overwrite',
    '--field-manager=kubelet',
    'pods',
    '-l',
    `app=${app}`,
    'lab.driftmap/fault=crash',
  ];
  // A pod that was just deleted may go between the list and the patch.
  await waitUntil(`failing pods of ${app}`, () =>
    lab.kubectl(command).then(
      (said) => said.includes('annotated'),
      () => false,
    ),
  );
}
