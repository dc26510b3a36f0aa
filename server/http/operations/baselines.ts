import * as z from 'zod';
import type { Baseline, BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import { baselineNameSchema } from '@/lib/analysis/drift/baselines/name';
import type { JsonAnswers } from '@/lib/api/answers';
import { HttpError } from '@/lib/api/http-error';
import { baselineQuerySchema, parseQuery } from '@/lib/api/input';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { OpenCluster } from '@/server/engine/open-cluster';
import type { Baselines } from '@/server/history/baselines';
import { baselineWithin } from '@/server/history/viewer-baseline';
import { serverOperation, type RouteContext } from '@/server/http/route';

const saveSchema = z.strictObject({ name: baselineNameSchema, replace: z.boolean().default(false) });

function baselinesOf({ history, engine }: OpenCluster): Baselines {
  if (history?.baselines) return history.baselines;
  if (history) throw new HttpError(503, 'not-ready', 'Baselines can be used once the cluster has been reached.');
  const cause = engine.source.info.type === 'files' ? 'files have none' : 'it is turned off';
  throw new HttpError(404, 'no-baselines', `The dashboard keeps baselines beside its history, and ${cause}.`);
}

/** The baseline that `baseline=` names, cut down to the viewer's scope. */
export async function baselineFor(
  cluster: OpenCluster,
  scope: Scope,
  params: URLSearchParams,
): Promise<Baseline | undefined> {
  const { baseline: name } = parseQuery(baselineQuerySchema, params);
  return name === undefined ? undefined : baselineWithin(await baselinesOf(cluster).open(name, cluster.engine), scope);
}

/** A baseline covers the whole cluster and is shared, so only a viewer who may read everything can change one. */
function requireEverything(scope: Scope): void {
  if (scope === EVERYTHING) return;
  const message = 'Baselines are shared, so only a viewer who may read everything can save or delete one.';
  throw new HttpError(403, 'forbidden', message);
}

async function list({ cluster, scope }: RouteContext): Promise<JsonAnswers['baselines']> {
  const saved = await baselinesOf(cluster).list();
  // The object counts are of the whole cluster, so a limited viewer does not get them.
  return { baselines: scope === EVERYTHING ? saved : saved.map(({ name, at }) => ({ name, at })) };
}

async function save({ cluster, scope, params, body: sent }: RouteContext): Promise<BaselineInfo> {
  requireEverything(scope);
  const body = saveSchema.safeParse(sent);
  if (!body.success) {
    const faults = body.error.issues.map(({ message }) => message).join('; ');
    throw new HttpError(400, 'bad-body', `Send JSON such as {"name": "release-1", "replace": false}: ${faults}.`);
  }
  if (params.get('at')) throw new HttpError(400, 'bad-query', 'A baseline is of the present, so "at" cannot be given.');
  const { name, replace } = body.data;
  const { engine, views } = cluster;
  const baselines = baselinesOf(cluster);
  if (!engine.isReady || !engine.feed.isListed) {
    throw new HttpError(503, 'not-ready', 'A baseline can be saved once the cluster has been read in full.');
  }
  const saved = await baselines.save(name, engine, { replace });
  if (saved === undefined) throw new HttpError(409, 'baseline-exists', `There is a baseline called ${name} already.`);
  await views.endOutdated();
  return saved;
}

async function remove({ cluster, scope }: RouteContext, { name }: { name: string }): Promise<{ deleted: string }> {
  requireEverything(scope);
  const baselines = baselinesOf(cluster);
  if (!(await baselines.delete(name))) throw await baselines.unknown(name);
  await cluster.views.endOutdated();
  return { deleted: name };
}

export const BASELINE_OPERATIONS = [
  serverOperation({
    name: 'baselines',
    summary: 'The saved baselines',
    input: z.object({}),
    history: 'none',
    tenantCheck: { queries: () => [''], nameless: 'It lists the names that baselines were given.' },
    answer: list,
  }),
  serverOperation({
    name: 'save-baseline',
    summary: 'Saves the present state as a baseline',
    input: z.object({}),
    write: { method: 'post', path: 'baselines', status: 201, body: saveSchema },
    history: 'none',
    tenantCheck: { queries: () => [''], nameless: 'It is refused.' },
    answer: save,
  }),
  serverOperation({
    name: 'delete-baseline',
    summary: 'Deletes a baseline',
    input: z.object({ name: z.string() }),
    write: { method: 'delete', path: 'baselines', status: 200 },
    history: 'none',
    tenantCheck: { queries: () => ['name=start'], nameless: 'It is refused.' },
    answer: remove,
  }),
];
