import { HttpError } from '@/lib/api/http-error';
import { inOrder } from '@/lib/api/input';
import { byNamespace } from '@/lib/api/tenant-check';
import { toMarkdown } from '@/lib/report/markdown';
import { postMortem } from '@/lib/report/post-mortem';
import { incidentsQuerySchema, postMortemQuerySchema } from '@/lib/views/timeline/query';
import { incidentWithChanges, storedIncidents } from '@/server/history/incidents';
import { attachment } from '@/server/http/attachment';
import { serverOperation } from '@/server/http/route';
import { viewing } from './timeline';

export const INCIDENT_OPERATIONS = [
  serverOperation({
    name: 'incidents',
    summary: 'The incidents that were open in a range, with their suspects, newest first',
    input: incidentsQuerySchema,
    history: 'none',
    tenantCheck: { queries: byNamespace },
    answer: (context, query) => storedIncidents(viewing(context), inOrder(query)),
  }),
  serverOperation({
    name: 'post-mortem',
    summary: 'One stored incident as Markdown, with the changes around it',
    input: postMortemQuerySchema,
    downloads: ['text/markdown'],
    history: 'none',
    tenantCheck: { queries: () => [1, 2, 3, 4, 5, 6, 7, 8].map((id) => `incident=${id}`) },
    async answer(context, { incident: id }) {
      const story = await incidentWithChanges(viewing(context), id);
      if (story === undefined) throw new HttpError(404, 'unknown-incident', `There is no stored incident ${id}.`);
      const { name } = context.source;
      return new Response(toMarkdown(postMortem(story, name)), {
        headers: {
          'Content-Type': 'text/markdown; charset=utf-8',
          'Content-Disposition': attachment(`${name}-incident`, story.incident.opened, 'md'),
        },
      });
    },
  }),
];
