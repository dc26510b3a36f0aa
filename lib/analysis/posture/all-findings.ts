import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { findings } from '@/lib/analysis/incidents/findings';
import type { Finding } from '@/lib/k8s/wire';
import { postureFindings, type PostureOptions } from './posture';

export type ListOptions = PostureOptions & { posture: boolean };

/** The list that `/api/v1/findings` and `check` both give: the incidents' findings, and then posture. */
export function allFindings(db: ClusterView, namespaces: readonly string[], options: ListOptions): Finding[] {
  return [...findings(db, namespaces), ...(options.posture ? postureFindings(db, namespaces, options) : [])];
}
