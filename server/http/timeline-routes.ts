import { changesQuerySchema, compareQuerySchema, timelineQuerySchema } from '@/lib/views/timeline/query';
import { compare } from '@/server/history/compare';
import { changes, timeline, type Viewing } from '@/server/history/timeline';
import { historyOf } from './past';
import { inOrder } from './query';
import { route, type RouteContext } from './route';

function viewing({ cluster, scope, db, signal }: RouteContext): Viewing {
  return { history: historyOf(cluster), scope, signal, categoryOf: (kind) => db.category(kind) };
}

export const TIMELINE_ROUTES = {
  timeline: route({
    summary: 'The window of history, its gaps, activity in buckets, and managers',
    query: timelineQuerySchema,
    answer: (context, query) => timeline(viewing(context), inOrder(query)),
  }),
  changes: route({
    summary: 'Changes with their fields, and Events, newest first',
    query: changesQuerySchema,
    answer: (context, query) => changes(viewing(context), inOrder(query)),
  }),
  compare: route({
    summary: 'The objects added, removed, changed and recreated between two moments',
    query: compareQuerySchema,
    answer: (context, query) => compare(viewing(context), query),
  }),
};
