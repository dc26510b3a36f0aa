import * as z from 'zod';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { allFindings } from '@/lib/analysis/posture/all-findings';
import { BadQuestion } from '@/lib/analysis/posture/network/parties';
import { canReach } from '@/lib/analysis/posture/network/reach';
import { postureSteps } from '@/lib/analysis/posture/posture';
import { postureView } from '@/lib/analysis/posture/posture-view';
import type { JsonAnswers } from '@/lib/api/answers';
import { HttpError } from '@/lib/api/http-error';
import { baselineQuerySchema, namespacesQuerySchema } from '@/lib/api/input';
import { operation } from '@/lib/api/operation';
import { alsoWithBaseline, byNamespace } from '@/lib/api/tenant-check';
import { isListing } from '@/lib/views/completeness';
import { LONGEST_SEARCH } from '@/lib/views/object-filter';
import { unchecked } from '@/lib/views/unchecked';

const postureSchema = namespacesQuerySchema.extend({
  includeSystem: z.stringbool().default(false).describe("Adds the posture of Kubernetes' own components."),
});
const textSchema = z.string().trim().max(1000);
const endSchema = textSchema.describe('KIND/NAME, NAMESPACE/KIND/NAME, an id or an IP address.');

export const reachOperation = operation({
  name: 'reach',
  summary: 'Whether NetworkPolicies allow a connection',
  input: z.object({
    from: endSchema,
    to: endSchema,
    port: textSchema.optional().describe('A number or a name, with /udp or /sctp where needed.'),
  }),
  needsObjects: true,
  tenantCheck: {
    queries: ({ name, ip, neighbour }) =>
      [`${name}/svc/${name}-web`, `deploy/${name}-web`, ip].flatMap((end) => [
        `from=deploy/${neighbour}-web&to=${end}&port=80`,
        `from=deploy/${name}-sick&to=${end}&port=80`,
      ]),
  },
  answer({ db }, question) {
    try {
      return canReach(db, question);
    } catch (error) {
      if (!(error instanceof BadQuestion)) throw error;
      throw error.isUnknownObject
        ? new HttpError(404, 'unknown-object', error.message)
        : new HttpError(400, 'bad-query', error.message);
    }
  },
});

export const POSTURE_OPERATIONS = [
  operation({
    name: 'findings',
    summary: 'Every finding. A symptom has the id of its root cause',
    input: postureSchema.extend({
      posture: z.stringbool().default(true).describe('Whether to list posture findings.'),
      ...baselineQuerySchema.shape,
    }),
    needsObjects: true,
    tenantCheck: { queries: (tenant) => byNamespace(tenant).flatMap(alsoWithBaseline) },
    answer(context, { namespace, includeSystem, posture }) {
      const answer = (db: ClusterView): JsonAnswers['findings'] => {
        const { failures } = unchecked(db, namespace, context.source.type);
        const findings = allFindings(db, namespace, { includeSystem, posture });
        // During the first list `incomplete` is set, and a kind that has not arrived is not yet a failure.
        return failures.length > 0 && !isListing(db) ? { findings, unchecked: failures } : { findings };
      };
      if (!posture) return answer(context.db);
      return context.inSlices(postureSteps(context.db, { namespaces: namespace, includeSystem }), answer);
    },
  }),
  operation({
    name: 'posture',
    summary: 'Posture by rule, each with its controls, a total and the first 100 objects',
    input: postureSchema.extend({
      q: z.string().max(LONGEST_SEARCH).optional().describe('Words that must all be in a message or an id.'),
    }),
    needsObjects: true,
    tenantCheck: { queries: (tenant) => byNamespace(tenant).map((place) => `${place}&includeSystem=true`) },
    answer: (context, { namespace, ...options }) =>
      context.inSlices(postureSteps(context.db, { namespaces: namespace, ...options }), (db) =>
        postureView(db, namespace, options),
      ),
  }),
  reachOperation,
];
