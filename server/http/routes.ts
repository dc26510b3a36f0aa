import { z } from 'zod';
import { controllers } from '@/lib/analysis/controllers/controllers';
import type { RouteName } from '@/lib/api/backend';
import { impact } from '@/lib/views/impact/impact';
import { logChoices } from '@/lib/views/logs/choices';
import { objectDetail } from '@/lib/views/object-detail';
import { LONGEST_SEARCH } from '@/lib/views/object-filter';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { search } from '@/lib/views/search';
import { namespaceNames } from '@/lib/views/tallies';
import { ACCESS_ROUTES } from './access-routes';
import { requireInView } from './admission';
import { BASELINE_ROUTES } from './baseline-routes';
import { graphResponse } from './graph-route';
import { known } from './http-error';
import { logsRoute } from './logs-route';
import { onceRead } from './once-read';
import { POSTURE_ROUTES } from './posture-routes';
import { baselineQuerySchema, namespacesQuerySchema, objectQuerySchema } from './query';
import { recordingRoute } from './recording-route';
import { reportRoute } from './report-route';
import { route, type AnswerOf, type Route } from './route';
import { screenStream } from './screen-stream';
import { TIMELINE_ROUTES } from './timeline-routes';
import { usageRoute } from './usage-route';

/** Every route that reads a cluster. */
export const ROUTES: { [Name in Exclude<RouteName, 'clusters'>]: Route<AnswerOf<Name>> } = {
  graph: onceRead(
    route({
      summary: 'Every object and edge, unfolded, with direct neighbours outside the namespaces',
      query: namespacesQuerySchema,
      answer: (context, { namespace }) => graphResponse(context, namespace),
    }),
  ),
  ...POSTURE_ROUTES,
  object: onceRead(
    route({
      summary: 'One object, redacted, with its relations, findings, drift and Events',
      query: objectQuerySchema.extend(baselineQuerySchema.shape),
      answer: ({ db }, { id }) => known(id, objectDetail(db, id)),
    }),
  ),
  impact: onceRead(
    route({
      summary: 'What a change to an object, or its deletion, would affect',
      query: objectQuerySchema,
      answer: ({ db, cluster }, { id }) => impact(db, known(id, db.topology.get(id)), cluster.engine.source.info.type),
    }),
  ),
  controllers: onceRead(
    route({
      summary: 'Each controller, with its writes, liveness and reach',
      query: namespacesQuerySchema,
      answer: ({ db }, { namespace }) => ({ controllers: controllers(db, namespace) }),
    }),
  ),
  usage: usageRoute,
  containers: onceRead(
    route({
      summary: 'The pods of a workload, and the containers of one',
      query: objectQuerySchema.extend({ pod: z.string().optional().describe('The default is the worst off.') }),
      answer: ({ db }, { id, pod }) => logChoices(db, known(id, db.topology.get(id)), pod),
    }),
  ),
  logs: logsRoute,
  search: onceRead(
    route({
      summary: 'The best matches for a search',
      query: z.object({ q: z.string().max(LONGEST_SEARCH) }),
      answer: ({ db }, { q }) => search(db, q),
    }),
  ),
  namespaces: onceRead(
    route({
      summary: 'The names of the namespaces',
      query: z.object({}),
      answer: ({ db }) => ({ namespaces: namespaceNames(db) }),
    }),
  ),
  stream: route({
    summary: 'What a page shows, live: a snapshot, then deltas and coverage',
    query: screenQuerySchema,
    answer(context, query) {
      const { cluster, scope, db, past, baseline, signal } = context;
      requireInView(context, query.namespace);
      return screenStream(
        (viewer) => cluster.views.subscribe(scope, query, viewer, past && { db, past }, baseline),
        signal,
      );
    },
  }),
  recording: recordingRoute,
  report: onceRead(reportRoute),
  ...ACCESS_ROUTES,
  ...TIMELINE_ROUTES,
  ...BASELINE_ROUTES,
};
