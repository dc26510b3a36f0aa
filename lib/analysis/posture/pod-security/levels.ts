import { keyPath } from '@/lib/k8s/field';
import type { Labels } from '@/lib/k8s/selector';

/** From the most lenient to the strictest. */
const LEVELS = ['privileged', 'baseline', 'restricted'] as const;
type Level = (typeof LEVELS)[number];
type Mode = 'enforce' | 'audit' | 'warn';

/** One mode of a Namespace. `minor` is the Kubernetes 1.x whose standard applies, and Infinity for the latest. */
export type Standard = { mode: Mode; level: Level; minor: number; field: string };

/** Undefined without a label. The API server's default then applies, and Driftmap cannot read it. */
export function standardOf(labels: Labels, mode: Mode): Standard | undefined {
  const label = `pod-security.kubernetes.io/${mode}`;
  const value = labels[label];
  if (value === undefined) return undefined;
  // Admission treats an invalid level as `restricted` when enforcing, and as `privileged` otherwise.
  const level = LEVELS.find((each) => each === value) ?? (mode === 'enforce' ? 'restricted' : 'privileged');
  const minor = /^v1\.(0|[1-9]\d*)$/.exec(labels[`${label}-version`] ?? '')?.[1];
  return {
    mode,
    level,
    minor: minor === undefined ? Infinity : Number(minor),
    field: keyPath('metadata.labels', label),
  };
}

function strictness(standard: Standard | undefined): number {
  return standard ? LEVELS.indexOf(standard.level) : 0;
}

/** The `warn` and `audit` modes that are stricter than `enforce`, strictest first. */
export function unenforcedStandards(labels: Labels): Standard[] {
  const enforced = strictness(standardOf(labels, 'enforce'));
  return (['warn', 'audit'] as const)
    .flatMap((mode) => standardOf(labels, mode) ?? [])
    .filter((standard) => strictness(standard) > enforced)
    .sort((a, b) => strictness(b) - strictness(a));
}
