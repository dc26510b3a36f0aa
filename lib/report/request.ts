import type { SourceInfo } from '@/lib/k8s/source-info';

export type ReportRequest = {
  source: SourceInfo;
  /** Empty for all. */
  namespaces: readonly string[];
  hasAuditLog: boolean;
  /** The source was followed over time, which loops need. */
  hasWatched: boolean;
  /** Set when the cluster is still being listed, or cannot be reached. */
  incomplete?: string;
  /** Sentences on what else limits it. */
  caveats?: readonly string[];
};
