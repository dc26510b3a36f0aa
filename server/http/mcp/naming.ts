// How a tool's arguments name objects, namespaces and times.
import * as z from 'zod';
import { ChangeLog } from '@/lib/analysis/changes/change-log';
import { momentOf } from '@/lib/analysis/diff/side';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { findings, incidents } from '@/lib/analysis/incidents/findings';
import { HttpError } from '@/lib/api/http-error';
import { tenantIds, type Tenant } from '@/lib/api/tenant-check';
import { CLUSTER_SCOPE, fullName, parseId, type ObjectId } from '@/lib/k8s/identity';
import { listed } from '@/lib/k8s/text';
import { findObject } from '@/lib/views/find-object';
import { namespaceNames } from '@/lib/views/tallies';
import { requireInView } from '@/server/http/admission';
import type { RouteContext } from '@/server/http/route';
import { isPlain, type Reply } from './reply';
import { blindSpots, timeOf } from './sight';

const MOST_NAMESPACES = 30;

export const text = z.string().max(1000);
export const objectArgument = text.describe('KIND/NAME as in kubectl, such as deploy/web; or as an answer spells it.');
export const optional = (description: string): z.ZodOptional<z.ZodString> => text.optional().describe(description);
export const namespaceArgument = optional('Only this namespace. Default: all.');
export const placeArgument = optional("The object's namespace. Needed only if its name is in several.");
export const atArgument = optional('Answer as of this RFC 3339 time in history. Default: now.');

/** The id that an argument names. With `mayBeAbsent`, also that of an object which is missing or was deleted. */
export function objectIn(
  context: RouteContext,
  { object, namespace }: { object: string; namespace?: string },
  mayBeAbsent: boolean | readonly ObjectId[] = false,
): ObjectId {
  const { db } = context;
  let found = findObject(db, object, { namespace });
  if (typeof found !== 'string' && mayBeAbsent !== false) {
    found = findObject(db, object, {
      namespace,
      absent: [...spokenOf(db), ...(mayBeAbsent === true ? [] : mayBeAbsent)],
    });
  }
  if (typeof found === 'string') return found;
  const unseen = blindSpots(context).map((note) => `Not seen: ${note}`);
  throw new HttpError(404, 'unknown-object', [found.message, found.fix ?? [], unseen].flat().join('\n'));
}

function spokenOf(db: ClusterView): ObjectId[] {
  const { topology } = db;
  const logged = topology.graph.index(ChangeLog).all();
  return [
    ...incidents(db).flatMap(({ culprit, chain }) => [culprit, ...chain]),
    ...logged.flatMap(({ object, at }) => (topology.allowsAt(object, at) ? object : [])),
  ];
}

/** Throws for a misspelt or hidden namespace, since an empty answer would look healthy. */
export function requireNamespace(context: RouteContext, namespace: string | undefined): void {
  if (namespace === undefined || namespace === CLUSTER_SCOPE) return;
  requireInView(context, namespace);
  const names = namespaceNames(context.db);
  if (names.includes(namespace) || findings(context.db, [namespace]).length > 0) return;
  const offered = names.toSorted((a, b) => Number(b[0] === namespace[0]) - Number(a[0] === namespace[0]));
  const fix = names.length > 0 ? `There are: ${listed(offered, MOST_NAMESPACES)}.` : undefined;
  throw new HttpError(404, 'unknown-namespace', `No namespace called "${namespace}" can be seen.`, fix);
}

export function startOf(since: string, now: number): number {
  const start = momentOf({ at: since }, now);
  // Models often get the date wrong, and would read the empty answer for a future time as "nothing changed".
  if (start !== undefined && start > now)
    throw new HttpError(400, 'bad-query', `"since" is in the future. In this source it is now ${timeOf(now)}.`);
  if (start !== undefined) return start;
  throw new HttpError(400, 'bad-query', '"since" must be a duration such as 30m, 12h or 7d, or an RFC 3339 time.');
}

/** The object's name if it is safe to show outside <cluster-data>, or else "the object". */
export function mention(id: ObjectId): string {
  return isPlain(id) ? fullName(id) : 'the object';
}

export function inPlace(namespace: string | undefined): string {
  return namespace === undefined ? '' : ` in ${namespace}`;
}

export function objectPage(id: ObjectId, tab?: string): Reply['page'] {
  return { path: '/map', params: { focus: id, selected: id, tab } };
}

export const callsByNamespace = ({ name }: Tenant): { namespace?: string }[] => [{}, { namespace: name }];

/** Arguments for the isolation test: ids, kubectl names, and typos whose suggestions could leak a name. */
export function callsByObject(tenant: Tenant): { object: string; namespace?: string }[] {
  const { name } = tenant;
  const own = tenantIds(tenant).filter((id) => parseId(id).name !== 'system:authenticated');
  return [
    ...[...own, `deploy/${name}-web`, 'deploy/web', 'cm/nothing', 'web', 'release/chart'].map((object) => ({ object })),
    { object: 'deploy/wbe', namespace: name },
  ];
}
