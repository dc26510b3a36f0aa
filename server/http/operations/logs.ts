import * as z from 'zod';
import { HttpError, known } from '@/lib/api/http-error';
import { objectQuerySchema } from '@/lib/api/input';
import { Field } from '@/lib/k8s/field';
import { POD } from '@/lib/k8s/kind-keys';
import { POD_LOG } from '@/lib/k8s/scope';
import { errorMessage, listed } from '@/lib/k8s/text';
import { containerChoices } from '@/lib/views/logs/choices';
import { LineSplitter, MOST_LINES, type LogLine } from '@/lib/views/logs/lines';
import { TaskGroup } from '@/server/platform/tasks';
import { statusOf } from '@/server/sources/cluster/connect/errors';
import { EVENT_STREAM_HEADERS } from '@/server/http/event-stream';
import { clientOf, pathStep } from '@/server/http/live-cluster';
import { logStream } from '@/server/http/log-stream';
import { serverOperation, type RouteContext } from '@/server/http/route';

const FIRST_LINES = 1000;
const IDLE_MS = 15_000;

const querySchema = objectQuerySchema.extend({
  container: z.string().optional(),
  previous: z.stringbool().default(false).describe('The log of the run before the last restart.'),
  since: z.iso.datetime({ offset: true, error: 'must be an RFC 3339 time' }).optional(),
});

export const logsOperation = serverOperation({
  name: 'logs',
  summary: "A container's log, followed",
  input: querySchema,
  tenantCheck: { queries: ({ name, pod }) => [`id=core/Pod/${name}/${pod}`], liveOnly: true },
  answer: follow,
});

type Asked = z.output<typeof querySchema>;

/** Streams one container's log, like `kubectl logs -f`. */
async function follow(context: RouteContext, asked: Asked): Promise<Response> {
  const life = new TaskGroup(context.signal);
  try {
    const chunks = await openLog({ ...context, signal: life.signal }, asked, true);
    const masker = context.cluster.engine.redactor.logMasker();
    return new Response(logStream(chunks, masker, life.cancel), { headers: EVENT_STREAM_HEADERS });
  } catch (error) {
    life.cancel();
    throw error;
  }
}

/** The last `MOST_LINES` lines so far, masked. */
export async function readLog(context: RouteContext, asked: Asked): Promise<LogLine[]> {
  const chunks = await openLog(context, asked, false);
  const [decoder, splitter, masker] = [
    new TextDecoder(),
    new LineSplitter(),
    context.cluster.engine.redactor.logMasker(),
  ];
  let lines: LogLine[] = [];
  try {
    for await (const chunk of chunks) {
      lines = [...lines, ...masker.mask(splitter.push(decoder.decode(chunk, { stream: true })))].slice(-MOST_LINES);
    }
  } catch (error) {
    throw refusal(error, null, false);
  }
  return [...lines, ...masker.mask(splitter.end())];
}

/** Each refusal opens with a sentence that can stand as its title. */
async function openLog(context: RouteContext, asked: Asked, isFollowed: boolean): Promise<AsyncIterable<Buffer>> {
  const { id, container: wanted, previous, since } = asked;
  const pod = known(id, context.db.topology.get(id));
  if (pod.kindKey !== POD) throw new HttpError(400, 'bad-query', `Only pods have logs. This is a ${pod.kind}.`);
  const client = clientOf(context);
  if (client === undefined)
    throw new HttpError(404, 'no-logs', 'There are no logs here. Only a live cluster has them.');
  if (!context.scope.allows(POD_LOG, pod.namespace)) throw forbidden(pod.namespace);
  const containers = containerChoices(new Field(context.db.topology.body(pod.id))).map(({ name }) => name);
  const container = wanted ?? containers[0] ?? '';
  if (!containers.includes(container)) {
    throw new HttpError(404, 'unknown-container', `There is no such container. The pod has ${listed(containers, 10)}.`);
  }

  const query = new URLSearchParams({
    container,
    timestamps: 'true',
    tailLines: String(isFollowed && since === undefined ? FIRST_LINES : MOST_LINES),
    ...(previous ? { previous: 'true' } : isFollowed && { follow: 'true' }),
    ...(since !== undefined && { sinceTime: since }),
  });
  const path = `/api/v1/namespaces/${pathStep(pod.namespace)}/pods/${pathStep(pod.name)}/log?${query.toString()}`;
  try {
    return await client.stream(path, { signal: context.signal, idleMs: isFollowed ? undefined : IDLE_MS });
  } catch (error) {
    throw refusal(error, pod.namespace, previous);
  }
}

function forbidden(namespace: string | null): HttpError {
  return new HttpError(403, 'forbidden', `Logs are forbidden. Reading them needs get on pods/log in ${namespace}.`);
}

function refusal(error: unknown, namespace: string | null, previous: boolean): HttpError {
  const status = statusOf(error);
  const said = errorMessage(error).replace(/^HTTP \d+: /, '');
  if (status === 403) return forbidden(namespace);
  if (status === 404)
    return new HttpError(404, 'unknown-object', `The pod or its Node is gone. The cluster says: ${said}.`);
  if (status === 400 && previous) {
    return new HttpError(
      404,
      'no-previous',
      'There is no previous container. It has not restarted, or its log was removed.',
    );
  }
  if (status === 400 && /waiting to start|does not have a host/.test(said)) {
    return new HttpError(409, 'not-started', `The container has not started. The cluster says: ${said}.`);
  }
  return new HttpError(502, 'unreachable', `The log could not be read. The cause: ${said}.`);
}
