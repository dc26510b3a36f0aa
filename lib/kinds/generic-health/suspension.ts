import type { Field } from '@/lib/k8s/field';
import type { Health } from '@/lib/kinds/health';
import { toneOf } from './vocabulary';

const SWITCHES = [
  ['suspend'],
  ['suspended'],
  ['paused'],
  ['pause'],
  ['stopped'],
  ['hibernate'],
  ['hibernation', 'enabled'],
];
/** `example.com/paused`, `example.com/pause-reconciliation`. */
const ANNOTATION = /[/.](paused?|suspend(ed)?)(-reconcil\w+)?$|\/reconcil\w+-paused$/;

/** The health of an object that a person has told its controller to leave alone. */
export function suspension(object: Field): Health | undefined {
  const field = SWITCHES.map((path) => object.get('spec', ...path)).find(({ isTrue }) => isTrue);
  if (field) {
    return {
      state: 'suspended',
      reason: field.path.includes('pause') ? 'Paused' : 'Suspended',
      detail: `${field.path} is true.`,
    };
  }
  const annotations = Object.entries(object.get('metadata', 'annotations').stringMap);
  const [key] = annotations.find(([name, value]) => ANNOTATION.test(name) && /^(true)?$/i.test(value)) ?? [];
  return key === undefined
    ? undefined
    : { state: 'suspended', reason: 'Paused', detail: `It has the annotation ${key}.` };
}

/** Settings that stop a workload or hold its rollout, each with the values that do. */
const HOLDS: readonly (readonly [path: string, value: RegExp])[] = [
  ['replicas size instances', /^0$/],
  ['running enabled enable', /^false$/],
  ['stop shutdown disabled halted sleep', /^true$/],
  ['updateStrategy.paused updateStrategy.rollingUpdate.paused strategy.paused strategy.rollingUpdate.paused', /^true$/],
  [
    'state desiredState desiredPhase lifecycle.desiredPhase powerState runStrategy managementState',
    /^(stopped|paused|suspended|halted|hibernat\w+|off|unmanaged|removed)$/i,
  ],
];
const AWAITS_A_PERSON = /approv|manual|first ?consumer|promotion/i;

/** An object that its spec stops or pauses is not failing, and one that waits for a person is not stalled. */
export function onPurpose(object: Field, health: Health): Health {
  if (health.state !== 'degraded' && health.state !== 'progressing') return health;
  const words = `${health.reason ?? ''} ${health.detail ?? ''}`;
  const [hold] = HOLDS.flatMap(([paths, pattern]) =>
    paths
      .split(' ')
      .map((path) => object.get('spec', ...path.split('.')))
      .filter(({ value }) => typeof value !== 'object' && pattern.test(String(value))),
  );
  // A pause does not explain an explicit failure.
  if (hold && toneOf(health.reason) !== 'failure')
    return {
      state: 'suspended',
      reason: 'Stopped or paused',
      detail: `${hold.path} is ${JSON.stringify(hold.value)}.`,
    };
  return health.state === 'progressing' && AWAITS_A_PERSON.test(words) ? { ...health, openEnded: true } : health;
}
