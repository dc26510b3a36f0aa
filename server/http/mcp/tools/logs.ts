import * as z from 'zod';
import { HttpError } from '@/lib/api/http-error';
import { counted, formatTime, listed } from '@/lib/k8s/text';
import { logChoices } from '@/lib/views/logs/choices';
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
    "The end of a container's log, with credentials masked. For a workload it reads the pod that is worst off.",
  input: {
    object: text.describe('A pod or a workload, as KIND/NAME.'),
    namespace: placeArgument,
    container: optional('Default: an init container that holds the pod up, else the one that kubectl picks.'),
    previous: z.boolean().optional().describe('The run before the last restart.'),
    since: optional('A duration such as 10m, or an RFC 3339 time.'),
    contains: optional('Only the lines with this text, in any case.'),
  },
  tenantCalls: callsByObject,
  async answer(context, { container: wanted, previous = false, since, contains, ...named }) {
    const { db } = context;
    const subject = db.topology.get(objectIn(context, named));
    const { pod, totalPods = 0 } = subject ? logChoices(db, subject) : {};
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
