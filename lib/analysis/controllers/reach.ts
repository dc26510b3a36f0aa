import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { permissionsOf, type Permission, type Permissions } from '@/lib/analysis/rbac/permissions';
import { groupBy, unique } from '@/lib/k8s/collections';
import { apiGroupOf, parseId, splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { EVENT, LEASE, POD } from '@/lib/k8s/kind-keys';
import { compareText, listed, pluralOf } from '@/lib/k8s/text';
import { resourceNameOf } from '@/lib/store/kind-names';
import { KUBELET, SCHEDULER } from './built-in';
import { isWriting, risksIn } from './risks';
import type { Activity } from './roster';
import type { ControllerReach, Right } from './types';

/** Every user may create self-reviews, and they store nothing. */
const REVIEWS = /^selfsubject/;

type Written = { kind: KindKey; group: string; resource: string };

/** The controller's RBAC write rights, each with the kinds that it has been seen to write. */
export function reachOf(db: ClusterView, activity: Activity): ControllerReach | undefined {
  const { identity, name } = activity.profile;
  if (identity === undefined) return undefined;
  const held = permissionsOf(db, identity);
  const written = writtenBy(db, activity);
  const single = held.permissions.flatMap((permission) =>
    permission.rule.verbs.some(isWriting)
      ? permission.rule.apiGroups.flatMap((group) =>
          permission.rule.resources.flatMap((resource) =>
            REVIEWS.test(resource) ? [] : { group, resource, permission },
          ),
        )
      : [],
  );
  const keyOf = ({ group, resource, permission }: (typeof single)[0]): string =>
    [group, resource, permission.namespace === null, ...permission.rule.resourceNames].join();
  const rights = [...groupBy(single, keyOf).values()].map((same) => {
    const [{ group, resource }] = same;
    const seen = written.filter((each) => [each.group, '*'].includes(group) && covers(resource, each.resource));
    const permissions = same.map(({ permission }) => permission);
    return rightOf(group, resource, permissions, unique(seen.map(({ kind }) => kind)).sort());
  });
  rights.sort((a, b) => Number(b.seen.length > 0) - Number(a.seen.length > 0) || compareText(a.resource, b.resource));
  return { rights, risks: risksIn(held.permissions), caveat: caveatOf(name, held) };
}

function covers(pattern: string, resource: string): boolean {
  return pattern === '*' || pattern === resource || pattern === resource.replace(/^[^/]+\//, '*/');
}

function rightOf(group: string, resource: string, permissions: readonly Permission[], seen: KindKey[]): Right {
  const verbs = unique(permissions.flatMap(({ rule }) => rule.verbs.filter(isWriting))).sort();
  const namespaces = unique(permissions.flatMap(({ namespace }) => namespace ?? [])).sort();
  const names = permissions[0]?.rule.resourceNames ?? [];
  return {
    resource: group === '' ? resource : resource.replace(/\/|$/, (slash) => `.${group}${slash}`),
    verbs: verbs.includes('*') ? ['*'] : verbs,
    namespaces: namespaces.length === 0 ? null : namespaces,
    names: names.length === 0 ? undefined : [...names],
    bindings: unique(permissions.map(({ binding }) => binding)),
    seen,
  };
}

function writtenBy({ topology }: ClusterView, { profile, cohorts, foundBy }: Activity): Written[] {
  const as = (kind: KindKey, subresource = ''): Written => ({
    kind,
    group: apiGroupOf(kind),
    resource: resourceNameOf(topology, kind) + subresource,
  });
  const objects = cohorts.flatMap(({ cohort: { pattern }, shares }) =>
    shares.flatMap(({ part, manager }) =>
      manager === undefined ? [] : as(pattern.kind, part === 'status' || part === 'scale' ? `/${part}` : ''),
    ),
  );
  return [
    ...objects,
    ...(profile.leases.length > 0 ? [as(LEASE)] : []),
    ...(foundBy.has('events') ? [as(EVENT), { ...as(EVENT), group: 'events.k8s.io' }] : []),
    ...(foundBy.has('events') && profile.name === SCHEDULER ? [as(POD, '/binding')] : []),
  ];
}

function caveatOf(name: string, { bypassesRbac, unseen }: Permissions): string | undefined {
  if (bypassesRbac) return 'It is in system:masters, which may do anything without asking RBAC.';
  if (name === KUBELET) return 'Kubelets get their rights from the Node authorizer, each for its own Node and pods.';
  const lacking = [
    ...unseen.kinds.map((kind) => pluralOf(splitKindKey(kind).kind)),
    ...unseen.roles.map((id) => `the role ${parseId(id).name}`),
  ];
  return lacking.length === 0
    ? undefined
    : `It may have rights that are not shown: ${listed(lacking)} cannot all be seen.`;
}
