import { userInfo } from 'node:os';
import * as z from 'zod';
import type { Acceptance } from '@/lib/analysis/acceptances/acceptances';
import { valueDigest, visibleAcceptances } from '@/lib/analysis/acceptances/accepted';
import { hasEnded, reasonSchema, untilSchema } from '@/lib/analysis/acceptances/settings';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents } from '@/lib/analysis/incidents/findings';
import { postureFindings, postureSteps } from '@/lib/analysis/posture/posture';
import { HttpError } from '@/lib/api/http-error';
import { baselineQuerySchema } from '@/lib/api/input';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import { requireRightToPatch } from '@/server/engine/decisions/right-to-patch';
import { clusterUser } from '@/server/history/cluster-user';
import { serverOperation, type RouteContext } from '@/server/http/route';

const LONGEST_REASON = 500;

const acceptSchema = z.strictObject({
  finding: z.string().describe("The finding's id."),
  reason: reasonSchema.max(LONGEST_REASON, `must be at most ${LONGEST_REASON} characters long`),
  until: untilSchema.optional(),
});

async function accept(context: RouteContext): Promise<Acceptance> {
  const { cluster, params, body: sent } = context;
  const body = acceptSchema.safeParse(sent);
  if (!body.success) {
    const faults = body.error.issues.map(({ path, message }) => [...path, message].join(' ')).join('; ');
    throw new HttpError(400, 'bad-body', `Send JSON with "finding", "reason" and perhaps "until": ${faults}.`);
  }
  if (params.get('at')) throw new HttpError(400, 'bad-query', 'Only a present finding can be accepted.');
  if (hasEnded(body.data, Date.now())) throw new HttpError(400, 'bad-body', 'The end must be in the future.');
  const { finding, reason, until } = body.data;
  const { object, digest } = await valueOf(context, finding);
  await requireRight(context, object);
  const acceptance: Acceptance = {
    finding,
    object,
    reason: cluster.engine.redactor.message(reason),
    by: await nameOf(context),
    at: new Date().toISOString(),
    until,
  };
  await cluster.acceptances.save({ ...acceptance, digest });
  return acceptance;
}

/** Posture is costly, so it is evaluated only if no incident has the finding. */
async function valueOf(context: RouteContext, id: string): Promise<{ object: ObjectId; digest: string }> {
  const among = (db: ClusterView, findings: Finding[]): { object: ObjectId; digest: string } | undefined => {
    const finding = findings.find((each) => each.id === id);
    return finding && { object: finding.object, digest: valueDigest(db, finding) };
  };
  const focus = { namespaces: [], includeSystem: true };
  const open = incidents(context.db).flatMap(({ findings }) => findings);
  const found =
    among(context.db, open) ??
    (await context.inSlices(postureSteps(context.db, focus), (db) => among(db, postureFindings(db, [], focus))));
  if (found) return found;
  throw new HttpError(404, 'unknown-finding', 'There is no such finding. It may have been resolved.');
}

/** Requires `patch` on the object. Files and recordings have no cluster to ask. */
async function requireRight({ cluster: { engine }, viewer, scope, signal }: RouteContext, id: ObjectId): Promise<void> {
  const { api } = engine.source;
  if (api) await requireRightToPatch(api, viewer, engine.readStates(scope).topology.graph, id, signal);
}

/** The author of an acceptance: the signed-in user, else Driftmap's cluster user, else the OS user. */
async function nameOf({ cluster, viewer, user, signal }: RouteContext): Promise<string | undefined> {
  const { api } = cluster.engine.source;
  if (viewer !== 'unlimited') return viewer.user;
  try {
    return user ?? (api ? await clusterUser(api, signal) : userInfo().username);
  } catch {
    // A container's user may have no entry in /etc/passwd.
    return undefined;
  }
}

async function withdraw(context: RouteContext, { finding }: { finding: string }): Promise<{ withdrawn: string }> {
  const acceptance = visibleAcceptances(context.db).find((each) => each.finding === finding);
  if (acceptance === undefined) {
    const message = 'That finding has no acceptance of its own. Withdraw that of its cause, or edit driftmap.yaml.';
    throw new HttpError(404, 'unknown-finding', message);
  }
  await requireRight(context, acceptance.object);
  await context.cluster.acceptances.withdraw(finding);
  return { withdrawn: finding };
}

export const ACCEPTANCE_OPERATIONS = [
  serverOperation({
    name: 'acceptances',
    summary: 'The acceptances that were made on a page, and have not ended',
    input: z.object({}),
    history: 'none',
    tenantCheck: { queries: () => [''] },
    answer: ({ db }) => ({ acceptances: visibleAcceptances(db) }),
  }),
  serverOperation({
    name: 'accept',
    summary: 'Accepts a finding at its present value',
    input: baselineQuerySchema,
    write: { method: 'post', path: 'acceptances', status: 201, body: acceptSchema },
    history: 'none',
    tenantCheck: { queries: () => [], nameless: 'Its question is in the body.' },
    answer: accept,
  }),
  serverOperation({
    name: 'withdraw',
    summary: 'Withdraws the acceptance of a finding',
    input: z.object({ finding: z.string().describe("The finding's id.") }),
    write: { method: 'delete', path: 'acceptances', status: 200 },
    history: 'none',
    tenantCheck: {
      queries: ({ name }) => [`finding=drift core/ConfigMap/${name}/${name}-only-desired absent`],
      nameless: 'It is refused.',
    },
    answer: withdraw,
  }),
];
