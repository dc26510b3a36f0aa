import { stringify } from 'yaml';
import * as z from 'zod';
import { wantedPart } from '@/lib/analysis/changes/change';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { explanationText } from '@/lib/export/explanation-text';
import { row } from '@/lib/export/suspects-text';
import { nodeLine, treeText } from '@/lib/export/tree-text';
import { groupBy } from '@/lib/k8s/collections';
import type { ObjectEvent } from '@/lib/k8s/events';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { KubeObject } from '@/lib/k8s/identity';
import { counted, formatDuration } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';
import { explanation, type Explanation } from '@/lib/views/explanation';
import { objectDetail } from '@/lib/views/object-detail';
import { LONGEST_SEARCH } from '@/lib/views/object-filter';
import { search } from '@/lib/views/search';
import { tree } from '@/lib/views/tree';
import {
  atArgument,
  callsByObject,
  inPlace,
  mention,
  namespaceArgument,
  objectArgument,
  objectIn,
  objectPage,
  placeArgument,
  requireNamespace,
} from '@/server/http/mcp/naming';
import { itemsOf, outline, type Reply } from '@/server/http/mcp/reply';
import { unwatchedBefore } from '@/server/http/mcp/sight';
import { tool } from '@/server/http/mcp/tool';

const MOST_WARNINGS = 4;
const MATCHES_PER_PAGE = 30;
const NO_EVENTS = 'Events cannot be listed there.';

const SHOWN = ['cause', 'relations', 'events', 'manifest'] as const;
const VIEWS: Record<(typeof SHOWN)[number], (db: ClusterView, id: ObjectId) => Reply> = {
  cause: causeOf,
  relations: (db, id) => ({
    conclusion: stateSentence(db.node(id)),
    items: outline(treeText(tree(db, id)).split('\n')),
    page: objectPage(id, 'relations'),
  }),
  events(db, id) {
    const { events = [], eventsSeen } = objectDetail(db, id) ?? {};
    const warnings = counted(events.filter(({ warning }) => warning).length, 'warning');
    return {
      conclusion: `The latest Events of ${mention(id)} and its pods: ${events.length}, with ${warnings}.`,
      items: itemsOf('Event', events, (event) => [eventLine(event, db.now)]),
      unseen: eventsSeen ? [] : [NO_EVENTS],
      page: objectPage(id, 'events'),
    };
  },
  manifest(db, id) {
    const body = db.topology.body(id);
    const yaml = body && manifestOf(body);
    return {
      conclusion: `${stateSentence(db.node(id))} ${yaml ? 'Credentials in its manifest are masked.' : 'It has no manifest.'}`,
      items: outline(yaml?.trimEnd().split('\n') ?? []),
      page: objectPage(id, 'yaml'),
    };
  },
};

export const explainObject = tool({
  name: 'explain_object',
  title: 'Explain an object',
  description:
    "One object's state and its root cause, the changes suspected of it with both values and a command that undoes " +
    'the likeliest, its warning Events, its drift and its release.',
  input: {
    object: objectArgument,
    namespace: placeArgument,
    show: z
      .enum(SHOWN)
      .optional()
      .describe('Default: cause. relations: its owners, what it uses and what uses it. manifest: its masked YAML.'),
    at: atArgument,
  },
  tenantCalls: (tenant, at) =>
    callsByObject(tenant).flatMap((call) => [{ ...call, at }, ...SHOWN.map((show) => ({ ...call, show }))]),
  async unseen(context, { show = 'cause', ...named }) {
    if (show !== 'cause') return [];
    const id = objectIn(context, named, true);
    const { cause, since } = explanation(context.db, id);
    return unwatchedBefore(context, cause ? [since] : [], parseId(id).namespace ?? undefined);
  },
  answer: (context, { show = 'cause', ...named }) => VIEWS[show](context.db, objectIn(context, named, true)),
});

