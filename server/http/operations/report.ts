import * as z from 'zod';
import { HttpError } from '@/lib/api/http-error';
import { namespacesQuerySchema } from '@/lib/api/input';
import { byNamespace } from '@/lib/api/tenant-check';
import { unique } from '@/lib/k8s/collections';
import { Report, REPORT_FORMATS } from '@/lib/report/report';
import type { ReportRequest } from '@/lib/report/request';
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
  answer(context, { format, namespace }) {
    if (context.baseline) {
      throw new HttpError(400, 'bad-query', 'A report tells drift from declarations, and takes no baseline.');
    }
    const report = new Report(requestOf(context, unique(namespace)));
    const { render, mediaType, extension } = REPORT_FORMATS[format];
    return context.inSlices(report.steps(context.db), (db) => {
      const headers = {
        'Content-Type': `${mediaType}; charset=utf-8`,
        'Content-Disposition': attachment(context.source.name, db.now, extension),
      };
      return new Response(render(report.document(db)), { headers });
    });
  },
});

function requestOf({ cluster: { engine }, db, past, source }: RouteContext, namespaces: string[]): ReportRequest {
  return {
    source,
    namespaces,
    incomplete: past ? undefined : whyIncomplete(db),
    hasAuditLog: engine.audit !== undefined,
    hasWatched: source.type !== 'files',
    caveats: [
      ...(past?.gap ? ['That moment was not fully watched, so this is what was last known before it.'] : []),
      ...(engine.audit?.problem ? ['The audit log cannot be read, so changes may lack a name.'] : []),
    ],
  };
}
