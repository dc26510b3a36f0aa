// The stored incidents that a viewer may see, and the post-mortem of one.
import { unique } from '@/lib/k8s/collections';
import { parseId } from '@/lib/k8s/identity';
import { concerns, visibleIncident, type IncidentPage, type StoredIncident } from '@/lib/views/timeline/incidents';
import type { IncidentsQuery } from '@/lib/views/timeline/query';
import type { ObjectChange, Unwatched } from '@/lib/views/timeline/timeline';
import { changes, type Viewing } from './timeline';

const INCIDENTS_PER_CALL = 200;
/** A post-mortem begins this long before the incident, or at its suspect. */
const LEAD_IN_MS = 30 * 60_000;
const MOST_OBJECTS = 10;
const MOST_CHANGES_EACH = 100;

export async function storedIncidents(
  { history, scope, signal }: Viewing,
  query: IncidentsQuery,
): Promise<IncidentPage> {
  const { store } = await history.open();
  const { namespace, object, limit, from = 0, to = Number.MAX_SAFE_INTEGER } = query;
  const found: StoredIncident[] = [];
  for (let { before } = query, isLast = false; found.length <= limit && !isLast;) {
    signal?.throwIfAborted();
    const page = await store.listIncidents({ from, to, before, limit: INCIDENTS_PER_CALL });
    found.push(
      ...page.flatMap((each) => visibleIncident(scope, each) ?? []).filter((each) => concerns(each, namespace, object)),
    );
    [before, isLast] = [page.at(-1)?.id, page.length < INCIDENTS_PER_CALL];
  }
  const incidents = found.slice(0, limit);
  return { incidents, next: found.length > limit ? incidents.at(-1)?.id : undefined };
}

/** An incident with the changes around it, oldest first. Undefined if there is none that the viewer may see. */
export async function incidentWithChanges(
  viewing: Viewing,
  id: number,
): Promise<{ incident: StoredIncident; changes: ObjectChange[]; gaps: Unwatched[] } | undefined> {
  const { history, scope } = viewing;
  const { store, window } = await history.open();
  const [stored] = await store.listIncidents({ from: 0, to: Number.MAX_SAFE_INTEGER, id, limit: 1 });
  const incident = stored && visibleIncident(scope, stored);
  if (incident === undefined) return undefined;
  const { opened, closed = window.to, suspects, affected, culprit } = incident;
  const from = Math.min(opened - LEAD_IN_MS, ...suspects.map(({ at }) => Date.parse(at) - 1000));
  const objects = unique([...suspects.map(({ object }) => object), culprit, ...affected]).slice(0, MOST_OBJECTS);
  const range = {
    from,
    to: closed,
    events: 'none',
    reactions: 'folded',
    uses: true,
    limit: MOST_CHANGES_EACH,
  } as const;
  const entries = new Map<number, ObjectChange>();
  for (const object of objects)
    for (const entry of (await changes(viewing, { ...range, object })).entries)
      if (entry.type !== 'event') entries.set(entry.id, entry);
  const gaps = await history.unwatched(
    Math.max(from, window.from),
    closed,
    scope,
    parseId(culprit).namespace ?? undefined,
  );
  return { incident, changes: [...entries.values()].sort((a, b) => a.id - b.id), gaps };
}
