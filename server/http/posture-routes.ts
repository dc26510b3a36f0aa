import { z } from 'zod';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { allFindings } from '@/lib/analysis/posture/all-findings';
import { BadQuestion } from '@/lib/analysis/posture/network/parties';
import { canReach } from '@/lib/analysis/posture/network/reach';
import { postureSteps } from '@/lib/analysis/posture/posture';
import { postureView } from '@/lib/analysis/posture/posture-view';
import type { Focus } from '@/lib/analysis/posture/rule';
import type { JsonAnswers } from '@/lib/api/answers';
import { isListing } from '@/lib/views/completeness';
import { LONGEST_SEARCH } from '@/lib/views/object-filter';
import { unchecked } from '@/lib/views/unchecked';
import { afterSlices } from './after-slices';
import { HttpError } from './http-error';
import { onceRead } from './once-read';
import { baselineQuerySchema, namespacesQuerySchema } from './query';
import { route, type RouteContext } from './route';

const postureSchema = namespacesQuerySchema.extend({
  includeSystem: z.stringbool().default(false).describe("Adds the posture of Kubernetes' own components."),
});
const textSchema = z.string().trim().max(1000);
const endSchema = textSchema.describe('KIND/NAME, NAMESPACE/KIND/NAME, an id or an IP address.');

function withPosture<Answer>(
  context: RouteContext,
  focus: Focus,
  answer: (db: ClusterView) => Answer,
): Answer | Promise<Answer> {
  return afterSlices(context, postureSteps(context.db, focus), answer);
}

export const POSTURE_ROUTES = {
  findings: onceRead(
    route({
      summary: 'Every finding. A symptom has the id of its root cause',
      query: postureSchema.extend({
        posture: z.stringbool().default(true).describe('Whether to list posture findings.'),
        ...baselineQuerySchema.shape,
      }),
      answer(context, { namespace, includeSystem, posture }) {
        const answer = (db: ClusterView): JsonAnswers['findings'] => {
          const { failures } = unchecked(db, namespace, context.cluster.engine.source.info.type);
          const findings = allFindings(db, namespace, { includeSystem, posture });
          // While lists are on their way, `incomplete` says so, and what has not arrived is no failure yet.
          return failures.length > 0 && !isListing(db) ? { findings, unchecked: failures } : { findings };
        };
        return posture ? withPosture(context, { namespaces: namespace, includeSystem }, answer) : answer(context.db);
      },
    }),
  ),
  posture: onceRead(
    route({
      summary: 'Posture by rule, each with its controls, a total and the first 100 objects',
      query: postureSchema.extend({
        q: z.string().max(LONGEST_SEARCH).optional().describe('Words that must all be in a message or an id.'),
      }),
      answer: (context, { namespace, ...options }) =>
        withPosture(context, { namespaces: namespace, ...options }, (db) => postureView(db, namespace, options)),
    }),
  ),
  reach: onceRead(
    route({
      summary: 'Whether NetworkPolicies allow a connection',
      query: z.object({
        from: endSchema,
        to: endSchema,
        port: textSchema.optional().describe('A number or a name, with /udp or /sctp where needed.'),
      }),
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
    }),
  ),
};
