import { actorOf } from '@/lib/analysis/controllers/attribution';
import type { Rivalry } from '@/lib/analysis/controllers/index/rivals';
import { controlOf } from '@/lib/analysis/controllers/index/visible-control';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { gitOpsClaims, gitOpsName } from '@/lib/analysis/releases/gitops';
import { nameWithKind, objectId } from '@/lib/k8s/identity';
import { isGitOps } from '@/lib/k8s/managers';
import { listed } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { ownerNamespace } from './owners';

type Contest = Pick<Finding, 'severity' | 'message' | 'field' | 'managers' | 'related'>;

/** The objects that two controllers claim. If the two are seen to undo each other, a `fight` is reported instead. */
export function contestedFindings(db: ClusterView): Finding[] {
  return controlOf(db.topology)
    .contested()
    .flatMap(({ summary, rivalry }) => {
      const { id } = summary;
      if (summary.health.state === 'terminating' || db.findingsOf(id).some(({ rule }) => rule === 'fight')) return [];
      const contest = rivalry ? overField(db, summary, rivalry) : betweenOwners(db, summary);
      return contest ? [{ id: `contested ${id}`, rule: 'contested', object: id, ...contest }] : [];
    });
}

function betweenOwners({ topology }: ClusterView, summary: Summary): Contest {
  const { id, owners } = summary;
  const related = owners.flatMap(({ kind, name, controller }) =>
    controller ? objectId(kind, ownerNamespace(topology, summary, kind), name) : [],
  );
  const message = `${nameWithKind(id)} names both ${listed(related.map(nameWithKind))} as its controller`;
  return { severity: 'warning', message, field: 'metadata.ownerReferences', related };
}

function overField({ topology }: ClusterView, summary: Summary, { managers, field }: Rivalry): Contest | undefined {
  const { id, kindKey } = summary;
  const actors = managers.map((manager) => actorOf({ manager, part: 'spec' }, kindKey, undefined));
  // Built-in controllers share fields by design, and one operator may write under several names.
  if (actors.some(({ isBuiltIn }) => isBuiltIn) || actors[0]?.name === actors[1]?.name) return undefined;
  const areGitOps = actors.every(({ name }) => isGitOps(name));
  const claims = areGitOps ? gitOpsClaims(id, topology).filter(({ owner }) => owner !== undefined) : [];
  if (claims.length > 1) {
    const names = listed(claims.map(gitOpsName));
    const message = `${names} both apply ${nameWithKind(id)}, and each will undo the other's changes`;
    return { severity: 'warning', message, field, managers, related: claims.flatMap(({ owner }) => owner ?? []) };
  }
  const message = `${listed(managers)} both own ${field} of ${nameWithKind(id)}. They agree on its value for now`;
  return { severity: 'info', message, field, managers };
}
