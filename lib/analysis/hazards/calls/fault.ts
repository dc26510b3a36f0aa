import type { FindingEvidence } from '@/lib/k8s/wire';

/** The steps of a call, in the order in which they are checked. */
export const STEPS = [
  'service',
  'resolver',
  'dns-policy',
  'port',
  'backends',
  'target-port',
  'node',
  'policy',
] as const;

/** Why a call cannot succeed. */
export type Fault = {
  step: (typeof STEPS)[number];
  /** What follows "web cannot call Service cart: ". */
  reason: string;
  evidence: FindingEvidence[];
};
