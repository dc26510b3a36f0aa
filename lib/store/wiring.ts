import type { Summary } from '@/lib/kinds/definition';

/** An object's "wiring": its summary without health and other status-derived fields. */
export function wiringOf({ facts: { dormant, templateLabels, customWorkload }, ...summary }: Summary): Summary {
  return { ...summary, health: UNTOLD, line: undefined, facts: { dormant, templateLabels, customWorkload } };
}

const UNTOLD: Summary['health'] = { state: 'unknown' };
