import type { Category, Severity, State } from '@/lib/k8s/vocabulary';

// Written out in full, because Tailwind finds class names by reading the source.
export const TONES: Record<State | Category | Severity | 'drift', string> = {
  degraded: 'tone-degraded',
  progressing: 'tone-progressing',
  terminating: 'tone-terminating',
  unknown: 'tone-unknown',
  suspended: 'tone-suspended',
  converged: 'tone-converged',
  static: 'tone-static',
  workloads: 'tone-workloads',
  networking: 'tone-networking',
  storage: 'tone-storage',
  configuration: 'tone-configuration',
  security: 'tone-security',
  infrastructure: 'tone-infrastructure',
  observability: 'tone-observability',
  error: 'tone-degraded',
  warning: 'tone-progressing',
  info: 'tone-suspended',
  drift: 'tone-drift',
};
