export const CATEGORIES = [
  'workloads',
  'networking',
  'storage',
  'configuration',
  'security',
  'infrastructure',
  'observability',
] as const;
export type Category = (typeof CATEGORIES)[number];

export const CATEGORY_TITLES: Record<Category, string> = {
  workloads: 'Workloads & Scheduling',
  networking: 'Networking & Service Mesh',
  storage: 'Storage & Data',
  configuration: 'Configuration & Secrets',
  security: 'Security & Access Control',
  infrastructure: 'Cluster Infrastructure',
  observability: 'Observability & Operations',
};

/** Worst first: a collapsed group shows the first of these states that any member has. */
export const STATES = [
  'degraded',
  'progressing',
  'terminating',
  'unknown',
  'suspended',
  'converged',
  'static',
] as const;
export type State = (typeof STATES)[number];

export type Presence = 'present' | 'missing' | 'unseen' | 'implied';

/** An absent object has no state to show. Among implied objects, a Helm release has one. */
export function showsState({ presence, state }: { presence: Presence; state: State }): boolean {
  return presence === 'present' || (presence === 'implied' && state !== 'static');
}

/** Worst first. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];
