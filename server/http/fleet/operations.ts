// The fleet's operations. The main thread answers them by merging each cluster's answer for the same viewer.
import * as z from 'zod';
import { HttpError } from '@/lib/api/http-error';
import { objectQuerySchema } from '@/lib/api/input';
import type { AnswerOf, Operation } from '@/lib/api/operation';
import { byId } from '@/lib/api/tenant-check';
import type { Incomplete } from '@/lib/views/completeness';
import { mergeSearches, type FleetCluster, type FleetSearch, type RemoteMembers } from '@/lib/views/fleet/fleet';
import { matrix, MOST_ROWS } from '@/lib/views/fleet/matrix';
import { contextsAt, type ContextAddress, type Destination, type FoundMembers } from '@/lib/views/fleet/remote-members';
import { LONGEST_SEARCH } from '@/lib/views/object-filter';
import type { SearchResults } from '@/lib/views/search';
import type { Clusters, OperationCall } from '@/server/engine/clusters';
import {
  destinationOperation,
  findMembersOperation,
  fleetPartOperation,
  fleetPartSchema,
  type FleetPart,
} from './cluster-parts';
import { LONGEST_WAIT_MS, type FanOut, type Outcome } from './fan-out';

export type FleetContext = Pick<OperationCall, 'viewer' | 'user'> & {
  clusters: Clusters;
  fanOut: FanOut;
  /** The cluster that `cluster=` names, or the default. */
  cluster: string;
  /** Asks that cluster, with no timeout. */
  ask(call: OperationCall): Promise<Response>;
  addresses(): Promise<ContextAddress[]>;
};

function fleetOperation<Name extends string, Input extends z.ZodObject>(
  definition: Omit<Operation<FleetContext, Input, AnswerOf<Name> | Response>, 'history'> & { name: Name },
): Operation<FleetContext> {
  return { ...definition, history: 'none' };
}

const waitSchema = z.object({
  wait: z.coerce
    .number()
    .int()
    .min(0)
    .max(LONGEST_WAIT_MS)
    .optional()
    .describe('How many milliseconds to wait for a slow cluster. The default is at most 500.'),
});
/** The isolation test must get every answer, however busy its machine is. */
const PATIENT = `wait=${LONGEST_WAIT_MS}`;

function callOf(
  { viewer, user }: FleetContext,
  name: string,
  params: Record<string, string | undefined>,
): OperationCall {
  const given = Object.entries(params).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]]));
  return { name, query: new URLSearchParams(given).toString(), viewer, user };
}

/** Unwatched contexts are skipped, since opening one could run its exec plugin and prompt for a sign-in. */
async function askWatched<T>(
  { clusters, fanOut }: FleetContext,
  call: OperationCall,
  waitMs: number | undefined,
  names = clusters.names,
): Promise<[string, Outcome<T>][]> {
  const watched = names.filter((name) => clusters.watchOf(name) !== undefined);
  const outcomes = await fanOut.all<T>(watched, call, waitMs);
  return names.map((name) => [name, outcomes.get(name) ?? { status: 'unwatched' }]);
}

const fleet = fleetOperation({
  name: 'fleet',
  summary: 'A row for each cluster, and a matrix of the images or revisions that each runs',
  input: fleetPartSchema.extend({
    q: z.string().max(LONGEST_SEARCH).optional().describe('Only the rows whose id or versions hold every word.'),
    limit: z.coerce.number().int().min(0).max(MOST_ROWS).default(25).describe('The most rows of the matrix.'),
    ...waitSchema.shape,
  }),
  tenantCheck: {
    queries: ({ name }) => ['', 'by=releases', `namespace=${name}`].map((query) => `${query}&${PATIENT}`),
  },
  async answer(context, { namespace, by, q, limit, wait }) {
    const call = callOf(context, fleetPartOperation.name, { namespace, by });
    const parts = (await askWatched<FleetPart>(context, call, wait)).map(([name, outcome]) => {
      const { versions, ...report }: FleetPart = 'answer' in outcome ? outcome.answer : outcome;
      return { versions, row: { name, watch: context.clusters.watchOf(name), ...report } satisfies FleetCluster };
    });
    const columns = parts.flatMap(({ versions, row }) => (versions ? { ...versions, cluster: row.name } : []));
    return { clusters: parts.map(({ row }) => row), matrix: matrix(columns, { by, q, limit }) };
  },
});

