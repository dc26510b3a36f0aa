import { HttpError, known } from '@/lib/api/http-error';
import { objectQuerySchema } from '@/lib/api/input';
import { byId } from '@/lib/api/tenant-check';
import { Field } from '@/lib/k8s/field';
import { NODE } from '@/lib/k8s/kind-keys';
import { NODE_METRICS, POD_METRICS } from '@/lib/k8s/scope';
import { labelPairs } from '@/lib/k8s/selector';
import { errorMessage } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { podsOf, runsPods } from '@/lib/store/family';
import { NO_SAMPLE, nodeUsage, podUsage, type Usage } from '@/lib/views/usage';
import { statusOf } from '@/server/sources/cluster/connect/errors';
import { clientOf, pathStep } from '@/server/http/live-cluster';
import { serverOperation, type RouteContext } from '@/server/http/route';

const METRICS = '/apis/metrics.k8s.io/v1beta1';
const TIMEOUT_MS = 5000;
const NOTHING: Usage = { status: 'unmeasured' };
const FORBIDDEN: Usage = { status: 'unmeasured', reason: 'These credentials may not read the metrics API.' };

/** CPU and memory, asked of the metrics API now. Its absence is an ordinary answer, not an error. */
export const usageOperation = serverOperation({
  name: 'usage',
  summary: 'The CPU and memory that a pod, workload or Node uses, in cores and bytes',
  input: objectQuerySchema,
  tenantCheck: { queries: byId, liveOnly: true },
  answer: (context, { id }) => measure(context, known(id, context.db.topology.get(id))).catch(explain),
});

async function measure(context: RouteContext, subject: Summary): Promise<Usage> {
  const { db, cluster, scope, signal } = context;
  const client = clientOf(context);
  if (client === undefined) return NOTHING;
  // Always a list request, so that a 404 can only mean that there is no metrics API.
  const list = async (path: string, query: Record<string, string>): Promise<Field[]> => {
    const url = `${METRICS}/${path}?${new URLSearchParams(query).toString()}`;
    return new Field(await client.json(url, { signal, timeoutMs: TIMEOUT_MS, throttleRetries: 0 })).itemsAt('items');
  };
  if (subject.kindKey === NODE) {
    if (!scope.allows(NODE_METRICS, null)) return FORBIDDEN;
    const samples = await list('nodes', { fieldSelector: `metadata.name=${pathStep(subject.name)}` });
    const sample = samples.find((item) => item.get('metadata', 'name').string === subject.name);
    return sample ? nodeUsage(cluster.engine.read(scope), subject, sample) : NO_SAMPLE;
  }
  const pods = runsPods(db.topology, subject.id)
    ? podsOf(db.topology, subject).filter(({ facts }) => !facts.dormant)
    : [];
  if (pods.length === 0) return NOTHING;
  if (!scope.allows(POD_METRICS, subject.namespace)) return FORBIDDEN;
  const samples = await list(`namespaces/${pathStep(subject.namespace)}/pods`, { labelSelector: sharedLabels(pods) });
  return podUsage(cluster.engine.read(scope), pods, samples);
}

/** Not every workload has a selector, but its pods always have labels in common. */
function sharedLabels(pods: readonly Summary[]): string {
  return pods
    .map(({ labels }) => labelPairs(labels))
    .reduce((shared, pairs) => shared.filter((pair) => pairs.includes(pair)))
    .join();
}

function explain(error: unknown): Usage {
  if (error instanceof HttpError) throw error;
  if (statusOf(error) === 403) return FORBIDDEN;
  if (statusOf(error) === 404) return { status: 'unmeasured', reason: 'This cluster has no metrics API.' };
  return { status: 'unmeasured', reason: `The metrics API does not answer (${errorMessage(error)}).` };
}
