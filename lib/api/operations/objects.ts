import * as z from 'zod';
import { controllers } from '@/lib/analysis/controllers/controllers';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { known } from '@/lib/api/http-error';
import { baselineQuerySchema, namespacesQuerySchema, objectQuerySchema } from '@/lib/api/input';
import { operation } from '@/lib/api/operation';
import { alsoWithBaseline, byId, byNamespace } from '@/lib/api/tenant-check';
import type { ObjectId } from '@/lib/k8s/identity';
import { explanation } from '@/lib/views/explanation';
import { impact, impactSteps } from '@/lib/views/impact/impact';
import { logChoices } from '@/lib/views/logs/choices';
import { objectDetail } from '@/lib/views/object-detail';
import { LONGEST_SEARCH } from '@/lib/views/object-filter';
import { releases } from '@/lib/views/releases/releases';
import { search } from '@/lib/views/search';
import { namespaceNames } from '@/lib/views/tallies';

export const OBJECT_OPERATIONS = [
  operation({
    name: 'object',
    summary: 'One object, redacted, with its relations, findings, drift and Events',
    input: objectQuerySchema.extend(baselineQuerySchema.shape),
    needsObjects: true,
    tenantCheck: { queries: (tenant) => byId(tenant).flatMap(alsoWithBaseline) },
    answer: ({ db }, { id }) => known(id, objectDetail(db, id)),
  }),
  operation({
    name: 'explain',
    summary: "One object's state, its cause, the suspected changes, its drift and its release",
    input: objectQuerySchema,
    needsObjects: true,
    tenantCheck: { queries: byId },
    answer: ({ db }, { id }) => explanation(db, known(id, (db.topology.get(id) ?? db.implied(id)) && id)),
  }),
  operation({
    name: 'impact',
    summary: 'What a change to an object, or its deletion, would affect',
    input: objectQuerySchema,
    needsObjects: true,
    tenantCheck: { queries: byId },
    answer(context, { id }) {
      const subjectIn = (db: ClusterView): ObjectId => known(id, (db.topology.get(id) ?? db.implied(id)) && id);
      const steps = impactSteps(context.db, subjectIn(context.db));
      return context.inSlices(steps, (db) => impact(db, subjectIn(db), context.source.type));
    },
  }),
  operation({
    name: 'controllers',
    summary: 'Each controller, with its writes, liveness and reach',
    input: namespacesQuerySchema,
    needsObjects: true,
    tenantCheck: { queries: byNamespace },
    answer: ({ db }, { namespace }) => ({ controllers: controllers(db, namespace) }),
  }),
  operation({
    name: 'releases',
    summary: 'Each release with its source, revision, state and members, and the workloads that none deploys',
    input: namespacesQuerySchema,
    // An Argo CD Application lives in a different namespace from its members, so all namespaces are loaded.
    history: () => undefined,
    needsObjects: true,
    tenantCheck: { queries: byNamespace },
    answer: ({ db }, { namespace }) => releases(db, namespace),
  }),
  operation({
    name: 'containers',
    summary: 'The pods of a workload, and the containers of one',
    input: objectQuerySchema.extend({ pod: z.string().optional().describe('The default is the worst off.') }),
    needsObjects: true,
    tenantCheck: { queries: byId },
    answer: ({ db }, { id, pod }) => logChoices(db, known(id, db.topology.get(id)), pod),
  }),
  operation({
    name: 'search',
    summary: 'The best matches for a search',
    input: z.object({ q: z.string().max(LONGEST_SEARCH) }),
    needsObjects: true,
    tenantCheck: { queries: ({ name }) => [name, 'web', 'node', 'cm'].map((text) => `q=${text}`) },
    answer: ({ db }, { q }) => search(db, q),
  }),
  operation({
    name: 'namespaces',
    summary: 'The names of the namespaces',
    input: z.object({}),
    history: () => [],
    needsObjects: true,
    tenantCheck: { queries: () => [''] },
    answer: ({ db }) => ({ namespaces: namespaceNames(db).sort() }),
  }),
];
