import * as z from 'zod';
import { HttpError } from '@/lib/api/http-error';
import type { ObjectId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import { counted, formatTime, listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { podsOf } from '@/lib/store/family';
import type { Topology } from '@/lib/store/topology';
import { choicesAmong } from '@/lib/views/logs/choices';
import { MOST_LINES } from '@/lib/views/logs/lines';
import {
  callsByObject,
  mention,
  objectIn,
  objectPage,
  optional,
  placeArgument,
  startOf,
  text,
} from '@/server/http/mcp/naming';
import { itemsOf } from '@/server/http/mcp/reply';
import { tool } from '@/server/http/mcp/tool';
import { readLog } from '@/server/http/operations/logs';

const LINES_PER_PAGE = 60;

export const getLogs = tool({
  name: 'get_logs',
  title: 'Read a log',
  description:
    "The end of a container's log, with credentials masked. For a workload or Service it reads the pod that is worst off.",
  input: {
    object: text.describe('A pod, workload or Service, as KIND/NAME.'),
    namespace: placeArgument,
    container: optional('Default: an init container that holds the pod up, else the one that kubectl picks.'),
    previous: z.boolean().optional().describe('The run before the last restart.'),
    since: optional('A duration such as 10m, or an RFC 3339 time.'),
    contains: optional('Only the lines with this text, in any case.'),
  },
  tenantCalls: callsByObject,
  async answer(context, { container: wanted, previous = false, since, contains, ...named }) {
    const { db } = context;
    const { pod, totalPods } = choicesAmong(db, podsBehind(db.topology, objectIn(context, named)));
    if (pod === undefined) throw new HttpError(404, 'no-logs', `${named.object} has no pod that can be seen.`);
    const start = since === undefined ? undefined : formatTime(startOf(since, db.now));
    const container = pod.containers.find(({ name }) => name === (wanted ?? name));
    const all = await readLog(context, { id: pod.id, container: wanted, previous, since: start });
    // Masking comes first, so that a filter cannot be used to guess a credential.
    const lines = all.filter((line) => line.text.toLowerCase().includes(contains?.toLowerCase() ?? ''));
    const others = pod.containers.filter((each) => each !== container).map(({ name }) => name);
    const restarts = container?.restarts ?? 0;
    const count =
      contains === undefined ? counted(all.length, 'line') : `${lines.length} of ${counted(all.length, 'line')} match`;
    return {
      conclusion:
        `${count} in the ${previous ? 'previous ' : ''}log of ${mention(pod.id)}, container ${container?.name ?? ''}` +
        `${restarts > 0 ? `, which has restarted ${counted(restarts, 'time')}` : ''}.`,
      items: {
        ...itemsOf('line', lines, ({ time, text: said }) => [time ? `${time.slice(0, 19)}Z ${said}` : said]),
        most: LINES_PER_PAGE,
        isFromEnd: true,
      },
      unseen: [
        ...(all.length >= MOST_LINES ? [`The lines before the last ${MOST_LINES}.`] : []),
        ...(totalPods > 1 ? [`The logs of ${counted(totalPods - 1, 'other pod')}.`] : []),
        ...(others.length > 0 ? [`The pod's other containers: ${listed(others, 10)}.`] : []),
      ],
      next: restarts > 0 && !previous ? 'For the run before the last restart, give previous=true.' : undefined,
      page: objectPage(pod.id, 'logs'),
    };
  },
});

/** As in kubectl logs, a Service stands for the pods that it selects. */
function podsBehind(topology: Topology, id: ObjectId): Summary[] {
  const subject = topology.get(id);
  if (subject === undefined) return [];
  if (subject.kindKey !== SERVICE) return podsOf(topology, subject);
  return topology.outgoing(id).flatMap(({ type, to }) => (type === 'selects' ? (topology.get(to) ?? []) : []));
}
