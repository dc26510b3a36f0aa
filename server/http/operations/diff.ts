import * as z from 'zod';
import { unwatchedProblem } from '@/lib/analysis/diff/caveats';
import { Differ } from '@/lib/analysis/diff/diff';
import { isSameSide, momentOf, parseSide, withNamespaces, type Side } from '@/lib/analysis/diff/side';
import { snapshotOf, snapshotOfBaseline, type Snapshot } from '@/lib/analysis/diff/snapshot';
import type { DiffReport } from '@/lib/analysis/diff/types';
import { HttpError } from '@/lib/api/http-error';
import type { Tenant } from '@/lib/api/tenant-check';
import { whyIncomplete, whyNothingRead } from '@/lib/views/completeness';
import { requireInView } from '@/server/http/admission';
import { readPast } from '@/server/http/past';
import { serverOperation, type RouteContext } from '@/server/http/route';
import { Slice } from '@/server/platform/slices';
import { baselineFor } from './baselines';

const sideSchema = z.string().max(1000).default('');
const diffQuerySchema = z.object({
  left: sideSchema.describe('One or more of context=, namespace=, baseline= and at=, joined by commas.'),
  right: sideSchema.describe('As `left`. What a side leaves out comes from `cluster` and `namespace`.'),
  namespace: z.string().optional().describe('The namespace of a side that names none.'),
});
type DiffQuery = z.infer<typeof diffQuerySchema>;

function sidesOf(query: DiffQuery): [Side, Side] {
  const sideOf = (name: string, text: string): Side => {
    const side = parseSide(text);
    // A request must never choose a file on the server.
    const fault = typeof side === 'string' ? side : side.from && 'from= is only for the command, driftmap diff.';
    if (typeof side !== 'string' && fault === undefined) return side;
    throw new HttpError(400, 'bad-query', `The parameter "${name}" is not valid: ${fault ?? ''}`);
  };
  const usual = query.namespace && sideOf('namespace', `namespace=${query.namespace}`).namespace;
  return withNamespaces(sideOf('left', query.left), sideOf('right', query.right), usual);
}

/** Reads a side of this thread's cluster, within the viewer's scope there. */
async function read(context: RouteContext, side: Side): Promise<Snapshot> {
  const { cluster, scope, signal } = context;
  const { engine } = cluster;
  const { namespace } = side;
  const request = { source: engine.source.info.name, namespaces: namespace === undefined ? [] : [namespace] };
  await engine.settle(scope);
  const present = engine.read(scope);
  requireInView({ ...context, db: present }, namespace);

  const at = momentOf(side, engine.source.now());
  if (at !== undefined) {
    const { db, past } = await readPast(cluster, scope, at, namespace === undefined ? undefined : [namespace], signal);
    return snapshotOf(db, { ...request, at, problems: past.gap ? [unwatchedProblem(request.source, at)] : [] });
  }
  if (side.baseline !== undefined) {
    const baseline = await baselineFor(cluster, scope, new URLSearchParams({ baseline: side.baseline }));
    if (baseline) return snapshotOfBaseline(baseline, scope, request);
  }
  const problem = whyNothingRead(present);
  if (problem?.isPending ?? (problem === undefined && present.connection.status !== 'failed' && !engine.isReady)) {
    throw new HttpError(503, 'not-ready', `${request.source} is still being listed.`, 'Ask again shortly.');
  }
  if (problem) throw new HttpError(503, 'cluster-unavailable', problem.message, problem.fix);
  const problems = [
    ...(present.connection.status === 'failed' ? [`${request.source}: ${whyIncomplete(present) ?? ''}`] : []),
    ...present.unreadable.map(({ message }) => message),
  ];
  const snapshot = snapshotOf(present, { ...request, problems });
  if (namespace === undefined || snapshot.objects.length + snapshot.owned.length > 0) return snapshot;
  const message = `No object can be seen in a namespace called ${namespace} in ${request.source}.`;
  throw new HttpError(404, 'unknown-namespace', message);
}

async function compareSides(context: RouteContext, query: DiffQuery): Promise<DiffReport> {
  const { cluster, scope, signal, relayed } = context;
  const [left, right] = sidesOf(query);
  if (relayed === undefined && isSameSide({ ...left, context: undefined }, { ...right, context: undefined })) {
    throw new HttpError(400, 'bad-query', 'Both sides name the same thing. Give "left" or "right" another value.');
  }
  const differ = new Differ(
    relayed === undefined ? await read(context, left) : (JSON.parse(relayed) as Snapshot),
    await read(context, right),
    cluster.engine.readStates(scope).topology.graph,
  );
  const slice = new Slice('query');
  for (const key of differ.keys) {
    differ.compare(key);
    if (slice.isOver) await slice.next();
    signal.throwIfAborted();
  }
  return differ.report();
}

function tenantQueries({ name, neighbour }: Tenant, since: string): string[] {
  return [
    `left=at=${since}`,
    'left=baseline=start',
    `left=at=${since}&namespace=${name}`,
    `right=baseline=start&namespace=${name}`,
    `left=namespace=${name}&right=namespace=${neighbour}`,
    `left=namespace=${neighbour}&right=namespace=${name}`,
    'left=baseline=start&namespace=_',
  ];
}

export const diffOperation = serverOperation({
  name: 'diff',
  summary: 'What differs between two namespaces, clusters, baselines or moments',
  input: diffQuerySchema,
  history: 'none',
  tenantCheck: { queries: tenantQueries },
  answer: compareSides,
});

/** Has no route. The main thread calls it on the left side's cluster, and passes the answer to the right side's. */
export const leftSideOperation = serverOperation({
  ...diffOperation,
  name: 'diff-left-side',
  input: diffQuerySchema,
  answer: (context, query) => read(context, sidesOf(query)[0]),
});
