import { z } from 'zod';
import type { Baseline, BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import { baselineNameSchema } from '@/lib/analysis/drift/baselines/name';
import type { JsonAnswers } from '@/lib/api/answers';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { OpenCluster } from '@/server/engine/clusters';
import type { Baselines } from '@/server/history/baselines';
import { baselineWithin } from '@/server/history/viewer-baseline';
import { HttpError } from './http-error';
import { baselineQuerySchema, parseQuery } from './query';
import { route, type RouteContext } from './route';

const saveSchema = z.strictObject({ name: baselineNameSchema, replace: z.boolean().default(false) });

function baselinesOf({ history, engine }: OpenCluster): Baselines {
  if (history?.baselines) return history.baselines;
  if (history) throw new HttpError(503, 'not-ready', 'Baselines can be used once the cluster has been reached.');
  const cause = engine.source.info.type === 'files' ? 'files have none' : 'it is turned off';
  throw new HttpError(404, 'no-baselines', `The dashboard keeps baselines beside its history, and ${cause}.`);
}

/** The one that `baseline=` names, if it is given. */
export async function baselineFor(
  cluster: OpenCluster,
  scope: Scope,
  params: URLSearchParams,
): Promise<Baseline | undefined> {
  const { baseline: name } = parseQuery(baselineQuerySchema, params);
  return name === undefined ? undefined : baselineWithin(await baselinesOf(cluster).open(name, cluster.engine), scope);
}

/** A baseline is of the whole cluster, and all viewers share it. */
function requireEverything(scope: Scope): void {
  if (scope === EVERYTHING) return;
  const message = 'Baselines are shared, so only a viewer who may read everything can save or delete one.';
  throw new HttpError(403, 'forbidden', message);
}

async function list({ cluster, scope }: RouteContext): Promise<JsonAnswers['baselines']> {
  const saved = await baselinesOf(cluster).list();
  // Their counts are of the whole cluster.
  return { baselines: scope === EVERYTHING ? saved : saved.map(({ name, at }) => ({ name, at })) };
}

async function save({ cluster, scope, params, request }: RouteContext): Promise<BaselineInfo> {
  requireEverything(scope);
  const body = saveSchema.safeParse(await request.json().catch(() => undefined));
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

export const BASELINE_ROUTES = {
  baselines: route({ summary: 'The saved baselines', query: z.object({}), answer: list }),
  'save-baseline': route({
    summary: 'Saves the present state as a baseline',
    query: z.object({}),
    write: { method: 'post', path: 'baselines', status: 201, body: saveSchema },
    answer: save,
  }),
  'delete-baseline': route({
    summary: 'Deletes a baseline',
    query: z.object({ name: z.string() }),
    write: { method: 'delete', path: 'baselines', status: 200 },
    answer: remove,
  }),
};
