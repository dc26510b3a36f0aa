import { inOrder } from '@/lib/api/input';
import { byNamespace, tenantIds, type Tenant } from '@/lib/api/tenant-check';
import { changesQuerySchema, compareQuerySchema, timelineQuerySchema } from '@/lib/views/timeline/query';
import { usedBy } from '@/lib/views/timeline/uses';
import { compare } from '@/server/history/compare';
import { changes, timeline, type Viewing } from '@/server/history/timeline';
import { historyOf } from '@/server/http/past';
import { serverOperation, type RouteContext } from '@/server/http/route';

export function viewing({ cluster, scope, signal }: RouteContext): Viewing {
  return {
    history: historyOf(cluster),
    scope,
    signal,
    categoryOf: (kind) => cluster.engine.readStates(scope).category(kind),
    usedBy: (id) => usedBy(cluster.engine.readStates(scope), id),
  };
}

function filters(tenant: Tenant): string[] {
  return [...byNamespace(tenant), ...tenantIds(tenant).map((id) => `object=${id}`), 'category=workloads'];
}

export const TIMELINE_OPERATIONS = [
  serverOperation({
    name: 'timeline',
    summary: 'The window of history, its gaps, activity in buckets, and managers',
    input: timelineQuerySchema,
    history: 'none',
    tenantCheck: { queries: filters },
    answer: (context, query) => timeline(viewing(context), inOrder(query)),
  }),
  serverOperation({
    name: 'changes',
    summary: 'Changes with their fields, and Events, newest first',
    input: changesQuerySchema,
    history: 'none',
    tenantCheck: {
      queries: (tenant) =>
        filters(tenant).flatMap((query) => [`${query}&limit=500`, `${query}&limit=500&reactions=folded&uses=true`]),
    },
    answer: (context, query) => changes(viewing(context), inOrder(query)),
  }),
  serverOperation({
    name: 'compare',
    summary: 'The objects added, removed, changed and recreated between two moments',
    input: compareQuerySchema,
    history: 'none',
    tenantCheck: {
      queries: (tenant, since) =>
        filters(tenant)
          .slice(0, 4)
          .map((query) => `${query}&from=${since}&limit=500`),
    },
    answer: (context, query) => compare(viewing(context), query),
  }),
];
