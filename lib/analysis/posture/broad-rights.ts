import { risksIn } from '@/lib/analysis/controllers/risks';
import { roster } from '@/lib/analysis/controllers/roster';
import type { Rule } from '@/lib/analysis/health/cluster-view';
import { permissionsOf } from '@/lib/analysis/rbac/permissions';
import { groupBy, unique } from '@/lib/k8s/collections';
import { nameWithKind } from '@/lib/k8s/identity';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';

const RBAC_KINDS = [ROLE, CLUSTER_ROLE, ROLE_BINDING, CLUSTER_ROLE_BINDING];

export const broadRights: Rule = {
  id: 'broad-rights',
  severity: 'info',
  level: 'posture',
  title: 'Controllers with wildcard or escalating rights',
  summary: 'Whoever takes over one of these controllers can widen its rights, or reach far beyond its job.',
  help: 'Compare what it may write with what it has been seen to write, on the Controllers page, and narrow its role.',
  find: (db, { includeSystem }) => {
    const profiles = roster(db, [])
      .map(({ profile }) => profile)
      .filter(({ process }) => includeSystem || process === undefined);
    return [...groupBy(profiles, ({ identity }) => identity)].flatMap(([identity, sharing]) => {
      const risks = identity === undefined ? [] : risksIn(permissionsOf(db, identity).permissions);
      if (identity === undefined || risks.length === 0) return [];
      const names = listed(sharing.map(({ name }) => name).sort());
      const may = listed(
        risks.map(({ risk }) => risk),
        7,
      );
      const message = `${names}, inferred to run as ${nameWithKind(identity)}, may ${may}`;
      return [{ object: identity, message, related: unique(risks.map(({ binding }) => binding)) }];
    });
  },
  caveats: ({ topology }) =>
    RBAC_KINDS.every((kind) => topology.covers(kind, null))
      ? []
      : ["Controllers' rights are not fully checked: not every role and binding can be seen."],
};
