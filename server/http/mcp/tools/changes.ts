import type { Change } from '@/lib/analysis/changes/change';
import { ChangeLog, isSameWrite } from '@/lib/analysis/changes/change-log';
import { describeChange } from '@/lib/analysis/changes/describe';
import { changesText } from '@/lib/export/changes-text';
import { groupBy } from '@/lib/k8s/collections';
import { isIn } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import { changeFinder } from '@/lib/views/change-list';
import { changesWanted } from '@/server/history/events';
import {
  callsByNamespace,
  callsByObject,
  inPlace,
  mention,
  namespaceArgument,
  objectArgument,
  objectIn,
  optional,
  requireNamespace,
  startOf,
} from '@/server/http/mcp/naming';
import { itemsOf } from '@/server/http/mcp/reply';
import { ONLY_TRACES, timeOf, unwatchedSince } from '@/server/http/mcp/sight';
import { tool } from '@/server/http/mcp/tool';
import type { RouteContext } from '@/server/http/route';
import { Slice } from '@/server/platform/slices';

/** Bounds the memory that one call can take. */
const MOST_READ = 20_000;
const CHANGES_PER_PAGE = 30;

type Seen = { changes: Change[]; unseen: string[] };

export const listChanges = tool({
  name: 'list_changes',
  title: 'What changed',
  description:
    'What people and tools changed, newest first, with the writer and both values of each field. The reactions of ' +
    'controllers are left out.',
  input: {
    since: optional('A duration such as 30m or 2d, or an RFC 3339 time. Default: 1h.'),
    namespace: namespaceArgument,
    object: objectArgument.optional().describe('Only this object, with what it owns and uses: deploy/web.'),
  },
  tenantCalls: (tenant) => [...callsByNamespace(tenant), ...callsByObject(tenant)],
  async answer(first, { since = '1h', namespace, object: name }) {
    const { cluster, scope, signal } = first;
    const from = startOf(since, first.db.now);
    const seen = await seenSince(first, from, namespace);
    const read = (): RouteContext => ({ ...first, db: cluster.engine.read(scope) });
    const known = seen.changes.map(({ object }) => object);
    const object = name === undefined ? undefined : objectIn(read(), { object: name, namespace }, known);
    if (!known.some((id) => isIn(id, namespace))) requireNamespace(read(), namespace);

    const finder = changeFinder(seen.changes, { from, namespaces: namespace === undefined ? [] : [namespace], object });
    const slice = new Slice('query');
    let { db } = read();
    for (const id of finder.idsIn(db)) {
      finder.add(db, id);
      if (!slice.isOver) continue;
      await slice.next();
      signal.throwIfAborted();
      db = read().db;
    }
    const changes = finder.found();
    const subject = object === undefined ? inPlace(namespace) : ` to ${mention(object)} and what it owns and uses`;
    return {
      conclusion: `${counted(changes.length, 'known change')}${subject} since ${timeOf(from)}.`,
      items: {
        ...itemsOf('change', changes, (change) =>
          changesText([describeChange(read().db, change)])
            .replace(/^ +/gm, '  ')
            .split('\n'),
        ),
        most: CHANGES_PER_PAGE,
      },
      unseen: seen.unseen,
      page: cluster.history && { path: '/timeline', params: { namespace, object, from: timeOf(from) } },
    };
  },
});

/** The changes in history, plus those that only this process saw because no dashboard was recording. */
async function seenSince(context: RouteContext, from: number, namespace?: string): Promise<Seen> {
  const { cluster, scope } = context;
  const { engine, history } = cluster;
  const unseen = await unwatchedSince(context, from, namespace);
  let stored: Change[] = [];
  if (history?.status.from !== undefined) {
    const { store } = await history.open();
    const [after, upTo] = [await store.seqAt(from - 1), history.position.seq];
    stored = await changesWanted(store, { after, upTo }, MOST_READ);
    const oldest = stored.length >= MOST_READ ? stored.at(-1) : undefined;
    if (oldest) unseen.push(`History was read back to ${timeOf(oldest.at)}. Before that, ${ONLY_TRACES}.`);
  }
  const { topology } = engine.read(scope);
  const byObject = groupBy(stored, ({ object }) => object);
  const unstored = topology.graph
    .index(ChangeLog)
    .all()
    .filter((own) => !own.isRestored && !byObject.get(own.object)?.some((other) => isSameWrite(own, other)));
  return { changes: [...stored, ...unstored].filter(({ object, at }) => topology.allowsAt(object, at)), unseen };
}
