import type { KindKey } from '@/lib/k8s/identity';
import { own } from '@/lib/k8s/json';
import { OPERATOR_ROWS } from '@/lib/kinds/operators/tables';
import { CONFIGURATION } from './configuration';
import type { Explanation, Explanations } from './explanation';
import { INFRASTRUCTURE } from './infrastructure';
import { NETWORKING } from './networking';
import { OBSERVABILITY } from './observability';
import { SECURITY } from './security';
import { STORAGE } from './storage';
import { VENDORS } from './vendors';
import { WORKLOADS } from './workloads';

/**
 * Kept separate from the kind definitions, since some kinds, such as TokenReview, are never stored and need no rules.
 */
export const EXPLANATIONS: Explanations = {
  ...WORKLOADS,
  ...NETWORKING,
  ...STORAGE,
  ...CONFIGURATION,
  ...SECURITY,
  ...INFRASTRUCTURE,
  ...OBSERVABILITY,
  ...VENDORS,
  ...Object.fromEntries(OPERATOR_ROWS.map(({ key, row }) => [key, { text: row.about }])),
};

export function explanationOf(kind: KindKey): Explanation | undefined {
  return own(EXPLANATIONS, kind);
}
