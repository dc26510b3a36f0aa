import type { Field } from '@/lib/k8s/field';
import type { Health } from '@/lib/kinds/health';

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
