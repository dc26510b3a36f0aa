import type { KindKey } from '@/lib/k8s/identity';
import { EVENT, NAMESPACE, NODE, POD, SERVICE } from '@/lib/k8s/kind-keys';
import type { ResourceInfo } from '@/lib/k8s/source-event';
import { codeOf } from '@/server/platform/error-code';
import { statusOf } from '@/server/sources/cluster/connect/errors';

/** A listable kind, at the version in which it is read. The core group is empty. */
export type Resource = { key: KindKey; group: string; kind: string; watchable: boolean; info: ResourceInfo };

export function apiVersionOf({ group, info }: Resource): string {
  return group === '' ? info.version : `${group}/${info.version}`;
}

export function pathOf(resource: Resource, namespace: string | null): string {
  const within = namespace === null ? '' : `/namespaces/${encodeURIComponent(namespace)}`;
  return `/${resource.group === '' ? 'api' : 'apis'}/${apiVersionOf(resource)}${within}/${resource.info.plural}`;
}

/**
 * Whether a failed list shows that the resource is not really listable. Some resources of aggregated APIs are calls or
 * queries, with no stored objects. For a core kind the same error comes from a proxy, and hides real objects.
 */
export function isUnlistable(resource: Resource, error: unknown): boolean {
  if (rankOf(resource) !== RANK.other) return false;
  const status = statusOf(error);
  if (codeOf(error) === 'NO_OBJECTS' || status === 405 || status === 501) return true;
  // Such a query wants a name or a selector. A stored kind can be watched, and its 400 or 404 is a real failure.
  return !resource.watchable && (status === 400 || status === 404);
}

/** Lower ranks are listed first. */
export const RANK = { workloads: 0, core: 1, events: 2, other: 3 } as const;

const WORKLOADS = new Set([NAMESPACE, NODE, POD, SERVICE]);
const CORE_GROUPS = /^(|autoscaling|policy|(networking|discovery|storage|rbac\.authorization|apiextensions)\.k8s\.io)$/;

export function rankOf({ key, group }: Resource): number {
  if (group === 'apps' || group === 'batch' || WORKLOADS.has(key)) return RANK.workloads;
  if (key === EVENT) return RANK.events;
  return CORE_GROUPS.test(group) ? RANK.core : RANK.other;
}