const fleetSearch = fleetOperation({
  name: 'fleet-search',
  summary: 'The best matches for a search in all watched clusters',
  input: z.object({ q: z.string().max(LONGEST_SEARCH), ...waitSchema.shape }),
  tenantCheck: { queries: ({ name }) => [name, 'web'].map((text) => `q=${text}&${PATIENT}`) },
  async answer(context, { q, wait }) {
    const outcomes = await askWatched<SearchResults & Incomplete>(context, callOf(context, 'search', { q }), wait);
    const found = outcomes.flatMap(([name, each]): [string, SearchResults][] =>
      'answer' in each ? [[name, each.answer]] : [],
    );
    const skipped = outcomes.flatMap(([cluster, each]): FleetSearch['skipped'] => {
      if ('status' in each) return [{ cluster, status: each.status }];
      return each.answer.incomplete === undefined ? [] : [{ cluster, status: 'incomplete' }];
    });
    return { ...mergeSearches(q, found), skipped };
  },
});

const remoteMembers = fleetOperation({
  name: 'remote-members',
  summary: 'The members of an Application that deploys to another offered cluster',
  input: objectQuerySchema.extend(waitSchema.shape),
  tenantCheck: { queries: byId, nameless: 'Only an Application has such members.' },
  async answer(context, { id, wait }): Promise<RemoteMembers | Response> {
    const { clusters, cluster: home } = context;
    const response = await context.ask(callOf(context, destinationOperation.name, { id }));
    if (!response.ok) return response;
    const { destination, members } = (await response.json()) as Destination;
    const listed = { destination, members: members.map((member) => ({ id: member })) };
    if (destination === undefined) return listed;

    const others = clusters.names.filter((name) => name !== home);
    const addresses = await context.addresses();
    const offered = others.map((name) => addresses.find((each) => each.context === name) ?? { context: name });
    const named = contextsAt(destination, offered);
    const call = { ...callOf(context, findMembersOperation.name, { id }), relayed: JSON.stringify(members) };
    const outcomes = await askWatched<FoundMembers>(context, call, wait, named.length > 0 ? named : others);
    const marked = outcomes.filter(([, each]) => 'answer' in each && each.answer.isMarked);
    const [cluster, outcome] =
      (named.length > 0
        ? (outcomes.find(([, each]) => 'answer' in each) ?? outcomes[0])
        : marked.length === 1
          ? marked[0]
          : undefined) ?? [];
    if (outcome === undefined) return listed;
    if ('status' in outcome) return { ...listed, cluster, noAnswer: outcome };
    const found = outcome.answer.nodes.map((node) => ({ id: node.id, node }));
    return { destination, cluster, ...(named.length === 0 && { inferred: true }), members: found };
  },
});

const CHOICE = { input: z.object({}), tenantCheck: { queries: () => [''], nameless: 'It names a context.' } };

function requireChoosable({ clusters, cluster }: FleetContext): void {
  if (!clusters.names.includes(cluster)) throw new HttpError(404, 'unknown-cluster', `${cluster} is no context.`);
}

const watch = fleetOperation({
  ...CHOICE,
  name: 'watch',
  summary: 'Keeps a context watched until Driftmap stops',
  write: { method: 'post', path: 'watched', status: 200 },
  answer(context) {
    requireChoosable(context);
    context.clusters.watch(context.cluster);
    return { watched: context.cluster };
  },
});

const unwatch = fleetOperation({
  ...CHOICE,
  name: 'unwatch',
  summary: 'Stops watching a context',
  write: { method: 'delete', path: 'watched', status: 200 },
  answer(context) {
    const { clusters, cluster } = context;
    requireChoosable(context);
    if (clusters.watchOf(cluster) === 'always') {
      throw new HttpError(409, 'always-watched', `Driftmap was started on ${cluster}, so it is always watched.`);
    }
    clusters.unwatch(cluster);
    return { unwatched: cluster };
  },
});

export const FLEET_OPERATIONS: readonly Operation<FleetContext>[] = [fleet, fleetSearch, remoteMembers, watch, unwatch];
