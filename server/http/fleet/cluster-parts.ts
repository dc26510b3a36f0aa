// What the main thread asks of each cluster in order to answer for the fleet. These operations have no route.
import * as z from 'zod';
import { known } from '@/lib/api/http-error';
import { objectQuerySchema } from '@/lib/api/input';
import type { ObjectId } from '@/lib/k8s/identity';
import { whyIncomplete, whyNothingRead } from '@/lib/views/completeness';
import type { ClusterReport } from '@/lib/views/fleet/fleet';
import { destinationOf, findMembers } from '@/lib/views/fleet/remote-members';
import { clusterSummary } from '@/lib/views/fleet/summary';
import { MATRIX_ROWS, versionsIn, type Versions } from '@/lib/views/fleet/versions';
import { sourceStatus } from '@/lib/views/source-status';
import { requireInView } from '@/server/http/admission';
import { serverOperation } from '@/server/http/route';

export type FleetPart = ClusterReport & { versions?: Versions };

export const fleetPartSchema = z.object({
  namespace: z.string().optional().describe('Only this namespace, in each cluster.'),
  by: z.enum(MATRIX_ROWS).default('workloads').describe("The matrix's rows."),
});

const CHECKED_THROUGH_THE_FLEET = { queries: () => [] };

export const fleetPartOperation = serverOperation({
  name: 'fleet-part',
  summary: "A cluster's row and column on the fleet page",
  input: fleetPartSchema,
  history: 'none',
  tenantCheck: CHECKED_THROUGH_THE_FLEET,
  async answer(context, { namespace, by }): Promise<FleetPart> {
    const { db, source, cluster } = context;
    requireInView(context, namespace);
    const { light, problem } = sourceStatus(db, source);
    const unread = whyNothingRead(db);
    const cause = problem ?? unread;
    const failures = cluster.notifier.problems.map(({ message }) => message);
    const part: FleetPart = {
      status: light,
      message: cause ? [cause.message, cause.fix].filter(Boolean).join(' ') : whyIncomplete(db),
      ...(failures.length > 0 && { alertFailures: failures }),
      ...(unread === undefined && { summary: clusterSummary(db, namespace), versions: versionsIn(db, by, namespace) }),
    };
    return { ...part, version: await cluster.version.get(db.connection.status === 'connected') };
  },
});

export const destinationOperation = serverOperation({
  name: 'destination',
  summary: 'The other cluster that an Application deploys to, and the members that it lists',
  input: objectQuerySchema,
  history: 'none',
  needsObjects: true,
  tenantCheck: CHECKED_THROUGH_THE_FLEET,
  answer: ({ db }, { id }) => destinationOf(db, known(id, (db.topology.get(id) ?? db.implied(id)) && id)),
});

export const findMembersOperation = serverOperation({
  name: 'find-members',
  summary: "The state of the members of another cluster's Application",
  input: objectQuerySchema,
  history: 'none',
  needsObjects: true,
  tenantCheck: CHECKED_THROUGH_THE_FLEET,
  answer: ({ db, relayed = '[]' }, { id }) => findMembers(db, id, JSON.parse(relayed) as ObjectId[]),
});

export const FLEET_PARTS = [fleetPartOperation, destinationOperation, findMembersOperation];
