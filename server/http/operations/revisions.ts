import { recordsOf } from '@/lib/analysis/releases/helm-index';
import { memberEdges } from '@/lib/analysis/releases/membership';
import { known } from '@/lib/api/http-error';
import { objectQuerySchema } from '@/lib/api/input';
import { DECODED_RELEASE, helmRecordLabels, type HelmRevision } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { isOfKind, objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { CONFIG_MAP, HELM_RELEASE, SECRET } from '@/lib/k8s/kind-keys';
import { equalitySelector } from '@/lib/k8s/selector';
import type { Summary } from '@/lib/kinds/definition';
import { release } from '@/lib/views/releases/releases';
import {
  helmRevisions,
  listedRevisions,
  MOST_CHANGES,
  MOST_REVISIONS,
  type HelmVersion,
  type Revision,
} from '@/lib/views/releases/revisions';
import type { ObjectChange } from '@/lib/views/timeline/timeline';
import { HistoryError } from '@/server/history/history-error';
import { changes } from '@/server/history/timeline';
import { clientOf, pathStep } from '@/server/http/live-cluster';
import { serverOperation, type RouteContext } from '@/server/http/route';
import { viewing } from './timeline';

const TIMEOUT_MS = 10_000;
/** A release's status is written at each reconciliation, so many history entries lie between two revisions. */
const MOST_ENTRIES_SEARCHED = 500;
const UNWATCHED = 'Its changes are not known: the tool keeps no manifests, and Driftmap has no history of that time.';

export const revisionsOperation = serverOperation({
  name: 'revisions',
  summary: "A release's latest revisions, with the fields that each one changed",
  input: objectQuerySchema,
  needsObjects: true,
  tenantCheck: { queries: ({ name }) => [`id=${objectId(HELM_RELEASE, name, `${name}-chart`)}`] },
  async answer(context, { id }) {
    const { topology } = context.db;
    known(id, release(context.db, id));
    const helm = [id, ...memberEdges(topology, id).map(({ to }) => to)].find((each) => isOfKind(each, HELM_RELEASE));
    const records = helm === undefined ? [] : recordsFor(context, helm);
    if (records.length > 0) return { revisions: helmRevisions(await Promise.all(records)) };
    const listed = listedRevisions(new Field(topology.body(id)).get('status'));
    const watched = await watchedRevisions(context, id);
    const others = listed.filter(({ name }) => !watched.some((each) => each.name === name));
    const revisions = [
      ...watched.map((each) => ({ ...each, note: listed.find(({ name }) => name === each.name)?.note })),
      ...others.map((each) => ({ ...each, unknown: UNWATCHED })),
    ];
    return { revisions: revisions.sort((a, b) => (b.at ?? 0) - (a.at ?? 0)).slice(0, MOST_REVISIONS) };
  },
});

/** Newest first. Superseded Helm manifests are not kept in memory, so they are fetched from the cluster now. */
function recordsFor(context: RouteContext, release: ObjectId): Promise<HelmVersion>[] {
  const { topology } = context.db;
  const { namespace, name } = parseId(release);
  const decoded = recordsOf(topology, release);
  return [SECRET, CONFIG_MAP]
    .flatMap((kind) => topology.list(kind, namespace, equalitySelector({ owner: 'helm', name })))
    .flatMap((summary) => {
      const labels = helmRecordLabels(summary.labels);
      return labels ? { summary, labels } : [];
    })
    .sort((a, b) => b.labels.revision - a.labels.revision)
    .slice(0, MOST_REVISIONS + 1)
    .map(async ({ summary, labels }) => {
      const record = decoded.find(({ id }) => id === summary.id);
      if (record === undefined) return (await fetchRecord(context, summary).catch(() => undefined)) ?? labels;
      const texts = new Set([...record.manifests.values()].map(({ text }) => text));
      return { ...record, objects: [...texts].map((text) => JSON.parse(text) as KubeObject) };
    });
}

async function fetchRecord(
  context: RouteContext,
  { kind, namespace, name, uid }: Summary,
): Promise<HelmRevision | undefined> {
  const { cluster, signal } = context;
  const path = `/api/v1/namespaces/${pathStep(namespace)}/${kind.toLowerCase()}s/${pathStep(name)}`;
  const object = await clientOf(context)?.json(path, { signal, timeoutMs: TIMEOUT_MS });
  if (new Field(object).get('metadata', 'uid').string !== uid || object === undefined) return undefined;
  return cluster.engine.redactor.object(object as KubeObject, true)[DECODED_RELEASE] as HelmRevision | undefined;
}

/** The revisions that Driftmap saw happen. History has what Argo CD or Flux wrote for each. */
async function watchedRevisions(context: RouteContext, id: ObjectId): Promise<Revision[]> {
  if (context.cluster.history === undefined) return [];
  const range = { to: context.past?.at, events: 'none' } as const;
  const page = await changes(viewing(context), { ...range, object: id, limit: MOST_ENTRIES_SEARCHED }).catch(
    (error: unknown) => {
      if (error instanceof HistoryError) return undefined;
      throw error;
    },
  );
  const heads = (page?.entries ?? []).filter(
    (entry): entry is ObjectChange => 'revision' in entry && entry.object === id,
  );
  return Promise.all(
    heads.slice(0, MOST_REVISIONS).map(async ({ id: rollout, at, revision, foundLater, rollout: folded }) => {
      const header = { name: revision?.name ?? '', outcome: revision?.outcome ?? 'running', at };
      if (foundLater) return { ...header, unknown: UNWATCHED };
      const { entries, next } = await changes(viewing(context), { ...range, rollout, limit: MOST_CHANGES });
      const members = entries.reverse().flatMap((entry) => {
        if (entry.type === 'event' || entry.object === id) return [];
        return { object: entry.object, type: entry.type, fields: entry.fields, moreFields: entry.moreFields };
      });
      return { ...header, changes: members, moreChanges: next && folded && folded.entries - entries.length };
    }),
  );
}
