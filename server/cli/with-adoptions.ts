import { adoptionSteps, type Adoption } from '@/lib/analysis/drift/adoption';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import type { Finding } from '@/lib/k8s/wire';
import { adopt } from '@/server/sources/desired/adopt/adopt';
import type { Redactor } from '@/server/sources/redaction/redactor';

/** Adds to each drift from a file the patch for its object, or the reason why the patch omits that field. */
export async function withAdoptions(
  db: ClusterView,
  findings: readonly Finding[],
  redactor: Redactor,
): Promise<Finding[]> {
  const objects = unique(findings.flatMap(({ rule, object }) => (rule === 'drift' ? object : [])));
  const added = new Map<string, Pick<Finding, 'adopt' | 'adoptNote'>>();
  for (const [id, steps = []] of objects.map((each) => [each, adoptionSteps(db, each)] as const)) {
    const adoption = await adopt(id, steps, { redactor });
    for (const { finding, note } of adoption.fields)
      added.set(finding, note === undefined ? offered(adoption) : { adoptNote: note });
  }
  return findings.map((finding) => ({ ...finding, ...added.get(finding.id) }));
}

function offered({ patch, command }: Adoption): Pick<Finding, 'adopt' | 'adoptNote'> {
  return { adopt: patch, adoptNote: command?.includes('--') ? `Apply it with ${command}.` : undefined };
}
