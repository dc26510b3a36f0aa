import { z } from 'zod';
import { askWhoCan } from '@/lib/analysis/rbac/ask';
import { identityReport } from '@/lib/analysis/rbac/identity-report';
import { objectAccess } from '@/lib/analysis/rbac/object-access';
import { isSubject } from '@/lib/k8s/subjects';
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
      answer: ({ db }, { id }) => known(id, objectAccess(db, id)),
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
      answer({ db }, { namespace, ...typed }) {
        const report = askWhoCan(db, { ...typed, namespaces: namespace });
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
      answer: ({ db }, { id }) => identityReport(db, id),
    }),
  ),
};
