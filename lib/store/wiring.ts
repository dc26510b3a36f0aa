import type { Summary } from '@/lib/kinds/definition';

/** What is left of a summary when its state and all that follows the status are taken out. */
export function wiringOf({ facts: { dormant, templateLabels, customWorkload }, ...summary }: Summary): Summary {
  return { ...summary, health: UNTOLD, line: undefined, facts: { dormant, templateLabels, customWorkload } };
}

const UNTOLD: Summary['health'] = { state: 'unknown' };
