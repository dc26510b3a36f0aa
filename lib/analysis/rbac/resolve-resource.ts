import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { CLUSTER_ROLE, CRD, ROLE } from '@/lib/k8s/kind-keys';
import type { Rule } from '@/lib/k8s/rbac-rule';
import type { Problem } from '@/lib/k8s/source-event';
import { compareText, listed } from '@/lib/k8s/text';
import { KNOWN_KINDS } from '@/lib/kinds/catalog';
import { resourceLabel } from '@/lib/kinds/security/resource-rules';
import { query } from '@/lib/query/query';
import { kindAliases } from '@/lib/store/kind-names';
import { apiResourceOf, type ApiResource } from './api-resource';

export type Resolved = ApiResource & { warning?: string };

/** RBAC covers these resources, but Driftmap never lists them, so no data source mentions them. */
const UNLISTED: readonly ApiResource[] = [
  ...unlisted('', true, 'bindings'),
  ...unlisted('', false, 'users', 'groups', 'componentstatuses'),
  ...unlisted('authentication.k8s.io', false, 'tokenreviews', 'selfsubjectreviews', 'uids', 'userextras'),
  ...unlisted('authorization.k8s.io', true, 'localsubjectaccessreviews'),
  ...unlisted('authorization.k8s.io', false, 'subjectaccessreviews', 'selfsubjectaccessreviews'),
  ...unlisted('authorization.k8s.io', false, 'selfsubjectrulesreviews'),
  ...unlisted('certificates.k8s.io', false, 'signers'),
  ...unlisted('events.k8s.io', true, 'events'),
  ...unlisted('metrics.k8s.io', true, 'pods'),
  ...unlisted('metrics.k8s.io', false, 'nodes'),
];

function unlisted(group: string, namespaced: boolean, ...resources: string[]): ApiResource[] {
  return resources.map((resource) => ({ group, resource, namespaced }));
}

export const everyRule = query(({ topology }: ClusterView): Rule[] => {
  return [CLUSTER_ROLE, ROLE].flatMap((kind) => topology.list(kind, null)).flatMap(({ facts }) => facts.rules ?? []);
});

/** Resolves `deploy`, `Deployment` or `deployments.v1.apps` as kubectl would, with or without discovery. */
export function resolveResource(db: ClusterView, text: string): Resolved | Problem {
  const [word = '', ...rest] = text.toLowerCase().split('.');
  const hasVersion = /^v\d+((alpha|beta)\d+)?$/.test(rest[0] ?? '');
  const typedGroup = rest.length === 0 ? undefined : rest.slice(Number(hasVersion)).join('.');
  const group = typedGroup === 'core' ? '' : typedGroup;
  if (word === '*') return { group: group ?? '*', resource: '*', namespaced: true };
  const guarded = UNLISTED.find(
    (each) => [word, `${word}s`].includes(each.resource) && (group ?? each.group) === each.group,
  );
  // The core group wins, so that `users` does not resolve to RabbitMQ's User kind.
  if (guarded?.group === '') return guarded;
  return (
    amongKinds(db, group === undefined ? word : `${word}.${group || 'core'}`) ?? guarded ?? asTyped(db, word, group)
  );
}

function amongKinds(db: ClusterView, alias: string): Resolved | undefined {
  const { topology } = db;
  const inSource = new Set([
    ...topology.coverage().flatMap(({ kind, resource }) => (resource ? [kind] : [])),
    ...[...db.counts.values()].flatMap((kinds) => [...kinds.keys()]),
    ...topology.list(CRD, null).flatMap(({ facts }) => facts.defines?.kind ?? []),
  ]);
  // As in kubectl, Kubernetes' own groups come first.
  const rank = (kind: KindKey): number => {
    const { group } = splitKindKey(kind);
    if (group === 'core') return 0;
    if (!group.includes('.')) return 1;
    return (inSource.has(kind) ? 2 : 4) + Number(!group.endsWith('.k8s.io'));
  };
  const [first, ...others] = unique([...inSource, ...KNOWN_KINDS.flatMap(({ key, implied }) => (implied ? [] : key))])
    .filter((kind) => kindAliases(db, kind).has(alias))
    .sort((a, b) => rank(a) - rank(b) || compareText(a, b));
  if (first === undefined) return undefined;

  const chosen = apiResourceOf(db, first);
  const label = ({ group, resource }: ApiResource): string => resourceLabel(group, resource);
  const rivals = others.filter((kind) => inSource.has(kind)).map((kind) => label(apiResourceOf(db, kind)));
  if (rivals.length > 0)
    return { ...chosen, warning: `"${alias}" is taken as ${label(chosen)}. There is also ${listed(rivals)}.` };
  if (!chosen.inferred) return chosen;
  return { ...chosen, warning: `Without its CRD, the resource's name is inferred to be ${label(chosen)}.` };
}

/** RBAC only compares strings, so it can answer for a resource that nothing serves, if the group is known. */
function asTyped(db: ClusterView, resource: string, group: string | undefined): Resolved | Problem {
  const naming = everyRule(db).filter((rule) => rule.resources.some((each) => each.split('/')[0] === resource));
  const groups = group === undefined ? unique(naming.flatMap((rule) => rule.apiGroups)).sort() : [group];
  const [only, ...others] = groups.length > 1 ? groups.filter((each) => each !== '*') : groups;
  if (only === undefined) {
    return {
      message: `This source has no resource called "${resource}", and no role names one.`,
      fix: `Check the spelling. To ask all the same, give its plural and its group: ${resource}.example.com`,
    };
  }
  if (others.length > 0) {
    const choices = [only, ...others].map((each) => `${resource}.${each || 'core'}`);
    return { message: `Roles name "${resource}" in several groups.`, fix: `Choose one: ${choices.join(', ')}` };
  }
  const warning = `This source has no kind for ${resourceLabel(only, resource)}, so rules are matched against that name as it stands.`;
  return { group: only, resource, namespaced: true, warning };
}
