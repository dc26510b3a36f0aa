import * as z from 'zod';
import type { DesiredSource } from '@/lib/analysis/controllers/desired-source';
import { HttpError } from '@/lib/api/http-error';
import { namespacesQuerySchema } from '@/lib/api/input';
import { byNamespace } from '@/lib/api/tenant-check';
import { unique } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import { report, REPORT_FORMATS, reportSteps } from '@/lib/report/report';
import { whyIncomplete } from '@/lib/views/completeness';
import { attachment } from '@/server/http/attachment';
import { serverOperation, type RouteContext } from '@/server/http/route';

const querySchema = namespacesQuerySchema.extend({ format: z.enum(['html', 'markdown']).default('html') });

export const reportOperation = serverOperation({
  name: 'report',
  summary: 'One document on who controls the cluster',
  input: querySchema,
  downloads: Object.values(REPORT_FORMATS).map(({ mediaType }) => mediaType),
  needsObjects: true,
  tenantCheck: { queries: (tenant) => byNamespace(tenant).flatMap((place) => [place, `${place}&format=markdown`]) },
  answer(context, query) {
    if (context.baseline) {
      throw new HttpError(400, 'bad-query', 'A report tells drift from declarations, and takes no baseline.');
    }
    const sources = new Map<ObjectId, DesiredSource>();
    const steps = reportSteps(context.db, query.namespace, sources);
    return context.inSlices(steps, (db) => download({ ...context, db }, query, sources));
  },
});

function download(
  { cluster: { engine }, db, past, source }: RouteContext,
  { format, namespace }: z.output<typeof querySchema>,
  sources: ReadonlyMap<ObjectId, DesiredSource>,
): Response {
  const { render, mediaType, extension } = REPORT_FORMATS[format];
  const document = report(db, {
    source,
    sources,
    namespaces: unique(namespace),
    incomplete: past ? undefined : whyIncomplete(db),
    hasAuditLog: engine.audit !== undefined,
    hasWatched: source.type !== 'files',
    caveats: [
      ...(past?.gap ? ['That moment was not fully watched, so this is what was last known before it.'] : []),
      ...(engine.audit?.problem ? ['The audit log cannot be read, so changes may lack a name.'] : []),
    ],
  });
  return new Response(render(document), {
    headers: {
      'Content-Type': `${mediaType}; charset=utf-8`,
      'Content-Disposition': attachment(source.name, db.now, extension),
    },
  });
}
