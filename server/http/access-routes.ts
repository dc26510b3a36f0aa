import { z } from 'zod';
import { askWhoCan } from '@/lib/access/ask';
import { identityReport } from '@/lib/access/identity-report';
import { objectAccess } from '@/lib/access/object-access';
import { isSubject } from '@/lib/access/subjects';
import { objectIdSchema } from '@/lib/views/screen-query';
import { HttpError, known } from './http-error';
import { onceRead } from './once-read';
import { namespacesQuerySchema, objectQuerySchema } from './query';
import { route } from './route';

export const ACCESS_ROUTES = {
  access: onceRead(
    route({
      summary: 'Who may change an object or write its status',
      query: objectQuerySchema,
      answer: ({ reading }, { id }) => known(id, objectAccess(reading, id)),
    }),
  ),
  'who-can': onceRead(
    route({
      summary: 'Who RBAC allows to use a verb on a resource',
      query: z.object({
        verb: z.string(),
        resource: z.string().describe('RESOURCE[.GROUP][/SUB], or the path of a URL.'),
        name: z.string().optional().describe('On this object.'),
        ...namespacesQuerySchema.shape,
        clusterWide: z.stringbool().optional().describe('In every namespace.'),
      }),
      answer({ reading }, { namespace, ...typed }) {
        const report = askWhoCan(reading, { ...typed, namespaces: namespace });
        if ('message' in report) throw new HttpError(400, 'bad-query', [report.message, report.fix].join(' ').trim());
        return report;
      },
    }),
  ),
  permissions: onceRead(
    route({
      summary: 'What RBAC allows an identity',
      query: z.object({
        id: objectIdSchema
          .refine(isSubject, 'must be a ServiceAccount, a User or a Group')
          .describe('The id of a ServiceAccount, a User or a Group.'),
      }),
      answer: ({ reading }, { id }) => identityReport(reading, id),
    }),
  ),
};
