import type { Lab } from '@/lab/lab';
import { waitUntil } from '@/lab/wait';
import type { ObjectId } from '@/lib/k8s/identity';
import { errorMessage } from '@/lib/k8s/text';

/** All that a scenario needs of a lab, so that it can also run against one that another process started. */
export type Stage = Pick<Lab, 'kubectl'>;

/** One root cause, staged in a namespace of its own. Any number of scenarios can share a lab. */
export type Scenario = {
  /** Also the name of its namespace. */
  name: string;
  title: string;
  /** The object that the incident names first. */
  sufferer: ObjectId;
  /** The id of the object at fault. An id that ends in `-` is the start of a pod's generated one. */
  culprit: ObjectId;
  /** What the incident's sentence must contain. */
  says: string;
  /** That of the incident, where it is not an error. */
  severity?: 'warning';
  /** How long Driftmap lets this fault pass as a slow start, where that is more than a moment. */
  graceSeconds?: number;
  /** Resolves once the objects are made. The fault takes a few seconds more to show. */
  run(lab: Stage): Promise<void>;
  /** Takes the cause away. */
  mend(lab: Stage): Promise<void>;
};

/** Each happens in the scenario's namespace. */
export type Action =
  | { apply: object[] }
  | { kubectl: string }
  /** Waits until a pod is refused in these words: admission takes a moment to learn of a new rule. */
  | { untilRefused: string };

type Script = Omit<Scenario, 'sufferer' | 'culprit' | 'run' | 'mend'> & {
  /** `group/Kind/name` in the namespace, or a whole id. The sufferer is the Deployment web unless it is given. */
  sufferer?: string;
  culprit: string;
  namespaceLabels?: Record<string, string>;
  steps: Action[];
  remedy: Action[];
};

export function scenario(script: Script): Scenario {
  const { sufferer = 'apps/Deployment/web', culprit, namespaceLabels, steps, remedy, ...description } = script;
  const { name } = script;
  const idOf = (short: string): ObjectId => short.replace(/^([^/]+\/[^/]+)\/([^/]+)$/, `$1/${name}/$2`);
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: namespaceLabels } };
  return {
    ...description,
    sufferer: idOf(sufferer),
    culprit: idOf(culprit),
    run: (lab) => perform(lab, name, [{ apply: [namespace] }, ...steps]),
    mend: (lab) => perform(lab, name, remedy),
  };
}

export function isCulprit({ culprit }: Scenario, id: ObjectId): boolean {
  return culprit.endsWith('-') ? id.startsWith(culprit) : id === culprit;
}

export async function perform(lab: Stage, namespace: string, actions: Action[]): Promise<void> {
  for (const action of actions) {
    if ('kubectl' in action) await lab.kubectl(['-n', namespace, ...action.kubectl.split(' ')]);
    else if ('untilRefused' in action) {
      const trial = ['-n', namespace, 'run', 'trial', '--image=trial', '--dry-run=server'];
      const answer = (): Promise<string> => lab.kubectl(trial).catch(errorMessage);
      await waitUntil(`a refusal in ${namespace}`, async () => (await answer()).includes(action.untilRefused));
    } else {
      const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: action.apply });
      await lab.kubectl(['-n', namespace, 'apply', '-f', '-'], { input });
    }
  }
}
