import * as z from 'zod';
import { adoptionSteps } from '@/lib/analysis/drift/adoption';
import { acceptanceFor } from '@/lib/analysis/incidents/findings';
import { objectQuerySchema } from '@/lib/api/input';
import { byId } from '@/lib/api/tenant-check';
import { EVERYTHING } from '@/lib/k8s/scope';
import { serverOperation } from '@/server/http/route';
import { adopt } from '@/server/sources/desired/adopt/adopt';

export const adoptOperation = serverOperation({
  name: 'adopt',
  summary: "A patch for git apply that puts an object's drifted values into the --desired files",
  input: objectQuerySchema.extend({
    accepted: z
      .stringbool()
      .optional()
      .describe('Only the fields whose drift is accepted, or is not. The default is all.'),
  }),
  history: 'none',
  needsObjects: true,
  tenantCheck: { queries: byId },
  answer({ db, cluster, scope }, { id, accepted }) {
    const steps = (adoptionSteps(db, id) ?? []).filter(
      ({ finding }) => accepted === undefined || accepted === Boolean(acceptanceFor(db, finding)),
    );
    return adopt(id, steps, { redactor: cluster.engine.redactor, isLimited: scope !== EVERYTHING });
  },
});
