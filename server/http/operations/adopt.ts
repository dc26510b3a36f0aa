import { adoptionSteps } from '@/lib/analysis/drift/adoption';
import { objectQuerySchema } from '@/lib/api/input';
import { byId } from '@/lib/api/tenant-check';
import { EVERYTHING } from '@/lib/k8s/scope';
import { serverOperation } from '@/server/http/route';
import { adopt } from '@/server/sources/desired/adopt/adopt';

export const adoptOperation = serverOperation({
  name: 'adopt',
  summary: "A patch for git apply that puts an object's drifted values into the --desired files",
  input: objectQuerySchema,
  history: 'none',
  needsObjects: true,
  tenantCheck: { queries: byId },
  answer: ({ db, cluster, scope }, { id }) =>
    adopt(id, adoptionSteps(db, id) ?? [], { redactor: cluster.engine.redactor, isLimited: scope !== EVERYTHING }),
});
