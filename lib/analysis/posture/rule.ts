import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Finding } from '@/lib/k8s/wire';

/** What a rule reports. Its name, severity, id and mark are added for it. */
export type Observation = Pick<Finding, 'object' | 'message' | 'field' | 'declared' | 'live' | 'related'> & {
  /** Tells apart several observations on one object and field. */
  key?: string;
};

/** What was asked for. Observations outside it are dropped, so a rule needs it only to save work. */
export type Focus = {
  /** Empty for all. */
  namespaces: readonly string[];
  includeSystem: boolean;
};

export type PostureRule = {
  /** The `rule` of its findings, and its key in the table of controls. */
  name: string;
  /** The heading of its findings: "Pods that no NetworkPolicy covers". */
  title: string;
  /** One sentence on what it means, and one on what to do. */
  summary: string;
  help: string;
  find(db: ClusterView, focus: Focus): Observation[];
  /** Why finding nothing may prove nothing: what the rule could not see. */
  caveats(db: ClusterView, focus: Focus): string[];
};
