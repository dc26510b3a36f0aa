import { driftReport, type DriftReport } from '@/lib/analysis/drift/report';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { acceptanceFor } from '@/lib/analysis/incidents/findings';
import type { ObjectId } from '@/lib/k8s/identity';

/** An object's drift, with `accepted` set on each field whose finding is accepted. */
export function decidedReport(db: ClusterView, id: ObjectId): DriftReport | undefined {
  const report = driftReport(db, id);
  const fields = report?.fields.map((field) => {
    const accepted = acceptanceFor(db, field.id);
    return accepted ? { ...field, accepted } : field;
  });
  return report && fields && { ...report, fields };
}
