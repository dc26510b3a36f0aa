import type { SourceInfo } from '@/lib/k8s/source-info';

export type ReportRequest = {
  source: SourceInfo;
  /** Empty for all. */
  namespaces: readonly string[];
  hasAuditLog: boolean;
  /** Whether the source was watched over time. Loops cannot be detected in a snapshot. */
  hasWatched: boolean;
  /** Set when the cluster is still being listed, or cannot be reached. */
  incomplete?: string;
  /** Other limits of the report, as sentences. */
  caveats?: readonly string[];
};