export const searchTool = tool({
  name: 'search',
  title: 'Find objects',
  description:
    'Finds objects with their states, best match first. Every word must match a name, kind, namespace, state, IP, ' +
    'host, image or label. A prefix keeps a word to one: "kind:pod state:degraded", "image:nginx", "label:app=web".',
  input: { query: z.string().trim().min(1).max(LONGEST_SEARCH), namespace: namespaceArgument },
  tenantCalls: ({ name }) => [
    ...[name, 'web', 'cm', 'chart'].map((query) => ({ query })),
    { query: 'web', namespace: name },
  ],
  answer(context, { query, namespace, offset = 0 }) {
    requireNamespace(context, namespace);
    const { total, results } = search(context.db, query, { namespace, most: offset + MATCHES_PER_PAGE });
    const lines = itemsOf('match', results, ({ node, by }) => [`${nodeLine(node)}${by ? `  (by ${by})` : ''}`]);
    return {
      conclusion: `${counted(total, 'object matches', 'objects match')}${inPlace(namespace)}.`,
      items: { ...lines, total, most: MATCHES_PER_PAGE },
      page: results[0] && total === 1 ? objectPage(results[0].node.id) : undefined,
    };
  },
});

/** The metadata comes before the spec, which may fill several pages. */
function manifestOf(body: KubeObject): string {
  const { apiVersion, kind, metadata, ...rest } = wantedPart(body);
  return stringify({ apiVersion, kind, metadata, ...rest, status: body.status }, { lineWidth: 0 });
}

function causeOf(db: ClusterView, id: ObjectId): Reply {
  const [node, told, detail] = [db.node(id), explanation(db, id), objectDetail(db, id)];
  const [, state = '', ...rest] = explanationText(told, db.now).split('\n');
  // The pods of one workload repeat each other.
  const warnings = groupBy(detail?.events.filter(({ warning }) => warning) ?? [], ({ reason }) => reason);
  const said = [state, ...rest].join('\n');
  return {
    conclusion: `${stateSentence(node)} ${causeSentence(told)}`,
    items: outline([
      nodeLine(node),
      ...row('since', told.since),
      ...row('detail', detail?.detail !== undefined && !said.includes(detail.detail) ? detail.detail : undefined),
      ...rest,
      ...[...warnings.values()].slice(0, MOST_WARNINGS).flatMap(([event]) => row('event', eventLine(event, db.now))),
    ]),
    unseen: detail?.eventsSeen === false && node.presence === 'present' ? [NO_EVENTS] : [],
    page: objectPage(id),
  };
}

function stateSentence({ id, presence, state }: Node): string {
  const name = mention(id).replace(/^the/, 'The');
  if (presence === 'missing') return `${name} does not exist.`;
  if (presence === 'unseen') return `${name} cannot be seen.`;
  if (state === 'unknown') return `${name} has no status that tells its health.`;
  return state === 'static' ? `${name} exists.` : `${name} is ${state}.`;
}

function causeSentence({ object, cause, suspects: [first], noSuspect, drift }: Explanation): string {
  const drifted = drift.length > 0 ? ` It has ${counted(drift.length, 'drift finding')}.` : '';
  if (cause === undefined) return drifted.trim() || 'It is part of no incident.';
  const what = cause.severity === 'info' ? 'a note' : 'an incident';
  const fault =
    cause.culprit === object
      ? `It is the root of ${what}.`
      : `It is part of ${what} whose root is ${mention(cause.culprit)}.`;
  // A loop has no suspect, since the repeated changes are the problem itself.
  const suspect = first
    ? ` Likeliest cause: ${mention(first.object)} was ${first.type}.`
    : noSuspect && ` ${noSuspect}`;
  return `${fault}${suspect ?? ''}${drifted}`;
}

function eventLine({ object, warning, reason, message, count, lastSeen }: ObjectEvent, now: number): string {
  const when = `${formatDuration(now - lastSeen)} ago${count > 1 ? `, ${count} times` : ''}`;
  return `${warning ? 'Warning ' : ''}${reason} on ${nameWithKind(object)} (${when}): ${message}`;
}
