import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import * as z from 'zod';
import { inOrder } from '@/lib/api/input';
import { namespaceNames } from '@/lib/views/tallies';
import { timeSchema } from '@/lib/views/timeline/query';
import { formerItems, formerTest } from '@/server/history/former';
import { historyLines } from '@/server/history/recording/history-lines';
import { attachment } from '@/server/http/attachment';
import { historyOf } from '@/server/http/past';
import { serverOperation, type RouteContext } from '@/server/http/route';

const rangeSchema = z.object({ from: timeSchema.optional(), to: timeSchema.optional() });

const MEDIA_TYPE = 'application/octet-stream';

export const recordingOperation = serverOperation({
  name: 'recording',
  summary: 'A range of history, as a file that --from opens',
  input: rangeSchema,
  downloads: [MEDIA_TYPE],
  history: 'none',
  tenantCheck: { queries: (_, since) => ['', `from=${since}`] },
  answer: (context, range) => download(context, inOrder(range)),
});

/** History is streamed with backpressure from the client. */
async function download({ cluster, scope, db }: RouteContext, asked: z.output<typeof rangeSchema>): Promise<Response> {
  const namespaces = namespaceNames(db);
  const history = historyOf(cluster);
  const { store, window } = await history.open(...[asked.from, asked.to].filter((time) => time !== undefined));
  const { from = window.from, to = window.to } = asked;
  const { name } = cluster.engine.source.info;
  const former = await formerItems(store, scope);
  const cut = former.length > 0 ? { ...scope, isFormer: formerTest(former) } : scope;
  const lines = Readable.from(historyLines(history, { name, from, to, scope: cut, namespaces }));
  // A failure destroys the gzip stream, and so breaks the download off.
  const body = pipeline(lines, createGzip(), () => undefined);
  return new Response(Readable.toWeb(body) as ReadableStream<Uint8Array>, {
    headers: {
      'Content-Type': MEDIA_TYPE,
      'Content-Disposition': attachment(name, from, 'driftmap'),
    },
  });
}
